"""The expected rolls under one policy: a sparse linear solve."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse import linalg

MAX_CROSSINGS = 150
"""Jumps that pass over one square fill a factorisation in. With more, the board mixes fast, which suits GMRES."""
_TOO_MANY = "games on this board take too many rolls (about 10**15 or more) to compute in double precision"


def expected_steps(moves: Any, leaving: np.ndarray) -> np.ndarray:
    """Solve v = 1 + moves @ v, where each row of `moves` sums to 1 - `leaving`."""
    matrix, values = (sparse.identity(len(leaving)) - moves).tocsc(), np.zeros(len(leaving))
    entries = moves.tocoo()
    try:
        solve = linalg.splu(matrix).solve if _crossings(entries) <= MAX_CROSSINGS else _iterative(matrix)
    except RuntimeError:  # Singular in double precision.
        raise ValueError(_TOO_MANY) from None
    for _ in range(30):
        # Written in differences, the residual keeps its digits even where a game takes 10**12 rolls.
        drift = np.bincount(entries.row, entries.data * (values[entries.col] - values[entries.row]), len(values))
        correction = solve(1 + drift - leaving * values)
        values += correction
        if (abs(correction) <= 1e-12 * values).all() and (values > 0).all():
            return values
    raise ValueError(_TOO_MANY)


def _crossings(entries: Any) -> int:
    """The most moves over any one square, counting once those that lead to the same place."""
    size = entries.shape[0]
    low, high = np.arange(size), np.arange(size)
    np.minimum.at(low, entries.col, entries.row)
    np.maximum.at(high, entries.col, entries.row)
    return int((np.bincount(low, minlength=size) - np.bincount(high, minlength=size)).cumsum().max())


def _iterative(matrix: Any) -> Any:
    """GMRES, guided by an exact solve of the moves that go forward."""
    forward = linalg.splu(sparse.triu(matrix, format="csc"), "NATURAL", diag_pivot_thresh=0, relax=1)
    guide = linalg.LinearOperator(matrix.shape, forward.solve)
    return lambda residual: linalg.gcrotmk(matrix, residual, rtol=1e-7, maxiter=50, M=guide)[0]
