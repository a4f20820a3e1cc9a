"""Sums up the seeds of each task: means, intervals, ranks, and pass or fail."""

from typing import Any, NamedTuple

from typing_extensions import TypedDict

from snake_agents.games.catalogue import spec_for
from snake_agents.scoring.over_runs import over_runs
from snake_agents.scoring.standings import Estimate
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


def over_seeds(task: Task, runs: list[SeedResult]) -> dict[str, Estimate]:
    """The mean of each figure that all the runs have, with its interval."""
    spec, found = spec_for(task.env_id, task.scored_with), {}
    for key in SHOWN_FIGURES:
        values: list[Any] = [run.get(key) for run in runs]
        if values and None not in values:
            found[key] = over_runs(spec, key, values)
    return found


def verdict_on(task: Task, mark: Mark, runs: list[SeedResult]) -> Verdict:
    needed = mark.least_with_masks if any(run["masks"] for run in runs) else mark.least
    return Verdict(task, mark.figure, needed, len(runs), over_seeds(task, runs).get(mark.figure))
