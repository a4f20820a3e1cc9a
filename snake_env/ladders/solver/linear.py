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
    solve = _factorised(matrix, "COLAMD") if _crossings(entries) <= MAX_CROSSINGS else _iterative(matrix)
    for _ in range(30):
        # Written in differences, the residual keeps its digits even where a game takes 10**12 rolls.
        drift = np.bincount(entries.row, entries.data * (values[entries.col] - values[entries.row]), len(values))
        correction = solve(1 + drift - leaving * values)
        values += correction
        if (abs(correction) <= 1e-12 * values).all() and (values > 0).all():
            return values
    raise ValueError(_TOO_MANY)


def _factorised(matrix: Any, order: str) -> Any:
    """A function that solves with the matrix's LU factors.

    `splu` reserves 5 GB for a million squares. `spilu`, told to drop nothing, is as exact and grows as it needs.
    No pivoting is needed, as the diagonal dominates each row.
    """
    exact = {"drop_tol": 0, "drop_rule": "basic", "diag_pivot_thresh": 0}
    try:
        return linalg.spilu(matrix, fill_factor=2, permc_spec=order, relax=1, panel_size=1, **exact).solve
    except RuntimeError as error:
        if "singular" in str(error):
            raise ValueError(_TOO_MANY) from None
        raise MemoryError(str(error)) from None


def _crossings(entries: Any) -> int:
    """The most moves over any one square, counting once those that lead to the same place."""
    size = entries.shape[0]
    low, high = np.arange(size), np.arange(size)
    np.minimum.at(low, entries.col, entries.row)
    np.maximum.at(high, entries.col, entries.row)
    return int((np.bincount(low, minlength=size) - np.bincount(high, minlength=size)).cumsum().max())


def _iterative(matrix: Any) -> Any:
    """GMRES, guided by an exact solve of the moves that go forward."""
    forward = _factorised(sparse.triu(matrix, format="csc"), "NATURAL")
    guide = linalg.LinearOperator(matrix.shape, forward)
    return lambda residual: linalg.gcrotmk(matrix, residual, rtol=1e-7, maxiter=50, M=guide)[0]
