"""What a command prints and writes. What could not be written is refused before the work, not after."""

import json
from collections.abc import Iterable
from contextlib import suppress
from os.path import exists, realpath, samefile
from pathlib import Path
from typing import Any

import click

FORMAT = 1
"""Of the JSON for several agents."""


class Outputs:
    """What `evaluate` was asked to print and to write."""

    def __init__(self, as_json: bool, html: str | None, csv: str | None, markdown: str | None) -> None:
        from snake_env.core import needs

        check_output(csv, ".csv")
        check_output(markdown, ".md")
        check_output(html, ".html")
        self.as_json, self.html, self.csv, self.markdown = as_json, html, csv, markdown
        self._page = needs("snake_agents.report.page", "report") if html else None

    def show_card(self, card: Any) -> None:
        self._write(card, {card.agent: [card]})
        self._print_card(card)

    def show_groups(self, groups: dict[str, list[Any]]) -> None:
        from snake_agents import compare
        from snake_agents.report.side_by_side import comparison

        compared = compare(groups)
        self._write(compared, groups)
        self._print(_many_cards(compared, groups), comparison(groups))

    def show_tables(self, scored: Any, title: str) -> None:
        from snake_agents import compare
        from snake_agents.report.side_by_side import table_of_tables

        groups = {each.card.agent: [each.card] for each in scored if each.card}
        refused = {each.file: each.error for each in scored if each.error}
        if len(scored) == 1 and refused and not (self.csv or self.markdown):
            raise ValueError(f"{scored[0].file}: {scored[0].error}")
        self._write(scored, groups)
        if len(scored) == 1 and groups:
            self._print_card(scored[0].card)
        else:
            found = _many_cards(compare(groups) if groups and self.as_json else {}, groups) | {"not_scored": refused}
            self._print(found, table_of_tables(title, scored))

    def _write(self, rows: Any, groups: dict[str, list[Any]]) -> None:
        """`rows` go in the sheets, and the cards of `groups` on the page."""
        from snake_agents.support.records import write_text

        if self.csv:
            rows.write_csv(self.csv)
        if self.markdown:
            write_text(self.markdown, rows.to_markdown(), ".md")
        if self._page and groups:
            self._page.write_report(self.html, groups)

    def _print_card(self, card: Any) -> None:
        from snake_agents.report.text import renderable

        self._print(card.to_dict(), renderable(card))

    def _print(self, as_json: dict[str, Any], for_terminal: Any) -> None:
        from rich.console import Console

        if self.as_json:
            print_json(as_json)
        else:
            Console().print(for_terminal)


def _many_cards(compared: Any, groups: dict[str, list[Any]]) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "groups": compared,
        "cards": [card.to_dict() for each in groups.values() for card in each],
    }


def print_json(found: Any) -> None:
    click.echo(json.dumps(found, allow_nan=False))


class _Rehearsed(Exception):
    """Ends a write before it has replaced anything."""


def check_output(path: str | None, suffix: str) -> None:
    from snake_env.core import check_replaceable, replacing, suffix_of

    if path is None:
        return
    if Path(path).is_dir() or not Path(path).parent.is_dir():
        raise ValueError(f"cannot write {path}: " + ("it is a folder" if Path(path).is_dir() else "no such folder"))
    if suffix_of(path) != suffix:
        raise ValueError(f"{path} must end in {suffix}")
    try:
        check_replaceable(path, suffix)
        with suppress(_Rehearsed), replacing(path):
            raise _Rehearsed
    except OSError as error:
        raise ValueError(f"cannot write {path}: {error.strerror}") from None


def check_apart(outputs: Iterable[str | None], inputs: Iterable[str], options: dict[str, Any]) -> None:
    """No output is another output, one of `inputs` or a file of the game's `options`, under any of its names."""
    in_env = [pair.partition("=")[2] for pair in options["env"]]
    taken = dict.fromkeys(filter(None, [*inputs, options["walls"], options["board"], *in_env]), "reads")
    for output in filter(None, outputs):
        for other, use in taken.items():
            if _is_same_file(output, other):
                raise ValueError(f"cannot write {output}: this command also {use} it, as {other}; choose another name")
        taken[output] = "writes"


def _is_same_file(one: str, other: str) -> bool:
    return samefile(one, other) if exists(one) and exists(other) else realpath(one) == realpath(other)
