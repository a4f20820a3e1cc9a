"""Solves (I - P) v = 1 for the expected rolls under one policy."""

from typing import Any

import numpy as np


def solve(matrix: Any, guess: np.ndarray) -> np.ndarray:
    from scipy.sparse import linalg

    return linalg.spsolve(matrix.tocsc(), np.ones(len(guess)))
