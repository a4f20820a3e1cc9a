"""snake-env evaluate"""

import re
import shlex
from collections import Counter
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from typing import Any

import click

from snake_agents.cli.options import AGENT_HELP, agent_options, env_kwargs, is_card
from snake_agents.cli.outputs import Outputs, check_apart, many_cards, print_json
from snake_agents.cli.unused import refuse_given
from snake_agents.games import catalogue

SOME_NOT_SCORED = 3
"""The exit status when everything was written, but a file got no score."""
NO_GAMES = "a table is scored exactly, without playing"
NO_TABLE = "it is for tables, and no .npy file was given"
EXAMPLES = f"""{AGENT_HELP}
\b
Examples:
  snake-env evaluate model.zip --game Snake-6x6-v1
  snake-env evaluate model/model.pth --game SnakeTutorial-v0
  snake-env evaluate my_agent.py:policy snake-6x6 --game Snake-6x6-v1
  snake-env evaluate snake-10x10
  snake-env evaluate snake-10x10 --size 8x8
  snake-env evaluate snake-any --game snake-maze
  snake-env evaluate runs/small --html report.html
  snake-env evaluate bfs --game snake --size 8x8 --json
  snake-env evaluate runs/ppo runs/dqn
  snake-env evaluate runs/ppo saved-card.json
  snake-env evaluate class/*.npy --game ladders-dice --discount 0.9 --csv grades.csv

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
@click.option("--html", metavar="FILE.html", help="Write a report on the first agent, with the others beside it.")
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
    from rich.console import Console

    import snake_agents
    from snake_agents.cli.agents import entrants
    from snake_agents.report.side_by_side import comparison

    rows = None if baselines is None else [name for name in baselines.replace(",", " ").split() if name != "none"]
    outputs = Outputs(as_json, html, csv, markdown)
    check_apart([html, csv, markdown], [*agents, *normalize], options)
    has_tables = any(map(_is_table, agents))
    groups = {name: [name] if has_tables else _members_of(name) for name in agents}
    members = [member for name in agents for member in groups[name]]
    alone = members == [agents[0]]
    if rows and not (alone or as_json or html):
        refuse_given(["baselines"], "a comparison shows only the agents that are named, which may be baselines")
    if has_tables:
        refuse_given(["episodes", "seed"], NO_GAMES)
        refuse_given(["normalize", "trust", "activation"], "a table holds no code, layers or statistics")
        _evaluate_tables(agents, game, options, outputs, 1.0 if discount is None else discount, rows)
        return

    _check_none_twice(members)
    stored = {name: snake_agents.Scorecard.load(name) for name in members if is_card(name)}
    stored |= {name: replace(card, agent=name) for name, card in stored.items() if name not in agents}
    to_play = [name for name in members if name not in stored]
    if not to_play:
        of_play = ["game", "normalize", "episodes", "seed", "baselines", "discount", *options]
        refuse_given(of_play, "a saved card is shown as it was scored")
    players = entrants(to_play, game, normalize, options, max(1, episodes))
    played = _play(players, episodes, seed, rows, discount)
    cards = {name: (stored | played)[name] for name in members}

    first = next(iter(cards.values()))
    grouped = {name: [cards[member] for member in members] for name, members in groups.items()}
    summary = first if alone else snake_agents.compare(grouped)
    outputs.write(summary, grouped)
    if alone:
        outputs.print_card(first)
    elif as_json:
        print_json(many_cards(summary, cards.values()))
    else:
        Console().print(comparison(grouped))


def _members_of(name: str) -> list[str]:
    """The runs in a folder, which may differ only in their seed, or else its cards. Other names stand alone."""
    from snake_agents.policies.checkpoints import checkpoints_in
    from snake_agents.policies.models import models_in

    folder = Path(name)
    if not name or (folder / "run.json").exists():
        return [name]
    members = sorted(str(path.parent) for path in folder.glob("*/run.json"))
    if members and (fault := _why_no_group(folder, members)):
        each = f"snake-env evaluate {shlex.quote(str(folder))}/*/"
        raise ValueError(f"{name} is not one group of seeds: {fault}. To score each on its own, name them: {each}")
    if members or models_in(folder) or checkpoints_in(folder):  # Any JSON beside a model is not a card.
        return members or [name]
    members = sorted(filter(is_card, map(str, folder.glob("*"))))
    if fault := _why_cards_are_no_group(members):
        each = f"snake-env evaluate {shlex.quote(str(folder))}/*.json"
        raise ValueError(f"{name} is not one group of seeds: {fault}. To compare the cards, name them: {each}")
    return members or [name]


def _why_cards_are_no_group(members: list[str]) -> str | None:
    """The runs of one learner play in the same way, and their names differ at most in their numbers."""
    from snake_agents import Scorecard

    cards = {member: Scorecard.load(member) for member in members}
    for (first, one), (second, other) in combinations(cards.items(), 2):
        if one == other:
            return f"{first} and {second} are the same card, and a copy is not another run"
        if re.sub(r"\d+", "", one.agent) != re.sub(r"\d+", "", other.agent):
            return f"{first} is the card of {one.agent}, and {second} that of {other.agent}"
        for key in "env_kwargs", "wrappers", "network", "trained_on":
            if getattr(one, key) != getattr(other, key):
                return f"{first} and {second} differ in their {key}"
    return None


def _why_no_group(folder: Path, members: list[str]) -> str | None:
    from snake_agents.runs.run import Run
    from snake_env.core import brief

    for path in sorted(folder.glob("*/*/run.json")):
        if str(inner := path.parent.parent) not in members:
            return f"{inner} is a folder of runs itself"
    first = Run.load(members[0]).settings()
    member_by_seed: dict[int, str] = {}
    for member in members:
        run = Run.load(member)
        settings = {**run.settings(), "seed": first["seed"]}
        for key in first | settings:
            if (one := first.get(key)) != (other := settings.get(key)):
                return f"{members[0]} has {key} {brief(one)}, and {member} has {brief(other)}"
        if not run.finished:
            progress = f"{run.steps:,} of its {run.recipe.steps:,} steps"
            return f"{member} is unfinished, at {progress}; its train command with --resume finishes it"
        if run.seed in member_by_seed:
            return f"{member_by_seed[run.seed]} and {member} both have the seed {run.seed}"
        member_by_seed[run.seed] = member
    return None


def _check_none_twice(members: list[str]) -> None:
    for name, count in Counter(members).items():
        if count > 1:
            raise ValueError(f"{name} is given {count} times; name each agent once")


def _play(
    players: dict[str, Any], episodes: int, seed: int, rows: list[str] | None, discount: float | None
) -> dict[str, Any]:
    """The card of each entrant. One's own file may hold a table, which is known only once it is loaded."""
    import snake_agents

    tables = [name for name, policy in players.items() if policy.is_table]
    if not tables:
        refuse_given(["discount"], NO_TABLE)
    elif len(tables) == len(players):
        refuse_given(["episodes", "seed"], NO_GAMES)
    cards = {}
    for name, policy in players.items():
        env, own_discount = policy.environment.env, discount if policy.is_table else None
        card = snake_agents.evaluate(policy, env, episodes, seed, progress=True, baselines=rows, discount=own_discount)
        cards[name] = replace(card, agent=name)
    return cards


