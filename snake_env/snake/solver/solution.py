"""`solve_snake`: which boards the exact solver takes, and where its results are kept."""

import json
from collections.abc import Callable, Sequence
from functools import cache
from importlib import resources

import numpy as np

from snake_env.core.cache import keep, recall
from snake_env.core.checks import flag, whole
from snake_env.snake.batch import Snakes
from snake_env.snake.game import cells_on_board
from snake_env.snake.rules import neighbour_table
from snake_env.snake.solver.bodies import BITBOARD_CELLS, trie_of
from snake_env.snake.solver.geometry import geometry_of
from snake_env.snake.solver.induction import solve
from snake_env.snake.solver.policy import PolicyTable, action_costs

VERSION = 1
MAX_CELLS, MAX_WRAPPED_CELLS, MAX_LARGE_CELLS = 30, 25, 36
MAX_STRIP_CELLS = BITBOARD_CELLS
Progress = Callable[[int, int], None]


class SnakeSolution:
    """The exact optimum of one board, under uniform food, among policies that always win."""

    def __init__(self, width: int, height: int, wrap: bool, expected_moves: float, table: PolicyTable | None) -> None:
        self._board, self._found = (width, height, wrap), table
        self.expected_moves = expected_moves
        """From the corner start; inf where no policy always wins."""

    def __repr__(self) -> str:
        return f"<SnakeSolution {_name(*self._board)}: {self.expected_moves:.6f} expected moves>"

    @property
    def has_policy(self) -> bool:
        """Whether `action_values` can be answered. 6 × 6 ships its value, but not its table."""
        if self._found is None and (kept := _recalled(*self._board)):
            self._found = kept._found
        return self._found is not None

    def action_values(self, body: Sequence[Sequence[int]], food: Sequence[int]) -> np.ndarray:
        """Expected moves to a win after up, right, down and left, that move included.

        `body` is (row, col) cells, head first. A move after which no win is sure has inf.
        """
        width, height, wrap = self._board
        cells = [row * width + col for row, col in cells_on_board("body", body, width, height)]
        ((row, col),) = cells_on_board("food", [food], width, height)
        if not cells or len({*cells, row * width + col}) <= len(cells):
            raise ValueError(f"the body and the food must lie on different cells, not {body} and {food}")
        if not (neighbour_table(width, height, wrap)[cells[:-1]] == np.array(cells)[1:, None]).any(axis=1).all():
            raise ValueError(f"each cell of the body must touch the next, unlike in {body}")
        heading = np.zeros(1, np.int64)  # With all four moves, it makes no difference.
        one = Snakes(np.array([cells], np.int32), np.array([len(cells)]), np.array([row * width + col]), heading)
        return self.costs_of(one)[0]

    def check_has_policy(self) -> None:
        """Raise ValueError, with the way to build it, if there is no policy table."""
        width, height, _ = self._board
        if not self.has_policy:
            raise ValueError(
                f"the policy table of {width}x{height} is not shipped; use planner, "
                f"or build it with: snake-env solve snake --size {width}x{height} --large"
            )

    def costs_of(self, snakes: Snakes) -> np.ndarray:
        """`action_values` for many positions, which are not checked."""
        self.check_has_policy()
        assert self._found is not None
        width, height, _ = self._board
        costs = np.full((len(snakes.foods), 4), np.inf)
        action_costs(
            self._found, snakes.bodies, snakes.lengths, snakes.foods, np.zeros(width * height + 1, np.uint8), costs
        )
        return costs


def solve_snake(
    width: int, height: int, wrap: bool = False, *, large: bool = False, progress: Progress | None = None
) -> SnakeSolution:
    """Solve a board exactly, or read the result from the cache.

    Takes up to 30 cells with walls and 25 wrapped. `large=True` builds the table of up to 36 cells
    with walls, in minutes and gigabytes. `progress(done, total)` is called along the way.

    The result has `expected_moves`, the optimum from the start, and `action_values(body, food)`.
    """
    board = whole("width", width, 1), whole("height", height, 1), flag("wrap", wrap)
    if not flag("large", large) and board in _shipped():
        return SnakeSolution(*board, _shipped()[board], None)
    if not _fits(*board, large):
        raise ValueError(
            f"{width}x{height} is too large to solve exactly: the limits are {MAX_CELLS} cells with walls "
            f"({MAX_LARGE_CELLS} with --large) and {MAX_WRAPPED_CELLS} wrapped; use the planner instead"
        )
    if kept := _recalled(*board):
        return kept
    expected, table = solve(geometry_of(*board), progress or (lambda done, total: None))
    arrays = {"children": table.trie.children, "values": table.values, "policy": table.policy}
    keep(_name(*board), {"expected": np.array(expected), **arrays})
    return SnakeSolution(*board, expected, table)


def solve_on_streets(width: int, height: int, wrap: bool) -> SnakeSolution | None:
    """The optimum of a snake that has only the two moves of `actions="streets"`, or None if too large."""
    if not _fits(width, height, wrap, large=False):
        return None
    expected, table = solve(geometry_of(width, height, wrap, streets=True), lambda done, total: None)
    return SnakeSolution(width, height, wrap, expected, table)


def is_solved(width: int, height: int, wrap: bool) -> bool:
    """Whether `solve_snake` answers without `large`."""
    return (width, height, wrap) in _shipped() or _fits(width, height, wrap, large=False)


def _fits(width: int, height: int, wrap: bool, large: bool) -> bool:
    if min(width, height) == 1:
        return width * height <= MAX_STRIP_CELLS
    return width * height <= (MAX_WRAPPED_CELLS if wrap else MAX_LARGE_CELLS if large else MAX_CELLS)


def _name(width: int, height: int, wrap: bool) -> str:
    return f"snake-{width}x{height}{'-wrapped' if wrap else ''}-v{VERSION}"


def _recalled(width: int, height: int, wrap: bool) -> SnakeSolution | None:
    kept = recall(_name(width, height, wrap), ("expected", "children", "values", "policy"))
    if kept is None:
        return None
    geometry = geometry_of(width, height, wrap)
    table = PolicyTable(geometry, trie_of(geometry, kept["children"]), kept["values"], kept["policy"])
    return SnakeSolution(width, height, wrap, float(kept["expected"]), table)


@cache
def _shipped() -> dict[tuple[int, int, bool], float]:
    found = json.loads(resources.files(__package__).joinpath("optimum-6x6.json").read_bytes())
    return {(found["width"], found["height"], found["wrap"]): found["expected_moves"]}
