"""The suite's results in words and as a table. The terminal, Markdown and the page all show these."""

from decimal import ROUND_FLOOR, Decimal
from typing import TYPE_CHECKING, NamedTuple

from rich.console import Group
from rich.text import Text

from snake_agents.scoring import text
from snake_agents.scoring.comparison import Estimate
from snake_agents.suite.standings import FIGURES, Standing, Verdict, standings, verdicts
from snake_agents.support.printable import printable
from snake_agents.support.records import markdown_table, markdown_text

if TYPE_CHECKING:
    from snake_agents.suite.results import SuiteResults

FIGURE_HEADINGS = [text.HEADINGS[key] for key in FIGURES]
FULL_HEADINGS = ["task", "rank", "algorithm", "seeds", *FIGURE_HEADINGS]
QUICK_HEADINGS = ["task", "seeds", "figure", "reached", "mark", "result"]
INTERVALS = "Each figure is the mean over the seeds, with its 95% interval in brackets if there are two or more."
RANKS = "Ranks go by score, and then by food. Where intervals overlap, the order could be luck."


class Row(NamedTuple):
    cells: list[str]
    stands_out: bool


def what_was_run(results: "SuiteResults") -> str:
    return f"The quick check of suite {results.suite}" if results.quick else f"Suite {results.suite}"


def title(results: "SuiteResults") -> str:
    return f"{what_was_run(results)}: {results.name}"


def figure_cells(standing: Standing) -> list[str]:
    score, won, food = (standing.figures.get(key) for key in FIGURES)
    share_won = text.shown("win_rate", won and won.value)
    return [_with_interval("score", score), share_won, _with_interval("mean_food", food)]


def _with_interval(key: str, estimate: Estimate | None) -> str:
    if estimate is None:
        return "-"
    interval = f" ({text.span(key, estimate.interval)})" if estimate.interval else ""
    return text.shown(key, estimate.value) + interval


def headings(results: "SuiteResults") -> list[str]:
    return QUICK_HEADINGS if results.quick else FULL_HEADINGS


def sections(results: "SuiteResults") -> list[list[Row]]:
    """The rows of the table, in the groups that belong together."""
    return [_quick_rows(results)] if results.quick else _full_rows(results)


def _quick_rows(results: "SuiteResults") -> list[Row]:
    rows = []
    for each in verdicts(results):
        figures = text.HEADINGS[each.figure], _rounded_down(each.reached), f"{each.least:g}"
        rows.append(Row([each.task.name, str(each.seeds), *figures, _result(each)], stands_out=not each.passed))
    return rows


def _result(verdict: Verdict) -> str:
    if not verdict.seeds:
        return "not run"
    return "pass" if verdict.passed else "FAIL"


def _rounded_down(reached: Estimate | None) -> str:
    """So that a figure which fails never looks as if it had reached its mark."""
    if reached is None:
        return "-"
    return str(Decimal(str(reached.value)).quantize(Decimal("0.01"), ROUND_FLOOR))


def _full_rows(results: "SuiteResults") -> list[list[Row]]:
    found = []
    for task, ranked in standings(results):
        rows = []
        for each in ranked:
            cells = [task.name, str(each.rank), each.name, str(each.seeds), *figure_cells(each)]
            rows.append(Row(cells, stands_out=not each.is_reference))
        found.append(rows)
    return found


def conclusion(results: "SuiteResults") -> str:
    if not results.quick:
        return f"{INTERVALS} {RANKS}"
    failed = [each.task.name for each in verdicts(results) if not each.passed]
    if failed:
        return (
            f"Failed: {', '.join(failed)}. The cause may be a bug, settings that learn too slowly, "
            "or an unlucky seed. The marks are for networks: a table can fail them with no bug."
        )
    return "Passed. It learns, but a bug that spoils only long-term credit can pass too."


def warnings(results: "SuiteResults") -> list[str]:
    """Each one once, after the tasks that have it."""
    tasks_by_warning: dict[str, dict[str, None]] = {}
    for run in results.runs:
        for warning in run["warnings"]:
            tasks_by_warning.setdefault(warning, {})[run["task"]] = None
    return [f"{', '.join(tasks)}: {warning}" for warning, tasks in tasks_by_warning.items()]


def renderable(results: "SuiteResults") -> Group:
    table = text.new_table(headings(results)[1:])
    for section in sections(results):
        previous = None
        for row in section:
            task, *cells = row.cells
            shown_task = "" if task == previous else task
            table.add_row(
                shown_task, *(Text(printable(cell)) for cell in cells), style="bold" if row.stands_out else ""
            )
            previous = task
        table.add_section()
    cautions = [Text(printable(f"Warning: {line}"), "yellow") for line in warnings(results)]
    return Group(Text(printable(title(results)), "bold"), table, Text(conclusion(results)), *cautions)


def as_text(results: "SuiteResults", html: bool = False) -> str:
    return text.printed(renderable(results), html)


def as_markdown(results: "SuiteResults") -> str:
    table = markdown_table(headings(results), [row.cells for section in sections(results) for row in section])
    notes = [conclusion(results), *(f"Warning: {line}" for line in warnings(results))]
    paragraphs = [markdown_text(title(results)), table.rstrip(), *map(markdown_text, notes)]
    return "\n\n".join(paragraphs) + "\n"