def _is_table(name: str) -> bool:
    """An archive counts, so that it is told what is wrong with it."""
    return Path(name).suffix.lower() in (".npy", ".npz") and not Path(name).is_dir()


def _evaluate_tables(
    files: tuple[str, ...],
    game: str | None,
    options: dict[str, Any],
    outputs: Outputs,
    discount: float,
    baselines: list[str] | None,
) -> None:
    from rich.console import Console

    from snake_agents import compare
    from snake_agents.games.tables import Tables
    from snake_agents.report.side_by_side import grades_table
    from snake_agents.scoring import many_tables as grades

    if game is None:
        games = [f"--game {each.name}" for each in catalogue.spec_classes() if Tables.class_for(each) is not Tables]
        raise ValueError(f"a table does not say which game it is for: give {' or '.join(games)}")
    spec = catalogue.spec_for(game, env_kwargs(game, options))
    graded = grades.grade(files, spec.make(), discount, baselines)
    groups = {each.card.agent: [each.card] for each in graded if each.card}
    refused = {each.file: each.error for each in graded if each.error}
    alone = len(files) == 1
    if alone and refused and not (outputs.csv or outputs.markdown):
        raise ValueError(f"{files[0]}: {refused[files[0]]}")

    outputs.write(graded, groups)
    if alone and (card := graded[0].card):
        outputs.print_card(card)
    elif outputs.as_json:
        cards = [each.card for each in graded if each.card]
        print_json({**many_cards(compare(groups) if groups else {}, cards), "not_scored": refused})
    else:
        Console().print(grades_table(f"{spec.describe()}: scored exactly, Q* at discount {discount:g}", graded))
    if refused:
        raise click.exceptions.Exit(SOME_NOT_SCORED)
