"""A card or a comparison as a Markdown table, to paste into a report."""

from typing import Any

from snake_agents.report import text
from snake_agents.report.side_by_side import labelled, standings_of, warning_lines
from snake_agents.scoring.card import Scorecard
from snake_agents.scoring.comparison import Groups
from snake_agents.scoring.standings import SHOWN_FIGURES, Estimate
from snake_agents.support.records import markdown_table, markdown_text

HEADINGS = {"score": "Score", "win_rate": "Win rate", "mean_moves": "Moves per win", "mean_food": "Mean food"}
Figures = dict[str, Estimate]


def of_card(card: Scorecard) -> str:
    intervals = card.intervals if card.episodes else {}
    rows = [([card.agent], _figures(vars(card), intervals))]
    rows += [([name], _figures(figures, {})) for name, figures in text.baseline_rows([card]).items()]
    return _table(["Player"], rows, card.warnings)


def of_groups(groups: Groups) -> str:
    rows = [([each.name, str(each.runs)], each.figures) for each in standings_of(groups)]
    return _table(["Agent", "Runs"], rows, warning_lines(labelled(groups)), SHOWN_FIGURES)


def _figures(values: dict[str, Any], intervals: dict[str, Any]) -> Figures:
    return {key: Estimate(values[key], intervals.get(key)) for key in HEADINGS if values.get(key) is not None}


def _table(first: list[str], rows: list[tuple[list[str], Figures]], warnings: list[str], keys: Any = HEADINGS) -> str:
    """A figure that is 0 in every row has no column, unless it is the only one."""
    known = {key: [figures[key] for _, figures in rows if key in figures] for key in keys}
    keys = [key for key in keys if any(each.value for each in known[key])] or [key for key in keys if known[key]][-1:]
    headings = [HEADINGS[key] + " (95% interval)" * any(each.interval for each in known[key]) for key in keys]
    cells = [[*names, *(_cell(key, figures.get(key)) for key in keys)] for names, figures in rows]
    return markdown_table([*first, *headings], cells) + "".join(f"\nWarning: {markdown_text(w)}\n" for w in warnings)


def _cell(key: str, estimate: Estimate | None) -> str:
    if estimate is None:
        return ""
    ends = text.span(key, estimate.interval).replace("-", " to ")
    return text.shown(key, estimate.value) + (f" ({ends})" if ends else "")
