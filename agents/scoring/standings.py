"""Ranks agents by score and then by food, for comparisons and for the suite."""

import math
from typing import NamedTuple

from snake_agents.scoring.intervals import Interval

TIE = 1e-9
SHOWN_FIGURES = ("score", "win_rate", "mean_food")


class Estimate(NamedTuple):
    value: float
    interval: Interval


class Standing(NamedTuple):
    name: str
    runs: int
    figures: dict[str, Estimate]
    rank: int = 0


def ranked(standings: list[Standing]) -> list[Standing]:
    """The best first, each with its rank. Equals share one."""
    found = [each._replace(rank=1 + sum(_outranks(other, each) for other in standings)) for each in standings]
    return sorted(found, key=lambda each: each.rank)


def _outranks(ahead: Standing, behind: Standing) -> bool:
    return leads(ahead, behind, "score") or (not leads(behind, ahead, "score") and leads(ahead, behind, "mean_food"))


def leads(ahead: Standing, behind: Standing, key: str) -> bool:
    return exceeds(merit(ahead, key), merit(behind, key))


def merit(standing: Standing, key: str) -> float:
    return standing.figures[key].value if key in standing.figures else 0.0


def exceeds(first: float, second: float) -> bool:
    """By more than rounding. Otherwise two figures are tied."""
    return first - second > TIE


def gap(ahead: Estimate, behind: Estimate) -> Estimate:
    """The difference, with an interval from theirs by Newcombe's square-and-add, which takes them as independent."""
    value = ahead.value - behind.value
    if ahead.interval is None or behind.interval is None:
        return Estimate(value, None)
    (ahead_low, ahead_high), (behind_low, behind_high) = ahead.interval, behind.interval
    below = math.hypot(ahead.value - ahead_low, behind_high - behind.value)
    above = math.hypot(ahead_high - ahead.value, behind.value - behind_low)
    return Estimate(value, [value - below, value + above])


def is_above_zero(difference: Estimate) -> bool:
    """Whether all of its interval is."""
    return difference.interval is not None and exceeds(difference.interval[0], 0)
