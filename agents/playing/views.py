"""What a space of observations says of how they were made."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from gymnasium import spaces

PICTURE_BOUNDS = (0, 255)
MOST_FRAMES = 64


def bounds_of(space: Any) -> tuple[float, float]:
    """The least and the greatest value anywhere in a Box."""
    return float(space.low.min()), float(space.high.max())


def is_unbounded(space: spaces.Space) -> bool:
    return isinstance(space, spaces.Box) and bounds_of(space) == (-math.inf, math.inf)


def is_picture(space: spaces.Space) -> bool:
    """By Stable-Baselines3's rule."""
    is_bytes = isinstance(space, spaces.Box) and space.dtype == np.uint8 and len(space.shape) == 3
    return is_bytes and bounds_of(space) == PICTURE_BOUNDS


def has_layout_of(own: spaces.Box, shown: spaces.Box) -> bool:
    """Whether the axes agree, in order. Stable-Baselines3 itself moves a picture's channels to the front."""
    if is_picture(own) and own.shape == shown.shape[-1:] + shown.shape[:-1]:
        return True
    return own.shape == shown.shape


def frames_in(space: spaces.Space) -> Iterator[tuple[int, spaces.Space]]:
    """Each way to read `space` as a stack: how many frames, and the space of one."""
    if isinstance(space, spaces.MultiDiscrete):
        yield space.nvec.size, spaces.Discrete(int(space.nvec.max()))
    if not isinstance(space, spaces.Box) or not space.shape:
        return
    first, last = space.shape[0], space.shape[-1]
    readings = [(first, space.shape[1:])] if len(space.shape) > 1 else []  # Gymnasium stacks on a new axis.
    for count in range(2, MOST_FRAMES + 1):  # Stable-Baselines3 lengthens the first or the last.
        if first % count == 0:
            readings.append((count, (first // count, *space.shape[1:])))
        if last % count == 0:
            readings.append((count, (*space.shape[:-1], last // count)))
    for count, shape in dict.fromkeys(readings):
        yield count, spaces.Box(*bounds_of(space), shape, space.dtype.type)
