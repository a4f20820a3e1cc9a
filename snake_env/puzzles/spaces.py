"""Fits a puzzle to the spaces of another environment, of Gymnasium or of gym."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from .rules import FIRST_PUZZLES_COPIES

CANDIDATES, MOST_NUMBERS = 1024, 4_000_000
"""The points from which the observations are chosen. There are fewer of a large picture."""
CLEAR_OF_THE_PLANE = 0.3
KINDS = {"observations": ("Box", "Discrete", "MultiBinary", "MultiDiscrete"), "actions": ("Box", "Discrete")}
INSIDE = 0.9
"""Points stay within this share of their range, since a script that bins them may have no bin for a bound."""


def _is(space: Any, *kinds: str) -> bool:
    return any(kind.__name__ in kinds for kind in type(space).__mro__)


def is_box(space: Any) -> bool:
    return _is(space, "Box")


def is_discrete(space: Any) -> bool:
    return _is(space, "Discrete")


def why_unfit(observation_space: Any, action_space: Any, views: int) -> str | None:
    for name, space in ("observations", observation_space), ("actions", action_space):
        if space is None:
            return f"its environment declares no space for its {name}"
        if not _is(space, *KINDS[name]):
            kinds = " or ".join(KINDS[name])
            return f"its environment has {type(space).__name__} {name}, and a puzzle can have only {kinds} ones"
    if action_space.n < 2 if is_discrete(action_space) else (action_space.low == action_space.high).all():
        return "its environment has only one action"
    if len(np.unique(observations_in(observation_space, views, seed=0), axis=0)) < views:
        return "its environment has too few different observations for the puzzle's states"
    return None


def observations_in(space: Any, count: int, seed: int) -> list[Any]:
    """So many observations of the space, as far apart as they can be.

    The even and the odd ones lie on either side of a plane, so that even a linear policy can tell their actions apart.
    """
    if is_discrete(space):
        drawn = np.random.default_rng(seed).choice(space.n, count, replace=bool(space.n < count))
        return [_first_of(space) + int(each) for each in drawn]
    low, high = _usual_range(space)
    candidates = min(CANDIDATES, max(8 * count, MOST_NUMBERS // low.size))
    # Many of the numbers are clipped, so the points lie near the corners, and yet differ in every dimension.
    rng = np.random.default_rng(seed)
    places = rng.uniform(-2, 2, (candidates, low.size)).clip(-1, 1)
    points = (low + high) / 2 + INSIDE * places * (high - low) / 2
    if space.dtype.kind != "f":
        points = points.round()
    from_centre = points - (low + high) / 2
    heights = from_centre @ rng.normal(size=low.size)
    sides = np.sign(heights) * (np.abs(heights) >= CLEAR_OF_THE_PLANE * heights.std())
    chosen: list[Any] = []
    distances = np.linalg.norm(from_centre, axis=1)
    for view in range(count):
        is_allowed = (sides == (-1) ** view) | (view >= FIRST_PUZZLES_COPIES)
        if not distances[is_allowed].any():  # A small space of whole numbers may have no point left on that side.
            is_allowed[:] = True
        furthest = points[(distances * is_allowed).argmax()]
        to_furthest = np.linalg.norm(points - furthest, axis=1)
        distances = np.minimum(distances, to_furthest) if chosen else to_furthest
        chosen.append(furthest.reshape(space.shape).astype(space.dtype))
    return chosen


def _bounds(space: Any) -> tuple[Any, Any]:
    if is_box(space):
        return space.low, space.high
    first = getattr(space, "start", 0)
    return first, first + (space.nvec - 1 if _is(space, "MultiDiscrete") else 1)


def _usual_range(space: Any) -> tuple[np.ndarray, np.ndarray]:
    """A number that can have either sign is usually within ±1, whatever its bounds. Any other fills its range."""
    low, high = (np.broadcast_to(bound, space.shape).astype(float).ravel() for bound in _bounds(space))
    is_signed = (low < 0) & (high > 0)
    low, high = np.where(is_signed, np.maximum(low, -1), low), np.where(is_signed, np.minimum(high, 1), high)
    return _finite(low, high)


def _finite(low: Any, high: Any) -> tuple[Any, Any]:
    """A bound as large as float32's largest number stands for none."""
    has_low, has_high = np.abs(low) < 1e9, np.abs(high) < 1e9
    low = np.where(has_low, low, np.where(has_high, high - 2, -1))
    return low, np.where(has_high, high, low + 2)


def _first_of(space: Any) -> int:
    return int(getattr(space, "start", 0))


def as_array(value: Any) -> np.ndarray:
    """Of a torch tensor too."""
    return np.asarray(value.detach().cpu() if hasattr(value, "detach") else value)


class Actions:
    """Reads any action of a space as the probability of one of two options."""

    def __init__(self, space: Any) -> None:
        self._space, self.is_continuous = space, is_box(space)
        if self.is_continuous:
            self._index = int((space.low < space.high).argmax())
            low, high = float(space.low.flat[self._index]), float(space.high.flat[self._index])
            self._low, self._high = map(float, _finite(low, high))
        else:
            self._first, self._count = _first_of(space), int(space.n)

    def chance_of_first(self, action: Any, copy: int) -> float:
        numbers = as_array(action)
        place = self._place_in_box(numbers) if self.is_continuous else self._place_of_discrete(numbers)
        return 1 - place if copy % 2 else place

    def is_spare(self, chance_of_first: float) -> bool:
        """Whether this is the last of an odd number of actions. It tosses a coin, so that random play has no lean."""
        return not self.is_continuous and chance_of_first == 0.5

    def _place_of_discrete(self, action: np.ndarray) -> float:
        """Even actions go one way and odd ones the other."""
        index = action.item() - self._first if action.size == 1 else None
        if index is None or index not in range(self._count):
            raise ValueError(f"{action} is not an action of {self._space}")
        return 0.5 if self._count % 2 and index == self._count - 1 else float(index % 2)

    def _place_in_box(self, action: np.ndarray) -> float:
        """The place between its bounds of the first number that can vary. So an actor has a slope to climb."""
        place = (float(action.flat[self._index]) - self._low) / (self._high - self._low)
        return 0.5 if math.isnan(place) else min(max(place, 0.0), 1.0)
