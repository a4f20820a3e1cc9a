"""Ranks agents by score and then by food, for comparisons and for the suite."""

import math
from typing import NamedTuple

from snake_agents.scoring.intervals import Interval

TIED_DIGITS = 12
"""Scores that agree to this many decimals differ only by rounding."""


class Estimate(NamedTuple):
    value: float
    interval: Interval


class Standing(NamedTuple):
    name: str
    runs: int
    figures: dict[str, Estimate]
    rank: int = 0
    is_reference: bool = False


def ranked(standings: list[Standing]) -> list[Standing]:
    """The best first, each with its rank. Equals share one."""
    merits = [_merit(each) for each in standings]
    found = [each._replace(rank=1 + sum(other > _merit(each) for other in merits)) for each in standings]
    return sorted(found, key=lambda each: each.rank)


def _merit(standing: Standing) -> list[float]:
    figures = standing.figures
    return [round(figures[key].value, TIED_DIGITS) if key in figures else 0.0 for key in ("score", "mean_food")]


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
    return difference.interval is not None and round(difference.interval[0], TIED_DIGITS) > 0
