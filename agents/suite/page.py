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
    nobody_wins = all(each.figures["win_rate"].value == 0 and "mean_food" in each.figures for each in ranked)
    key = verdict.figure if verdict else "mean_food" if nobody_wins else "score"
    most = max([1.0, *(max(_span(each, key)) for each in ranked)])
    if verdict:
        return Axis(key, math.ceil(HEADROOM * max(most, verdict.least)), verdict.least)
    return Axis(key, math.ceil(HEADROOM * most), None) if nobody_wins else Axis(key, math.ceil(10 * most) / 10, 1)


def _span(standing: Standing, key: str) -> list[float]:
    """A figure, and the ends of its interval."""
    value, interval = standing.figures.get(key, (0.0, None))
    return [value, *(interval or (value, value))]
