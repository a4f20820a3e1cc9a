"""snake-env evaluate"""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from snake_agents.cli.many_cards import many_cards
from snake_agents.cli.options import AGENT_HELP, agent_options, check_output, is_card
from snake_agents.cli.sheets import Sheets
from snake_agents.cli.tables import evaluate_tables, is_table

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

A folder made by `train --seeds` counts as one group of runs. Several runs or groups are compared
by their interquartile mean score.

If one AGENT is a .npy table, all are read as tables. One that cannot be scored does not stop the
others: its row says why, and the exit status is 3.
"""


@click.command(epilog=EXAMPLES, no_args_is_help=True, short_help="Score agents or .npy tables against the oracle.")
@click.argument("agents", nargs=-1, required=True, metavar="AGENT...")
@agent_options
@click.option("--episodes", default=1000, show_default=True, help="How many games to play.")
@click.option("--seed", default=0, show_default=True, help="Another seed gives other games.")
@click.option("--baselines", metavar="NAMES", help="The rows to show, such as random,cycle, or none.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON in place of the table.")
@click.option("--html", metavar="FILE", help="Write a report on the first agent, with the others beside it.")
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
    from snake_agents.playing.own import is_own
    from snake_agents.report.side_by_side import comparison
    from snake_agents.report.text import renderable
    from snake_env.core import needs

    rows = None if baselines is None else [name for name in baselines.replace(",", " ").split() if name != "none"]
    sheets = Sheets(csv, markdown)
    if any(map(is_table, agents)):
        if normalize:
            raise ValueError("--normalize is for a model, not a table")
        discount = 1.0 if discount is None else discount
        evaluate_tables(agents, game, options, sheets, discount=discount, baselines=rows, as_json=as_json, html=html)
        return
    if discount is not None and not any(map(is_own, agents)):
        raise ValueError("--discount is for tables, and no .npy file was given")
    check_output(html)
    report = needs("snake_agents.report.page", "report") if html else None
    groups = {name: _members(name) for name in agents}
    members = [member for group in groups.values() for member in group]
    stored = {name: snake_agents.Scorecard.load(name) for name in members if is_card(name)}
    to_play = [name for name in members if name not in stored]
    played = {}
    for name, (agent, env) in entrants(to_play, game, normalize, options, max(1, episodes)).items():
        card = snake_agents.evaluate(agent, env, episodes, seed, progress=True, baselines=rows, discount=discount)
        played[name] = replace(card, agent=name)
    cards = {name: (stored | played)[name] for name in members}

    first = next(iter(cards.values()))
    grouped = {name: [cards[member] for member in members] for name, members in groups.items()}
    alone = list(groups.values()) == [[agents[0]]]
    summary = None if alone else snake_agents.compare(grouped)
    sheets.write(first if summary is None else summary)
    if report:
        report.write_report(html, grouped)
    if as_json:
        found = first.to_dict() if alone else many_cards(summary, cards.values())
        click.echo(json.dumps(found, allow_nan=False))
    else:
        Console().print(renderable(first) if alone else comparison(grouped))


def _members(name: str) -> list[str]:
    if not name or (Path(name) / "run.json").exists():
        return [name]
    return sorted(str(path.parent) for path in Path(name).glob("*/run.json")) or [name]
