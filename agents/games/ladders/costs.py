"""The true cost of each action on a fixed board."""

from typing import Any
from weakref import WeakKeyDictionary, WeakValueDictionary

import numpy as np

from snake_env.ladders import DiceBatch, LaddersBatch, fewest_roll_costs, optimal_costs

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
