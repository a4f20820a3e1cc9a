"""The true cost of each action on a fixed board, and the baselines."""

from collections.abc import Sequence
from typing import Any
from weakref import WeakKeyDictionary, WeakValueDictionary

import numpy as np

from snake_agents.games.player import Player
from snake_env.ladders import DiceBatch, LaddersBatch, RandomLaddersBatch, fewest_roll_costs, optimal_costs

_SOLVED: WeakValueDictionary[Any, np.ndarray] = WeakValueDictionary()
"""The tables that are in use, so that one board is solved once however many batches hold it."""
_HELD_BY: WeakKeyDictionary[LaddersBatch, np.ndarray] = WeakKeyDictionary()


def costs_on(batch: LaddersBatch) -> np.ndarray:
    """(squares, actions): the (expected) rolls to the end that begin with each action."""
    if batch not in _HELD_BY:
        solve = optimal_costs if isinstance(batch, DiceBatch) else fewest_roll_costs
        key = solve, batch.board(), str(batch.dice)
        costs = _SOLVED.get(key)
        _SOLVED[key] = _HELD_BY[batch] = solve(batch.model) if costs is None else costs
    return _HELD_BY[batch]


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
