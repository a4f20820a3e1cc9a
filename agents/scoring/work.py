"""How many games a baseline plays on a large board. It is counted in work, so every machine gives the same card.

A unit is what Snake's planner spends on one cell for one meal. `Workload.point_work` puts the others on that scale.
"""

from typing import NamedTuple

import numpy as np


class Allowance(NamedTuple):
    work: int
    fewest_games: int

    def games(self, work_of_each: np.ndarray) -> int:
        """How many of the first games this pays for."""
        paid_for = int((work_of_each.cumsum() <= self.work).sum())
        return min(len(work_of_each), max(self.fewest_games, paid_for))


ROW = Allowance(3_000_000, 4)
"""For a baseline that is not the oracle."""
SCORE = Allowance(40_000_000, 4)
"""For the oracle's whole games."""
PACE = Allowance(6_000_000, 4)
"""For the oracle beside an agent that never wins."""
CHECKPOINT = Allowance(6_000_000, 1)
"""For the oracle during training."""
BY_HAND = 400_000
"""The work for which a person is kept waiting at the end of a game."""
