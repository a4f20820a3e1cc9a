"""snake-env evaluate"""

import json
from collections import Counter
from dataclasses import replace
from typing import Any

import click

from snake_agents.cli.groups import members_of
from snake_agents.cli.many_cards import many_cards
from snake_agents.cli.options import AGENT_HELP, agent_options, is_card
from snake_agents.cli.outputs import check_apart, check_output
from snake_agents.cli.sheets import Sheets
from snake_agents.cli.tables import evaluate_tables, is_table
from snake_agents.cli.unused import check_game_options, check_trust_is_needed, refuse_given, warn_of_idle_arguments

NO_GAMES = "a table is scored exactly, without playing"
NO_TABLE = "it is for tables, and no .npy file was given"
EXAMPLES = f"""{AGENT_HELP}
\b
Examples:
  snake-env evaluate model.zip --game Snake-6x6-v1
  snake-env evaluate my_agent.py:policy snake-6x6 --game Snake-6x6-v1
  snake-env evaluate snake-10x10
  snake-env evaluate snake-10x10 --size 8x8
  snake-env evaluate snake-10x10 --game snake-maze
  snake-env evaluate runs/small --html report.html
  snake-env evaluate bfs --game snake --size 8x8 --json
  snake-env evaluate runs/ppo runs/dqn
  snake-env evaluate runs/ppo saved-card.json
  snake-env evaluate class/*.npy --game ladders-dice --discount 0.9 --csv grades.csv

A folder made by `train --seeds` counts as one group of runs, if they are finished and differ only in
their seed. Several runs or groups are compared by their mean score.

If one AGENT is a .npy table, all are read as tables, and --game is needed. One that cannot be scored
does not stop the others: its row says why, and the exit status is 3.
"""


@click.command(epilog=EXAMPLES, no_args_is_help=True, short_help="Score agents or .npy tables against the oracle.")
@click.argument("agents", nargs=-1, required=True, metavar="AGENT...")
@agent_options
@click.option("--episodes", default=1000, show_default=True, help="How many games to play.")
@click.option("--seed", default=0, show_default=True, help="Another seed gives other games.")
@click.option("--baselines", metavar="NAMES", help="The rows to show, such as random,cycle, or none.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON in place of the table.")
@click.option("--html", metavar="FILE.html", help="Write a report on the first agent, with the others beside it.")
@click.option("--csv", metavar="FILE.csv", help="Write the figures, with a row for each agent or table.")
@click.option("--markdown", metavar="FILE.md", help="Write the same rows as a Markdown table.")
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
    from rich.console import Console

    import snake_agents
    from snake_agents.cli.agents import entrants
    from snake_agents.report.side_by_side import comparison
    from snake_agents.report.text import renderable
    from snake_env.core import needs

    rows = None if baselines is None else [name for name in baselines.replace(",", " ").split() if name != "none"]
    sheets = Sheets(csv, markdown)
    check_output(html, ".html")
    check_apart([html, csv, markdown], [*agents, *normalize], options)
    check_game_options(options)
    has_tables = any(map(is_table, agents))
    groups = {name: [name] if has_tables else members_of(name) for name in agents}
    members = [member for name in agents for member in groups[name]]
    alone = members == [agents[0]]
    if rows and not (alone or as_json or html):
        refuse_given(["baselines"], "a comparison shows only the agents that are named, which may be baselines")
    if has_tables:
        if normalize:
            raise ValueError("--normalize is for a model, not a table")
        refuse_given(["episodes", "seed"], NO_GAMES)
        refuse_given(["trust"], "a table holds no code")
        discount = 1.0 if discount is None else discount
        evaluate_tables(agents, game, options, sheets, discount=discount, baselines=rows, as_json=as_json, html=html)
        return

    report = needs("snake_agents.report.page", "report") if html else None
    _check_none_twice(members)
    stored = {name: snake_agents.Scorecard.load(name) for name in members if is_card(name)}
    to_play = [name for name in members if name not in stored]
    if not to_play:
        of_play = ["game", "normalize", "episodes", "seed", "baselines", "discount", *options]
        refuse_given(of_play, "a saved card is shown as it was scored")
    check_trust_is_needed(to_play)
    players = entrants(to_play, game, normalize, options, max(1, episodes))
    warn_of_idle_arguments(options, {name: player.env for name, player in players.items()})
    played = _play(players, episodes, seed, rows, discount)
    cards = {name: (stored | played)[name] for name in members}

    first = next(iter(cards.values()))
    grouped = {name: [cards[member] for member in members] for name, members in groups.items()}
    summary = None if alone else snake_agents.compare(grouped)
    sheets.write(first if summary is None else summary)
    if report:
        report.write_report(html, grouped)
    if as_json:
        found = first.to_dict() if alone else many_cards(summary, cards.values())
        click.echo(json.dumps(found, allow_nan=False))
    else:
        Console().print(renderable(first) if alone else comparison(grouped))


def _check_none_twice(members: list[str]) -> None:
    for name, count in Counter(members).items():
        if count > 1:
            raise ValueError(f"{name} is given {count} times; name each agent once")


def _play(
    players: dict[str, Any], episodes: int, seed: int, rows: list[str] | None, discount: float | None
) -> dict[str, Any]:
    """The card of each entrant. One's own file may hold a table, which is known only once it is loaded."""
    import snake_agents
    from snake_agents.scoring.evaluate import is_table as is_array

    tables = [name for name, player in players.items() if is_array(player.agent)]
    if not tables:
        refuse_given(["discount"], NO_TABLE)
    elif len(tables) == len(players):
        refuse_given(["episodes", "seed"], NO_GAMES)
    cards = {}
    for name, (agent, env) in players.items():
        own_discount = discount if name in tables else None
        card = snake_agents.evaluate(agent, env, episodes, seed, progress=True, baselines=rows, discount=own_discount)
        cards[name] = replace(card, agent=name)
    return cards
