"""The Snakes and Ladders baselines."""

from collections.abc import Sequence

import numpy as np

from snake_agents.games.ladders.costs import costs_on
from snake_agents.games.player import Player
from snake_env.ladders import LaddersBatch, RandomLaddersBatch


class ByTable(Player):
    """Optimal play on a fixed board."""

    def __init__(self, sample: LaddersBatch, seeds: Sequence[int]) -> None:
        self._costs = costs_on(sample)

    def costs(self, batch: LaddersBatch, slots: np.ndarray) -> np.ndarray:
        return self._costs[batch.records["square"][slots]]


class BySearch(Player):
    """Optimal play where each game has its own board."""

    def costs(self, batch: RandomLaddersBatch, slots: np.ndarray) -> np.ndarray:
        return batch.fewest_rolls(slots)


class Furthest(Player):
    """The roll that ends on the highest square."""

    def costs(self, batch: LaddersBatch, slots: np.ndarray) -> np.ndarray:
        return -batch.rests(slots)
