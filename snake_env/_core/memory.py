"""A block copy for kernels."""

import numpy as np

from snake_env._core.compile import rule


@rule
def copy_row(source: np.ndarray, target: np.ndarray, i: int) -> None:
    """Fill row i of `target` from the start of row i of `source`."""
    for k in range(target.shape[1]):
        target[i, k] = source[i, k]
