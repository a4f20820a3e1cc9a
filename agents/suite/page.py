"""The suite's results as one HTML page."""

import math
from typing import NamedTuple

from snake_agents.report import text
from snake_agents.report.page import TEMPLATES
from snake_agents.scoring.standings import Standing
from snake_agents.suite import table
from snake_agents.suite.results import SuiteResults, standings, verdicts
from snake_agents.suite.standings import Verdict
from snake_agents.suite.tasks import GAMES_SEED
from snake_agents.support.records import write_text
from snake_env.core import PathLike

HEADROOM = 1.2
"""An axis of food is so many times as long as the most that it must show."""


class Bar(NamedTuple):
    """In hundredths of the width."""

    length: float
    low: float
    high: float


class Axis(NamedTuple):
    """Of one task's bars. It runs from 0 to `end`."""

    key: str
    end: float
    mark: float | None
    """The least that passes the quick check, or the oracle's score."""

    def place(self, value: float) -> float:
        """In hundredths of the width."""
        return round(100 * value / self.end, 1)

    def bar(self, standing: Standing) -> Bar:
        return Bar(*map(self.place, _span(standing, self.key)))


def write_page(path: PathLike, results: SuiteResults) -> None:
    marks = {each.task.name: each for each in verdicts(results)}
    tasks = [(task, ranked, _axis(ranked, marks.get(task.name))) for task, ranked in standings(results)]
    template = TEMPLATES.get_template("suite/page.html")
    write_text(path, template.render(results=results, tasks=tasks, games_seed=GAMES_SEED, table=table, text=text))


def _axis(ranked: list[Standing], verdict: Verdict | None) -> Axis:
    """Where nobody wins, food decides."""
    if verdict:
        most = max(_most_shown(ranked, verdict.figure), verdict.least)
        return Axis(verdict.figure, math.ceil(HEADROOM * most), verdict.least)
    if all(each.figures["win_rate"].value == 0 and "mean_food" in each.figures for each in ranked):
        return Axis("mean_food", math.ceil(HEADROOM * _most_shown(ranked, "mean_food")), None)
    tenths = math.ceil(10 * _most_shown(ranked, "score"))
    return Axis("score", tenths / 10, 1)


def _most_shown(ranked: list[Standing], key: str) -> float:
    return max([1.0, *(max(_span(each, key)) for each in ranked)])


def _span(standing: Standing, key: str) -> list[float]:
    """A figure, and the ends of its interval."""
    value, interval = standing.figures.get(key, (0.0, None))
    return [value, *(interval or (value, value))]
