"""How far a sample's figures may lie from the truth. docs/methods.md explains the methods."""

import math
from collections.abc import Callable

import numpy as np
from scipy import stats

RESAMPLES = 2000
ENDS = (0.025, 0.975)
WEIGHTS_AT_ONCE = 10**6
Interval = list[float] | None


def of_share(hits: np.ndarray) -> Interval:
    """Wilson's interval."""
    interval = stats.binomtest(int(hits.sum()), len(hits)).proportion_ci(method="wilson")
    return [float(interval.low), float(interval.high)]


def of_mean(values: np.ndarray) -> Interval:
    """Student's interval, for values that are never negative."""
    if len(values) < 2:
        return None
    reach = stats.t.ppf(ENDS[1], len(values) - 1) * values.std(ddof=1) / np.sqrt(len(values))
    return [max(0.0, float(values.mean() - reach)), float(values.mean() + reach)]


def of_counts(counts: np.ndarray) -> Interval:
    """`of_mean` for whole numbers. A few that are all equal may be so by luck, so one is taken to differ by 1."""
    if len(counts) < 2 or np.ptp(counts) > 0:
        return of_mean(counts)
    value, reach = float(counts[0]), float(stats.t.ppf(ENDS[1], len(counts) - 1)) / len(counts)
    return [max(0.0, value - reach), value + reach]


def widened(interval: list[float], value: float, reach: float) -> list[float]:
    """The interval of a `value` that is never negative, with a further error of ± `reach`: square and add."""
    low, high = interval
    return [max(0.0, value - math.hypot(value - low, reach)), value + math.hypot(high - value, reach)]


def allowing_for_unseen(
    episodes: np.ndarray, worst: np.ndarray, best: np.ndarray, figure: Callable[..., np.ndarray]
) -> Interval:
    """A Bayesian bootstrap of `figure`, whose arguments are the means of the columns of `episodes`.

    A resample can hold only what was seen, so ten wins of ten would leave no doubt. One imagined game
    is therefore added: `worst` for the lower end, and `best` for the upper. For a share of wins, this
    gives the Clopper-Pearson interval.
    """
    if len(episodes) < 2:
        return None
    rows, counts = np.unique(episodes, axis=0, return_counts=True)
    generator, at_once = np.random.default_rng(0), max(1, WEIGHTS_AT_ONCE // len(rows))
    with_worst, with_best = [], []
    for done in range(0, RESAMPLES, at_once):
        weights = generator.dirichlet([*counts, 1], min(at_once, RESAMPLES - done))
        with_worst.append(figure(*(weights @ np.vstack([rows, worst])).T))
        with_best.append(figure(*(weights @ np.vstack([rows, best])).T))
    seen = float(figure(*episodes.mean(axis=0)))
    low, high = np.quantile(np.concatenate(with_worst), ENDS[0]), np.quantile(np.concatenate(with_best), ENDS[1])
    return [min(float(low), seen), max(float(high), seen)]
