"""snake-env evaluate"""

from collections import Counter
from dataclasses import replace
from typing import Any

import click

from snake_agents.cli.options import AGENT_HELP, agent_options, env_kwargs
from snake_agents.cli.outputs import Outputs, check_apart
from snake_agents.cli.unused import refuse_given
from snake_agents.games import catalogue

SOME_NOT_SCORED = 3
"""The exit status when everything was written, but a file got no score."""
NO_EPISODES = "a table is scored exactly, without playing"
EXAMPLES = f"""{AGENT_HELP}
\b
Examples:
  snake-env evaluate mine.jsonl.gz --html report.html
  snake-env evaluate model.zip --game Snake-6x6-v1
  snake-env evaluate model/model.pth --game SnakeTutorial-v1
  snake-env evaluate my_agent.py:policy snake-6x6 --game Snake-6x6-v1
  snake-env evaluate snake-10x10
  snake-env evaluate snake-10x10 --size 8x8
  snake-env evaluate snake-any --game snake-maze
  snake-env evaluate runs/small --html report.html
  snake-env evaluate bfs --game snake --size 8x8 --json
  snake-env evaluate runs/ppo runs/dqn
  snake-env evaluate runs/ppo saved-card.json
  snake-env evaluate class/*.npy --game ladders-dice --discount 0.9 --csv grades.csv

A .jsonl or .jsonl.gz file is a log of your own Snake game, as snake_agents.GameLog writes it.

A folder made by `train --seeds` counts as one group of runs, if they are finished and differ only in
their seed. So does a folder of the saved cards of one learner. Several runs or groups are compared by
their mean score.

If one AGENT is a .npy table, all are read as tables, and --game is needed. One that cannot be scored
does not stop the others: its row says why, and the exit status is {SOME_NOT_SCORED}.
"""


@click.command(epilog=EXAMPLES, no_args_is_help=True, short_help="Score agents or .npy tables against the oracle.")
@click.argument("agents", nargs=-1, required=True, metavar="AGENT...")
@agent_options
@click.option("--episodes", default=1000, show_default=True, help="How many episodes to play.")
@click.option("--seed", default=0, show_default=True, help="The seed of the episodes that are played.")
@click.option("--baselines", metavar="NAMES", help="The baselines to show, such as random,cycle, or none.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON in place of the table.")
@click.option("--html", metavar="FILE.html", help="Write a report on the first agent or best group, beside the others.")
@click.option("--csv", metavar="FILE.csv", help="Write the figures, with a row for each agent or table.")
@click.option("--markdown", metavar="FILE.md", help="Write the figures as a Markdown table, for a report.")
@click.option("--discount", type=float, help="The discount that the Q tables were trained with.  [default: 1]")
def evaluate(
    agents: tuple[str, ...],
    game: str | None,
    normalize: tuple[str, ...],
    episodes: int,
    seed: int,
    baselines: str | None,
    as_json: bool,
    html: str | None,
    csv: str | None,
    markdown: str | None,
    discount: float | None,
    **options: Any,
) -> None:
    """Score your own agent, a run folder, a shipped agent, a baseline or .npy tables against the oracle."""
    from snake_agents.policies.table_files import is_table_file
    from snake_agents.scoring.folders import members_of
    from snake_agents.scoring.making import Terms

    rows = None if baselines is None else [name for name in baselines.replace(",", " ").split() if name != "none"]
    terms = Terms(episodes, seed, baselines=rows, discount=discount, progress=True)
    outputs = Outputs(as_json, html, csv, markdown)
    check_apart([html, csv, markdown], [*agents, *normalize], options)
    has_tables = any(map(is_table_file, agents))
    groups = {name: [name] if has_tables else members_of(name) for name in agents}
    members = [member for name in agents for member in groups[name]]
    is_alone = members == [agents[0]]
    if rows and not (is_alone or as_json or html):
        refuse_given(["baselines"], "a comparison shows only the agents that are named, which may be baselines")
    if has_tables:
        refuse_given(["episodes", "seed"], NO_EPISODES)
        refuse_given(["normalize", "trust", "activation"], "a table holds no code, layers or statistics")
        _show_tables(agents, game, options, outputs, terms)
        return

    cards = _cards(members, agents, game, normalize, options, terms)
    if is_alone:
        outputs.show_card(cards[agents[0]])
    else:
        outputs.show_groups({name: [cards[member] for member in members] for name, members in groups.items()})


def _cards(
    members: list[str],
    typed: tuple[str, ...],
    game: str | None,
    normalize: tuple[str, ...],
    options: dict[str, Any],
    terms: Any,
) -> dict[str, Any]:
    """Loaded or played. A card in a folder goes by its file's name."""
    from snake_agents import Scorecard
    from snake_agents.cli.agents import entrants
    from snake_agents.scoring.folders import is_card
    from snake_agents.scoring.making import card_of
    from snake_agents.support.formats import is_log_file
    from snake_env.core import blaming

    for name, count in Counter(members).items():
        if count > 1:
            raise ValueError(f"{name} is given {count} times; name each agent once")
    cards = {name: Scorecard.load(name) for name in members if is_card(name)}
    cards |= {name: replace(card, agent=name) for name, card in cards.items() if name not in typed}
    logs = list(filter(is_log_file, members))
    to_play = [name for name in members if name not in cards and name not in logs]
    of_play = ["game", "normalize", "episodes", "seed", "discount", *options]
    if logs:
        if to_play:
            raise ValueError(f"{to_play[0]} cannot play the game of {logs[0]}; a log compares only with other logs")
        refuse_given(of_play, "a log has its own game and episodes")
    elif not to_play:
        refuse_given([*of_play, "baselines"], "a saved card is shown as it was scored")
    for name in logs:
        from snake_agents import GameLog

        log = GameLog.load(name)
        with blaming(name):
            cards[name] = log.card(terms.baselines)
    policies = entrants(to_play, game, normalize, options, max(1, terms.episodes))
    if not any(policy.is_table for policy in policies):  # One's own code may hold a table.
        refuse_given(["discount"], "it is for tables, and no .npy file was given")
    elif all(policy.is_table for policy in policies):
        refuse_given(["episodes", "seed"], NO_EPISODES)
    for policy in policies:
        cards[policy.name] = card_of(policy, terms if policy.is_table else terms._replace(discount=None))
    return cards


def _show_tables(
    files: tuple[str, ...], game: str | None, options: dict[str, Any], outputs: Outputs, terms: Any
) -> None:
    from snake_agents.games.tables import Tables
    from snake_agents.scoring.many_tables import score_tables

    if game is None:
        games = [f"--game {each.name}" for each in catalogue.spec_classes() if Tables.class_for(each) is not Tables]
        raise ValueError(f"a table does not say which game it is for: give {' or '.join(games)}")
    spec = catalogue.spec_for(game, env_kwargs(game, options))
    discount = 1.0 if terms.discount is None else terms.discount
    scored = score_tables(files, spec, terms._replace(discount=discount))
    outputs.show_tables(scored, f"{spec.describe()}: scored exactly, Q* at discount {discount:g}")
    if any(each.error for each in scored):
        raise click.exceptions.Exit(SOME_NOT_SCORED)
