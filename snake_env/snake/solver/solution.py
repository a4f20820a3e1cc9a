"""`solve_snake`: which boards the exact solver takes, and where its results are kept."""

import hashlib
import json
from collections.abc import Callable, Sequence
from functools import cache
from importlib import resources

import numpy as np

from snake_env.core.cache import keep, recall
from snake_env.core.checks import flag
from snake_env.snake.bare_batch import Snakes
from snake_env.snake.solver.bodies import BITBOARD_CELLS, trie_of
from snake_env.snake.solver.floor import Floor
from snake_env.snake.solver.geometry import geometry_of
from snake_env.snake.solver.in_time import costs_in_time
from snake_env.snake.solver.induction import solve
from snake_env.snake.solver.policy import PolicyTable, action_costs
from snake_env.snake.walls import Walls, site_of

VERSION = 1
MAX_CELLS, MAX_WRAPPED_CELLS, MAX_LARGE_CELLS = 30, 25, 36
MAX_WRAPPED_CELLS_AMONG_WALLS = 22  # Walls spoil most of the symmetries that make a wrapped board quick.
MAX_STRIP_CELLS = BITBOARD_CELLS
"""These limits count open cells."""
DIGEST_DIGITS = 24
Progress = Callable[[int, int], None]


class SnakeSolution:
    """The exact optimum of one board, under uniform food, among policies that always win."""

    def __init__(self, floor: Floor, expected_moves: float, table: PolicyTable | None) -> None:
        self.floor, self._found = floor, table
        self.expected_moves = expected_moves
        """From the start; inf where no policy always wins."""

    def __repr__(self) -> str:
        return f"<SnakeSolution {_name(self.floor)}: {self.expected_moves:.6f} expected moves>"

    @property
    def has_policy(self) -> bool:
        """Whether `action_values` can be answered. 6 × 6 ships its value, but not its table."""
        if self._found is None and (kept := _recalled(self.floor)):
            self._found = kept._found
        return self._found is not None

    def action_values(self, body: Sequence[Sequence[int]], food: Sequence[int]) -> np.ndarray:
        """Expected moves to a win after up, right, down and left, that move included.

        `body` is (row, col) cells, head first. A move after which no win is sure has inf.
        """
        cells = self.floor.checked_numbers("body", body)
        (food_cell,) = self.floor.checked_numbers("food", [food])
        if not cells or len({*cells, food_cell}) <= len(cells):
            raise ValueError(f"the body and the food must lie on different cells, not {body} and {food}")
        if not (self.floor.neighbours[cells[:-1]] == np.array(cells)[1:, None]).any(axis=1).all():
            raise ValueError(f"each cell of the body must touch the next, unlike in {body}")
        return self.costs_by_number(np.array([cells], np.int32), np.array([len(cells)]), np.array([food_cell]))[0]

    def check_has_policy(self) -> None:
        """Raise ValueError, with the way to build it, if there is no policy table."""
        width, height = self.floor.width, self.floor.height
        if not self.has_policy:
            raise ValueError(
                f"the policy table of {width}x{height} is not shipped; use planner, "
                f"or build it with: snake-env solve snake --size {width}x{height} --large"
            )

    def costs_of(self, snakes: Snakes) -> np.ndarray:
        """`action_values` for many positions, which are not checked."""
        return self.routes_of(snakes)[0]

    def costs_within(self, snakes: Snakes, moves_left: np.ndarray) -> np.ndarray:
        """`costs_of`, for snakes that must eat within so many moves."""
        return costs_in_time(self.floor, self.routes_of, snakes, moves_left)

    def routes_of(self, snakes: Snakes) -> tuple[np.ndarray, np.ndarray]:
        """`costs_of`, and beside each finite cost the moves that its route takes to the meal."""
        return self._routes(self.floor.numbers(snakes.bodies), snakes.lengths, self.floor.numbers(snakes.foods))

    def costs_by_number(self, bodies: np.ndarray, lengths: np.ndarray, foods: np.ndarray) -> np.ndarray:
        """`costs_of`, with the floor's numbers in place of cells."""
        return self._routes(bodies, lengths, foods)[0]

    def _routes(self, bodies: np.ndarray, lengths: np.ndarray, foods: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        self.check_has_policy()
        assert self._found is not None
        costs, routes = np.empty((len(foods), 4)), np.empty((len(foods), 4), np.int64)
        action_costs(self._found, bodies, lengths, foods, np.zeros(self.floor.size + 1, np.uint8), costs, routes)
        return costs, routes


def solve_snake(
    width: int | None = None,
    height: int | None = None,
    wrap: bool = False,
    *,
    walls: Walls | None = None,
    start: Sequence[int] | None = None,
    start_length: int = 1,
    tail: str = "safe",
    large: bool = False,
    progress: Progress | None = None,
) -> SnakeSolution:
    """Solve a board exactly, or read the result from the cache.

    The arguments up to `tail` are as on Snake, so a map sets its own size. The board may have
    up to 30 open cells, or 25 if wrapped, or 22 if wrapped with walls. `large=True` raises the first
    to 36 and the last to 25, which takes minutes and gigabytes. `progress(done, total)` is called along the way.

    The result has `expected_moves`, the optimum from the start, and `action_values(body, food)`.
    """
    floor = Floor.at(site_of(walls, width, height, flag("wrap", wrap), start, start_length, tail))
    return solve_floor(floor, flag("large", large), progress)


def solve_floor(floor: Floor, large: bool = False, progress: Progress | None = None) -> SnakeSolution:
    width, height = floor.width, floor.height
    if not large and floor in _shipped():
        return SnakeSolution(floor, _shipped()[floor], None)
    if not _fits(floor, large):
        board = f"{width}x{height} with {floor.size:,} open cells" if floor.walls else f"{width}x{height}"
        raise ValueError(
            f"{board} is too large to solve exactly: the limits are {MAX_CELLS} open cells "
            f"({MAX_LARGE_CELLS} with --large), or {MAX_WRAPPED_CELLS} if wrapped "
            f"({MAX_WRAPPED_CELLS_AMONG_WALLS} with walls, unless --large); "
            "use the planner instead"
        )
    if kept := _recalled(floor):
        return kept
    expected, table = solve(geometry_of(floor), floor.start_body, progress or (lambda done, total: None))
    arrays = {"children": table.trie.children, "values": table.values, "policy": table.policy}
    keep(_name(floor), {"expected": np.array(expected), **arrays})
    return SnakeSolution(floor, expected, table)


def solve_on_streets(floor: Floor) -> SnakeSolution | None:
    """The optimum of a snake that has only the two moves of `actions="streets"`, or None if too large."""
    if not _fits(floor, large=False):
        return None
    expected, table = solve(geometry_of(floor, streets=True), floor.start_body, lambda done, total: None)
    return SnakeSolution(floor, expected, table)


def is_solved(floor: Floor) -> bool:
    """Whether `solve_floor` answers without `large`."""
    return floor in _shipped() or _fits(floor, large=False)


def _fits(floor: Floor, large: bool) -> bool:
    if min(floor.width, floor.height) == 1:
        return floor.size <= MAX_STRIP_CELLS
    if floor.wrap:
        return floor.size <= (MAX_WRAPPED_CELLS_AMONG_WALLS if floor.walls and not large else MAX_WRAPPED_CELLS)
    return floor.size <= (MAX_LARGE_CELLS if large else MAX_CELLS)


def _name(floor: Floor) -> str:
    """The name of its table in the cache."""
    parts = ["snake", f"{floor.width}x{floor.height}"]
    if floor.wrap:
        parts.append("wrapped")
    if floor.walls:
        digest = hashlib.sha256("".join(floor.walls).encode()).hexdigest()
        parts += ["walls", digest[:DIGEST_DIGITS]]
    if floor.has_fatal_tail:
        parts.append("fatal-tail")
    if floor.start_length > 1:
        parts += ["length", str(floor.start_length), "head", str(floor.start)]
    elif floor.start and (kind := geometry_of(floor).roots[floor.start]):  # Starts that mirror each other are alike.
        parts += ["start", str(kind)]
    return "-".join([*parts, f"v{VERSION}"])


def _recalled(floor: Floor) -> SnakeSolution | None:
    kept = recall(_name(floor), ("expected", "children", "values", "policy"))
    if kept is None:
        return None
    geometry = geometry_of(floor)
    table = PolicyTable(geometry, trie_of(geometry, kept["children"]), kept["values"], kept["policy"])
    return SnakeSolution(floor, float(kept["expected"]), table)


@cache
def _shipped() -> dict[Floor, float]:
    found = json.loads(resources.files(__package__).joinpath("optimum-6x6.json").read_bytes())
    width, height = found["width"], found["height"]
    corners = 0, width - 1, width * (height - 1), width * height - 1
    return {Floor(width, height, found["wrap"], start=corner): found["expected_moves"] for corner in corners}
