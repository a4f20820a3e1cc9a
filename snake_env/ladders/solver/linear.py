"""The expected rolls under one policy: a sparse linear solve."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse import linalg

from snake_env.core.chain import factorised, refined

MAX_CROSSINGS = 150
"""Jumps that pass over one square fill a factorisation in. With more, the board mixes fast, which suits GMRES."""


def expected_steps(moves: Any, leaving: np.ndarray) -> np.ndarray:
    """Solve v = 1 + moves @ v, where each row of `moves` sums to 1 - `leaving`."""
    solver_for = factorised if _crossings(moves.tocoo()) <= MAX_CROSSINGS else _iterative
    return refined(moves, leaving, np.ones(len(leaving)), solver_for)


def _crossings(entries: Any) -> int:
    """The most moves over any one square, counting once those that lead to the same place."""
    size = entries.shape[0]
    low, high = np.arange(size), np.arange(size)
    np.minimum.at(low, entries.col, entries.row)
    np.maximum.at(high, entries.col, entries.row)
    return int((np.bincount(low, minlength=size) - np.bincount(high, minlength=size)).cumsum().max())


def _iterative(matrix: Any) -> Any:
    """GMRES, guided by an exact solve of the moves that go forward."""
    forward = factorised(sparse.triu(matrix, format="csc"), "NATURAL")
    guide = linalg.LinearOperator(matrix.shape, forward)
    return lambda residual: linalg.gcrotmk(matrix, residual, rtol=1e-7, maxiter=50, M=guide)[0]
