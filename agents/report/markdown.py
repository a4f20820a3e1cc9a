"""A card or a comparison as a Markdown table, to paste into a report."""

from collections.abc import Iterable

from snake_agents.report import text
from snake_agents.report.figures import Figures, columns, of_agent, shown_with_interval, telling_figures
from snake_agents.report.side_by_side import standings_of, warning_lines
from snake_agents.report.tables import Row, Summary, Table
from snake_agents.scoring.card import Scorecard
from snake_agents.scoring.comparison import Groups, labelled
from snake_agents.scoring.standings import SHOWN_FIGURES, Estimate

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
    table = _table(["Player"], rows, columns([card]))
    notes = [about_replies] if about_replies else []
    return Summary("", [table], notes, card.warnings, text.fault_lines(card)).as_markdown()


def of_groups(groups: Groups) -> str:
    rows = [([each.name, str(each.runs)], each.figures) for each in standings_of(groups)]
    table = _table(["Agent", "Runs"], rows, SHOWN_FIGURES)
    return Summary("", [table], [], warning_lines(labelled(groups))).as_markdown()


def _table(headings: list[str], rows: list[Line], keys: Iterable[str]) -> Table:
    keys = telling_figures([figures for _, figures in rows], keys)
    for key in keys:
        has_intervals = any(figures[key].interval for _, figures in rows if key in figures)
        headings.append(f"{TITLES[key]} (95% interval)" if has_intervals else TITLES[key])
    cells = [[*names, *(_cell(key, figures.get(key)) for key in keys)] for names, figures in rows]
    return Table(headings, [[Row(row) for row in cells]])


def _cell(key: str, estimate: Estimate | None) -> str:
    return "" if estimate is None else shown_with_interval(key, estimate, " to ")
