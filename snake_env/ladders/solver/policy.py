"""The action that a user's table takes on each square."""

from typing import Any

import numpy as np


def policy_from(table: Any, squares: int, actions: int) -> np.ndarray:
    """The action on each square. A Q table's is its first greatest entry."""
    values = np.asarray(table)
    if values.dtype.kind not in "iuf":
        raise TypeError(f"a table must hold numbers, not {values.dtype.name}")
    if values.shape not in ((squares,), (squares, actions)):
        raise ValueError(
            f"a policy table has the shape ({squares},) and a Q table ({squares}, {actions}), "
            f"with a row for square 0, not {values.shape}"
        )
    bad = np.isnan(values).any(axis=1) if values.ndim == 2 else ~np.isin(values, range(actions))
    if bad.any():
        square = int(bad.argmax())
        raise ValueError(f"the table names no action from 0 to {actions - 1} on square {square}: {values[square]}")
    return values.argmax(axis=1) if values.ndim == 2 else values.astype(np.int64)
