"""The suite's results in words and as a table. The terminal, Markdown and the page all show these."""

from decimal import ROUND_FLOOR, Decimal

from rich.console import Group
from rich.text import Text

from snake_agents.report import text
from snake_agents.report.tables import OWN, Row, Table, printed
from snake_agents.scoring.standings import Estimate, Standing
from snake_agents.suite.results import SuiteResults, standings, verdicts
from snake_agents.suite.standings import SHOWN_FIGURES, Verdict
from snake_agents.support.printable import printable
from snake_agents.support.records import markdown_text

FIGURE_HEADINGS = [text.HEADINGS[key] for key in SHOWN_FIGURES]
INTERVALS = (
    "Each figure is the mean over the seeds, with its 95% interval in brackets if there are two or more. "
    "That allows for seeds unlike those seen, so a few seeds give a wide one."
)
LOOK_FOR_BUGS = "To look for bugs, run snake-env diagnose, or snake_agents.diagnose(train)."
RANKS = "Ranks go by score, and then by food. Where intervals overlap, the order could be luck."


def what_was_run(results: SuiteResults) -> str:
    return f"The quick check of suite {results.suite}" if results.quick else f"Suite {results.suite}"


def title(results: SuiteResults) -> str:
    return f"{what_was_run(results)}: {results.name}"


def figure_cells(standing: Standing) -> list[tuple[str, str]]:
    """Each figure, and its interval in brackets if it has one."""
    score, won, food = (standing.figures.get(key) for key in SHOWN_FIGURES)
    share_won = text.shown("win_rate", won and won.value)
    return [_with_interval("score", score), (share_won, ""), _with_interval("mean_food", food)]


def _with_interval(key: str, estimate: Estimate | None) -> tuple[str, str]:
    if estimate is None:
        return "-", ""
    interval = f"({text.span(key, estimate.interval)})" if estimate.interval else ""
    return text.shown(key, estimate.value), interval


def table_of(results: SuiteResults, repeats_task: bool = True) -> Table:
    if results.quick:
        rows = [_quick_row(verdict) for verdict in verdicts(results)]
        return Table(["task", "seeds", "figure", "reached", "mark", "result"], [rows])
    sections = []
    for task, on_task in standings(results):
        rows = []
        for each in on_task:
            shown_task = task.name if repeats_task or not rows else ""
            figures = [f"{figure} {interval}".rstrip() for figure, interval in figure_cells(each)]
            cells = [shown_task, str(each.rank), each.name, str(each.runs), *figures]
            rows.append(Row(cells, "" if each.is_reference else OWN))
        sections.append(rows)
    return Table(["task", "rank", "algorithm", "seeds", *FIGURE_HEADINGS], sections)


def _quick_row(verdict: Verdict) -> Row:
    figures = text.HEADINGS[verdict.figure], _rounded_down(verdict.reached), f"{verdict.least:g}"
    return Row([verdict.task.name, str(verdict.seeds), *figures, _result(verdict)], "" if verdict.passed else OWN)


def _result(verdict: Verdict) -> str:
    if not verdict.seeds:
        return "not run"
    return "pass" if verdict.passed else "FAIL"


def _rounded_down(reached: Estimate | None) -> str:
    """So that a figure which fails never looks as if it had reached its mark."""
    if reached is None:
        return "-"
    return str(Decimal(str(reached.value)).quantize(Decimal("0.01"), ROUND_FLOOR))


def conclusion(results: SuiteResults) -> str:
    if not results.quick:
        return f"{INTERVALS} {RANKS}"
    failed = [each.task.name for each in verdicts(results) if not each.passed]
    if failed:
        return (
            f"Failed: {', '.join(failed)}. The cause may be a bug, settings that learn too slowly, "
            "or an unlucky seed. The marks are for networks: a table can fail them with no bug."
        )
    return "Passed. That shows only that it learns something, which most learners with a bug do too."


def next_steps(results: SuiteResults) -> list[str]:
    if results.passed:
        return [LOOK_FOR_BUGS, "To compare it with other algorithms, run the full suite: leave out --quick."]
    task = _weakest_task(results)
    seed = next((run["seed"] for run in results.runs if run["task"] == task), None)
    if seed is None:
        return [LOOK_FOR_BUGS]
    why = f"it failed {task}" if results.quick else f"it plays {task}, where its rank is lowest"
    command = f"snake-env evaluate cards/{task}-seed-{seed}.json --html report.html"
    return [LOOK_FOR_BUGS, f"To see how {why}, run this in the suite's folder: {command}"]


def _weakest_task(results: SuiteResults) -> str | None:
    """The first that failed. Or else that of the lowest rank, and among those of the lowest score."""
    if results.quick:
        return next((each.task.name for each in verdicts(results) if each.seeds and not each.passed), None)
    merits = {}
    for task, ranked in standings(results):
        for each in ranked:
            if not each.is_reference:
                merits[task.name] = -each.rank, each.figures.get("score", Estimate(0, None)).value
    return min(merits, key=lambda name: merits[name], default=None)


def warnings(results: SuiteResults) -> list[str]:
    """Each one once, after the tasks that have it."""
    tasks_by_warning: dict[str, dict[str, None]] = {}
    for run in results.runs:
        for warning in run["warnings"]:
            tasks_by_warning.setdefault(warning, {})[run["task"]] = None
    return [f"{', '.join(tasks)}: {warning}" for warning, tasks in tasks_by_warning.items()]


def as_text(results: SuiteResults, html: bool = False) -> str:
    table = table_of(results, repeats_task=False).for_terminal()
    cautions = [Text(printable(f"Warning: {line}"), "yellow") for line in warnings(results)]
    notes = map(Text, [conclusion(results), *next_steps(results)])
    return printed(Group(Text(printable(title(results)), "bold"), table, *notes, *cautions), html)


def as_markdown(results: SuiteResults) -> str:
    table = table_of(results).as_markdown()
    notes = [conclusion(results), *(f"Warning: {line}" for line in warnings(results))]
    paragraphs = [markdown_text(title(results)), table.rstrip(), *map(markdown_text, notes)]
    return "\n\n".join(paragraphs) + "\n"
