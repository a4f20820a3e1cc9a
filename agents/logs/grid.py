"""The board of a logged game, and the way from its own points to cells.

A point may lie off the board, so here a cell is `row * SPAN + col`, which leaves room on every side.
"""

from collections.abc import Callable, Iterable, Mapping, Set
from operator import attrgetter, itemgetter
from typing import Any

import numpy as np

from snake_agents.games.snake.planner.planner import MAX_CELLS
from snake_env.core import brief, items, one_of, real, whole
from snake_env.snake import DOWN, LEFT, RIGHT, UP

SPAN, FARTHEST = 2**15, 2**13
STEPS = {UP: -SPAN, RIGHT: 1, DOWN: SPAN, LEFT: -1}
ROUNDING = 1e-3
"""How far from a whole number of cells a point may lie."""
A_POINT = 'a pair of numbers, a dict of "x" and "y", or an object with .x and .y'


def place_of(cell: int) -> tuple[int, int]:
    """Its (row, col)."""
    row, col = divmod(cell + SPAN // 2, SPAN)
    return row, col - SPAN // 2


class Grid(dict[tuple, int]):
    """Gives the cell of each pair of the game's own coordinates, and remembers those on the board."""

    def __init__(self, width: int, height: int, size: float, origin: Any, order: str) -> None:
        self.width, self.height = whole("width", width, 2), whole("height", height, 2)
        self.size, self.order = real("cell", size, ROUNDING), one_of("order", order, ("xy", "row-col"))
        self.origin = [real("each number of origin", each) for each in items("origin", _pair_of(origin), 2)]
        if self.width * self.height > MAX_CELLS:
            in_cells = f"width={width / self.size:g} and height={height / self.size:g}"
            cure = f"give {in_cells}" if self.size > 1 else "divide it by a cell's size, and give that as cell="
            raise ValueError(
                f"{width} × {height} is past the limit of {MAX_CELLS:,} cells. Both count cells, not pixels: "
                f"if that is the window's size, {cure}"
            )
        cells = (row * SPAN + col for row in range(self.height) for col in range(self.width))
        self.numbers = {cell: number for number, cell in enumerate(cells)}
        """The number that our own game has for each cell of the board."""
        sides = {UP: self.height, RIGHT: self.width, DOWN: self.height, LEFT: self.width}
        self._crossings = {way: step * (1 - sides[way]) for way, step in STEPS.items()}
        self._ways = {step: way for way, step in STEPS.items()}

    def __missing__(self, pair: tuple) -> int:
        first, second = (real("a coordinate", each) for each in items("a point", pair, 2))
        steps = [(first - self.origin[0]) / self.size, (second - self.origin[1]) / self.size]
        if any(abs(each - round(each)) > ROUNDING for each in steps):
            raise ValueError(
                f"the point {first:g}, {second:g} is not a whole number of cells of size {self.size:g} from the "
                f"origin {self.origin[0]:g}, {self.origin[1]:g}. Give as cell= the distance that the head moves in "
                f"a step, and as origin= the smallest x and y that it can have, "
                f"such as ({first % self.size:g}, {second % self.size:g})"
            )
        if max(map(abs, steps)) > FARTHEST:
            raise ValueError(f"the point {first:g}, {second:g} is far off the board; check cell= and origin=")
        row, col = map(round, steps if self.order == "row-col" else reversed(steps))
        cell = row * SPAN + col
        if cell in self.numbers:
            self[pair] = cell
        return cell

    def cells_of(self, body: Iterable[Any]) -> list[int]:
        if isinstance(body, Set | Mapping | str) or not isinstance(body, Iterable):
            raise TypeError(f"the body must be its points in order, as in a list or a deque, not {brief(body)}")
        points = body.tolist() if isinstance(body, np.ndarray) else list(body)
        try:  # A game's points are mostly of one type, so the first shows how to read them all.
            pairs = map(np.ndarray.tolist, points) if isinstance(points[0], np.ndarray) else points
            return list(map(self.__getitem__, map(_reader_of(points[0]), pairs)))
        except (TypeError, AttributeError, LookupError):
            return [self.cell_of(point) for point in points]

    def cell_of(self, point: Any) -> int:
        try:
            return self[_pair_of(point)]
        except TypeError:
            raise TypeError(f"a point must be {A_POINT}, not {brief(point)}") from None

    def way(self, cell: int, target: int) -> int | None:
        """The direction of a move of one cell, which may cross an edge. None for any other."""
        way = self._ways.get(target - cell)
        if way is None and cell in self.numbers:
            return next((each for each in STEPS if self.beside(cell, each, wrap=True) == target), None)
        return way

    def beside(self, cell: int, way: int, wrap: bool) -> int:
        target = cell + STEPS[way]
        return cell + self._crossings[way] if wrap and target not in self.numbers else target

    def point_of(self, cell: int) -> list[float]:
        """In the game's own coordinates."""
        steps = place_of(cell) if self.order == "row-col" else place_of(cell)[::-1]
        point = [origin + self.size * each for origin, each in zip(self.origin, steps, strict=True)]
        return [int(each) if each.is_integer() else each for each in point]

    def named(self, cell: int) -> str:
        first, second = self.point_of(cell)
        return f"({first:g}, {second:g})"


def distance(cell: int, other: int) -> int:
    return sum(map(abs, place_of(other - cell)))


def _reader_of(point: Any) -> Callable[[Any], tuple]:
    if hasattr(point, "x"):
        return attrgetter("x", "y")
    return itemgetter("x", "y") if isinstance(point, Mapping) else tuple


def _pair_of(point: Any) -> tuple:
    try:
        return _reader_of(point)(point)
    except (TypeError, AttributeError, KeyError):
        raise TypeError(f"a point must be {A_POINT}, not {brief(point)}") from None
