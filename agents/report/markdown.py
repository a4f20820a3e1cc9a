"""A card or a comparison as a Markdown table, to paste into a report."""

from collections.abc import Iterable

from snake_agents.report import text
from snake_agents.report.figures import Figures, columns, of_agent, shown, span, telling_figures
from snake_agents.report.side_by_side import standings_of, warning_lines
from snake_agents.scoring.card import Scorecard
from snake_agents.scoring.comparison import Groups, labelled
from snake_agents.scoring.standings import SHOWN_FIGURES, Estimate
from snake_agents.support.records import markdown_table, markdown_text

TITLES = {
    "filled": "Board filled",
    "score": "Score",
    "win_rate": "Win rate",
    "mean_moves": "Moves per win",
    "counted_moves": "Rolls counted",
    "mean_food": "Mean food",
}
Line = tuple[list[str], Figures]
"""The first cells, and the figures."""


def of_card(card: Scorecard) -> str:
    rows = [([card.agent], of_agent(card))]
    rows += [([name], figures) for name, figures in text.baseline_rows([card]).items()]
    about_replies = text.replies_line(card)
    return _table(["Player"], rows, card.warnings, columns([card])) + (f"\n{about_replies}\n" if about_replies else "")


def of_groups(groups: Groups) -> str:
    rows = [([each.name, str(each.runs)], each.figures) for each in standings_of(groups)]
    return _table(["Agent", "Runs"], rows, warning_lines(labelled(groups)), SHOWN_FIGURES)


def _table(headings: list[str], rows: list[Line], warnings: list[str], keys: Iterable[str]) -> str:
    keys = telling_figures([figures for _, figures in rows], keys)
    for key in keys:
        has_intervals = any(figures[key].interval for _, figures in rows if key in figures)
        headings.append(f"{TITLES[key]} (95% interval)" if has_intervals else TITLES[key])
    cells = [[*names, *(_cell(key, figures.get(key)) for key in keys)] for names, figures in rows]
    return markdown_table(headings, cells) + "".join(f"\nWarning: {markdown_text(each)}\n" for each in warnings)


def _cell(key: str, estimate: Estimate | None) -> str:
    if estimate is None:
        return ""
    value = shown(key, estimate.value)
    return f"{value} ({span(key, estimate.interval, ' to ')})" if estimate.interval else value
