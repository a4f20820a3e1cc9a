"""snake-env evaluate, when it is given .npy tables"""

import json
from pathlib import Path
from typing import Any

import click

from snake_agents.cli.many_cards import many_cards
from snake_agents.cli.options import env_kwargs
from snake_agents.cli.outputs import check_output
from snake_agents.cli.sheets import Sheets
from snake_agents.games import catalogue

SOME_NOT_SCORED = 3
"""The exit status when everything was written, but a file got no score."""


def is_table(name: str) -> bool:
    """An archive counts, so that it is told what is wrong with it."""
    return Path(name).suffix.lower() in (".npy", ".npz") and not Path(name).is_dir()


def evaluate_tables(
    files: tuple[str, ...],
    game: str | None,
    options: dict[str, Any],
    sheets: Sheets,
    *,
    discount: float,
    baselines: list[str] | None,
    as_json: bool,
    html: str | None,
) -> None:
    from rich.console import Console

    from snake_agents import compare
    from snake_agents.games.parts import Tables
    from snake_agents.report.side_by_side import grades_table
    from snake_agents.report.text import renderable
    from snake_agents.scoring import grades
    from snake_env.core import needs

    check_output(html, ".html")
    report = needs("snake_agents.report.page", "report") if html else None
    if game is None:
        games = [f"--game {each.name}" for each in catalogue.spec_classes() if Tables.class_for(each) is not Tables]
        raise ValueError(f"a table does not say which game it is for: give {' or '.join(games)}")
    spec = catalogue.spec_for(game, env_kwargs(game, **options))
    graded = grades.grade(files, spec.make(), discount, baselines)
    groups = {each.card.agent: [each.card] for each in graded if each.card}
    refused = {each.file: each.error for each in graded if each.error}
    alone = len(files) == 1
    if alone and refused and not sheets.are_wanted:
        raise ValueError(f"{files[0]}: {refused[files[0]]}")

    sheets.write(graded)
    if report and groups:
        report.write_report(html, groups)
    if alone and (card := graded[0].card):
        if as_json:
            click.echo(json.dumps(card.to_dict(), allow_nan=False))
        else:
            Console().print(renderable(card))
    elif as_json:
        cards = [each.card for each in graded if each.card]
        found = many_cards(compare(groups) if groups else {}, cards)
        click.echo(json.dumps({**found, "not_scored": refused}, allow_nan=False))
    else:
        Console().print(grades_table(f"{spec.describe()}: scored exactly, Q* at discount {discount:g}", graded))
    if refused:
        raise click.exceptions.Exit(SOME_NOT_SCORED)
