"""What a few training runs say about a learner. Comparisons and the suite share this: see docs/methods.md."""

import math
from collections.abc import Mapping, Sequence
from statistics import fmean, stdev
from typing import Any

from scipy import special

from snake_agents.games.analysis import Analysis
from snake_agents.games.spec import GameSpec
from snake_agents.scoring.intervals import ENDS
from snake_agents.scoring.standings import SHOWN_FIGURES, Estimate, Standing, exceeds

CHANCE_UNSEEN = 0.05
ROOM_ABOVE_BEST_RUN = 1.2
SKEW_ALLOWANCE = 1.5
"""Student's interval is widened so much, since alone it holds the mean of skewed runs only about 88% of the time."""


def standing_over(name: str, spec: GameSpec, runs: Sequence[Mapping[str, Any]]) -> Standing:
    """It has each figure that all the runs have."""
    shared = [key for key in SHOWN_FIGURES if all(run.get(key) is not None for run in runs)]
    return Standing(name, len(runs), {key: over_runs(spec, key, [run[key] for run in runs]) for key in shared})


def over_runs(spec: GameSpec, key: str, values: Sequence[float]) -> Estimate:
    """The mean of the runs' figure of this name, with a 95% interval if there are two or more.

    The interval ends at a perfect figure. Only an oracle that is not exact leaves room above its score of 1.
    """
    mean = fmean(values)
    if len(values) < 2:
        return Estimate(mean, None)
    best = max(Analysis.of(spec).most_points if key == "mean_food" else 1, *values)
    if min(values) < max(values):
        reach = SKEW_ALLOWANCE * _students_reach(values) / math.sqrt(len(values))
        low, high = mean - reach, mean + reach
    else:  # Equal runs show no spread, so the interval is that of the runs which may not have been seen.
        unseen = _unseen_share(values)
        low, high = mean - unseen * mean, mean + unseen * (best - mean)
    if key == "score" and not spec.has_exact_oracle():
        best = max(best, ROOM_ABOVE_BEST_RUN * max(values))
    return Estimate(mean, [max(0.0, low), min(high, float(best))])


def leads_beyond_luck(ahead: Sequence[float], behind: Sequence[float]) -> bool:
    """Whether two learners that are alike would seldom give runs so far apart. Each needs two runs or more.

    If they are alike, either may have the other's spread, and unseen runs at the other's mean.
    """
    lead = fmean(ahead) - fmean(behind)
    reach = max(_students_reach(ahead), _students_reach(behind))
    margins = [max(reach / math.sqrt(len(runs)), _unseen_share(runs) * lead) for runs in (ahead, behind)]
    return exceeds(lead, math.hypot(*margins))


def _students_reach(values: Sequence[float]) -> float:
    """For one run. That of a mean is less by the square root of its number of runs."""
    return float(special.stdtrit(len(values) - 1, ENDS[1])) * stdev(values)


def _unseen_share(values: Sequence[float]) -> float:
    """The share of all runs that a sample of this size misses altogether with a chance of `CHANCE_UNSEEN`."""
    return 1 - CHANCE_UNSEEN ** (1 / len(values))
