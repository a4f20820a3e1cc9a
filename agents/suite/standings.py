"""Sums up the seeds of each task: means, intervals, ranks, and pass or fail."""

from typing import Any, NamedTuple

import numpy as np
from typing_extensions import TypedDict

from snake_agents.scoring.intervals import of_mean
from snake_agents.scoring.standings import TIED_DIGITS, Estimate
from snake_agents.suite.tasks import Mark, Task
from snake_agents.support.figures import Figures

SHOWN_FIGURES = ("score", "win_rate", "mean_food")


class SeedResult(Figures, TypedDict):
    task: str
    seed: int
    games: int | None
    masks: bool
    steps: int
    seconds: float
    warnings: list[str]


class Verdict(NamedTuple):
    task: Task
    figure: str
    least: float
    seeds: int
    reached: Estimate | None

    @property
    def passed(self) -> bool:
        return self.reached is not None and self.reached.value >= self.least


def over_seeds(runs: list[SeedResult]) -> dict[str, Estimate]:
    """The mean of each figure that all the runs have, with Student's interval."""
    found = {}
    for key in SHOWN_FIGURES:
        values: list[Any] = [run.get(key) for run in runs]
        if values and None not in values:
            mean = round(float(np.mean(values)), TIED_DIGITS)  # Or a mean that equals a mark could miss it.
            found[key] = Estimate(mean, of_mean(np.array(values)))
    return found


def verdict_on(task: Task, mark: Mark, runs: list[SeedResult]) -> Verdict:
    needed = mark.least_with_masks if any(run["masks"] for run in runs) else mark.least
    return Verdict(task, mark.figure, needed, len(runs), over_seeds(runs).get(mark.figure))
