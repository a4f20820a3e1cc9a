"""Random Hamiltonian cycles: closed paths that visit every open cell once.

Where a cycle passes itself in the opposite direction, two cells can *swap* the cells that they lead to.
That cuts it into two loops, and a second swap between those loops joins them into another cycle.
"""

from typing import NamedTuple

import numpy as np

from snake_env.core.compile import int64, kernel
from snake_env.core.stream import draw
from snake_env.snake.cycle import NO_SPARE, cycle_among
from snake_env.snake.rules import neighbour_table, street_exits

TRIES_A_CELL = 4
NOWHERE = -1


class Loops(NamedTuple):
    exits: np.ndarray  # int64 (cells, 4): where each cell may lead after a swap, or NOWHERE
    following: np.ndarray  # int64 (cells,): the cell after each, or NOWHERE for the spare and for walls
    preceding: np.ndarray
    cut_off: np.ndarray  # int64 (cells,): the last try in which the cell was in the loop that was cut off


class RandomCycles:
    """`walls` is bool (height, width). Where no cycle is known, `length` is 0."""

    def __init__(self, walls: np.ndarray, wrap: bool, on_streets: bool) -> None:
        height, width = walls.shape
        self._exits = neighbour_table(width, height, wrap).astype(np.int64)
        self._exits[np.append(walls, True)[self._exits]] = NOWHERE
        if on_streets:
            self._exits[~street_exits(width, height)] = NOWHERE

        grid = np.arange(width * height).reshape(height, width)
        self._order, spare, twin = cycle_among(walls, wrap)
        if spare != NO_SPARE:  # The moves into and out of the twin stay, so that the spare can take its place.
            self._exits[np.isin(self._exits, (spare, twin))] = NOWHERE
            self._exits[[spare, twin]] = NOWHERE
        self.length = len(self._order)
        may_mirror = not (on_streets or walls.any())
        self._mirrors = [grid, grid[::-1], grid[:, ::-1], grid[::-1, ::-1]] if may_mirror else [grid]

    def _no_loops(self) -> Loops:
        return Loops(self._exits, *np.full((3, len(self._exits)), NOWHERE, np.int64))

    def draw(self, games: np.ndarray, i: int) -> np.ndarray:
        """The cells in order, from a random one. The chance comes from the stream of game i."""
        order = self._order.astype(np.int64)
        _shuffle(self._no_loops(), order, games, i)
        return self._mirrors[below(games, i, len(self._mirrors))].ravel()[order]


@kernel
def below(games: np.ndarray, i: int, n: int) -> int:
    return int64(draw(games[i], n))


@kernel
def _shuffle(loops: Loops, order: np.ndarray, games: np.ndarray, i: int) -> None:
    for k in range(len(order)):
        _link(loops, order[k - 1], order[k])
    for attempt in range(TRIES_A_CELL * len(order)):
        cell = order[below(games, i, len(order))]
        other = _partner(loops, cell, below(games, i, 4))
        if other != NOWHERE:
            _swap(loops, cell, other)
            _rejoin(loops, cell, attempt, games, i)
    _read_off(loops, order[below(games, i, len(order))], order)


@kernel
def _read_off(loops: Loops, cell: int, order: np.ndarray) -> None:
    for k in range(len(order)):
        order[k] = cell
        cell = loops.following[cell]


@kernel
def _link(loops: Loops, cell: int, target: int) -> None:
    loops.following[cell], loops.preceding[target] = target, cell


@kernel
def _swap(loops: Loops, cell: int, other: int) -> None:
    vacated = loops.following[cell]
    _link(loops, cell, loops.following[other])
    _link(loops, other, vacated)


@kernel
def _partner(loops: Loops, cell: int, direction: int) -> int:
    """The cell to swap with, so that `cell` leads in this direction. NOWHERE if no swap does that."""
    target, vacated = loops.exits[cell, direction], loops.following[cell]
    if target in (NOWHERE, cell, vacated):
        return NOWHERE
    other = loops.preceding[target]
    for way in range(4):
        if loops.exits[other, way] == vacated and other != vacated:
            return other
    return NOWHERE


@kernel
def _rejoin(loops: Loops, start: int, attempt: int, games: np.ndarray, i: int) -> None:
    """Join the loop of `start` to the other by a random swap. There is always one: the swap that cut them apart."""
    cell, size = start, 0
    while loops.cut_off[cell] != attempt:
        loops.cut_off[cell] = attempt
        cell, size = loops.following[cell], size + 1
    for _ in range(below(games, i, size)):
        cell = loops.following[cell]
    while True:
        for direction in range(4):
            other = _partner(loops, cell, direction)
            if other != NOWHERE and loops.cut_off[other] != attempt:
                _swap(loops, cell, other)
                return
        cell = loops.following[cell]
