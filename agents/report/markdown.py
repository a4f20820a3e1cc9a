"""A card or a comparison as a Markdown table, to paste into a report."""

from collections.abc import Iterable
from typing import Any

from snake_agents.report import text
from snake_agents.report.side_by_side import labelled, standings_of, warning_lines
from snake_agents.scoring.card import Scorecard
from snake_agents.scoring.comparison import Groups
from snake_agents.scoring.standings import SHOWN_FIGURES, Estimate
from snake_agents.support.records import markdown_table, markdown_text

TITLES = {"score": "Score", "win_rate": "Win rate", "mean_moves": "Moves per win", "mean_food": "Mean food"}
Figures = dict[str, Estimate]
Line = tuple[list[str], Figures]
"""The first cells, and the figures."""


def of_card(card: Scorecard) -> str:
    intervals = card.intervals if card.episodes else {}
    rows = [([card.agent], _figures(vars(card), intervals))]
    rows += [([name], _figures(figures, {})) for name, figures in text.baseline_rows([card]).items()]
    about_replies = text.replies_line(card)
    return _table(["Player"], rows, card.warnings) + (f"\n{about_replies}\n" if about_replies else "")


def of_groups(groups: Groups) -> str:
    rows = [([each.name, str(each.runs)], each.figures) for each in standings_of(groups)]
    return _table(["Agent", "Runs"], rows, warning_lines(labelled(groups)), SHOWN_FIGURES)


def _figures(values: dict[str, Any], intervals: dict[str, Any]) -> Figures:
    return {key: Estimate(values[key], intervals.get(key)) for key in TITLES if values.get(key) is not None}


def _table(headings: list[str], rows: list[Line], warnings: list[str], keys: Iterable[str] = TITLES) -> str:
    columns = _columns_to_show(rows, keys)
    for key, estimates in columns.items():
        has_intervals = any(each.interval for each in estimates)
        headings.append(f"{TITLES[key]} (95% interval)" if has_intervals else TITLES[key])
    cells = [[*names, *(_cell(key, figures.get(key)) for key in columns)] for names, figures in rows]
    return markdown_table(headings, cells) + "".join(f"\nWarning: {markdown_text(each)}\n" for each in warnings)


def _columns_to_show(rows: list[Line], keys: Iterable[str]) -> dict[str, list[Estimate]]:
    """A figure that is 0 in every row has no column, unless that would leave none."""
    known = {key: estimates for key in keys if (estimates := [row[key] for _, row in rows if key in row])}
    telling = {key: estimates for key, estimates in known.items() if any(each.value for each in estimates)}
    return telling or known


def _cell(key: str, estimate: Estimate | None) -> str:
    if estimate is None:
        return ""
    value = text.shown(key, estimate.value)
    return f"{value} ({text.span(key, estimate.interval, ' to ')})" if estimate.interval else value
