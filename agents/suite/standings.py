"""Sums up the seeds of each task: means, intervals, ranks, and pass or fail."""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from typing_extensions import TypedDict

from snake_agents.oracles.intervals import of_mean
from snake_agents.scoring.compare import TIED_DIGITS, ranks
from snake_agents.scoring.comparison import Estimate
from snake_agents.suite.tasks import Task, tasks_of
from snake_agents.support.figures import Figures

if TYPE_CHECKING:
    from snake_agents.suite.results import SuiteResults

FIGURES = ("score", "win_rate", "mean_food")


class SeedResult(Figures, TypedDict):
    task: str
    seed: int
    games: int | None
    masks: bool
    steps: int
    seconds: float
    warnings: list[str]


class Standing(NamedTuple):
    """One algorithm on one task."""

    name: str
    is_reference: bool
    seeds: int
    figures: dict[str, Estimate]
    rank: int


class Verdict(NamedTuple):
    task: Task
    figure: str
    least: float
    seeds: int
    reached: Estimate | None

    @property
    def passed(self) -> bool:
        return self.reached is not None and self.reached.value >= self.least


def runs_of(results: "SuiteResults", task: Task) -> list[SeedResult]:
    return [run for run in results.runs if run["task"] == task.name]


def over_seeds(runs: list[SeedResult]) -> dict[str, Estimate]:
    """The mean of each figure that all the runs have, with Student's interval."""
    found = {}
    for key in FIGURES:
        values: list[Any] = [run.get(key) for run in runs]
        if values and None not in values:
            mean = round(float(np.mean(values)), TIED_DIGITS)  # Or a mean that equals a mark could miss it.
            found[key] = Estimate(mean, of_mean(np.array(values)))
    return found


def standings(results: "SuiteResults") -> list[tuple[Task, list[Standing]]]:
    """For each task, these results among the references: the best first, by score and then by food."""
    entrants = [results, *results.references()]
    return [(task, _on_task(entrants, task)) for task in tasks_of(results.suite, results.quick)]


def _on_task(entrants: list["SuiteResults"], task: Task) -> list[Standing]:
    unranked = {}
    for entrant in entrants:
        if runs := runs_of(entrant, task):
            is_reference = entrant is not entrants[0]
            name = f"{entrant.name} (reference)" if is_reference else entrant.name
            unranked[name, is_reference] = Standing(name, is_reference, len(runs), over_seeds(runs), rank=0)
    merits = {key: (_value(each, "score"), _value(each, "mean_food")) for key, each in unranked.items()}
    return [unranked[key]._replace(rank=rank) for key, rank in ranks(merits).items()]


def _value(standing: Standing, key: str) -> float | None:
    return standing.figures[key].value if key in standing.figures else None


def verdicts(results: "SuiteResults") -> list[Verdict]:
    found = []
    for task in tasks_of(results.suite, results.quick):
        if task.mark is not None:
            runs = runs_of(results, task)
            figure, least, least_with_masks = task.mark
            needed = least_with_masks if any(run["masks"] for run in runs) else least
            found.append(Verdict(task, figure, needed, len(runs), over_seeds(runs).get(figure)))
    return found
