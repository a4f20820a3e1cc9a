"""The planner's arrays and weights. docs/scoring.md states its invariant."""

import json
from functools import cache
from importlib import resources

import numpy as np

from snake_agents.snake.cycle import NO_SPARE, cycle_of
from snake_agents.snake.planner.cover import Ground
from snake_agents.snake.planner.outlook import FEATURES, Net
from snake_agents.snake.planner.play import MIND, Asked, Memory, choose
from snake_agents.snake.planner.search import DETOURS, NODE, STEP, Beam
from snake_env.snake import DOWN, LEFT, RIGHT, UP, SnakeBatch, Snakes, neighbour_table, street_exits

VERSION = 1
MAX_CELLS = 1024
SURE, UNPROVED = 0.0, 0.5
CELLS_AT_ONCE = 10_000
"""Games × cells in one call of the kernel. Python hears Ctrl-C only between two calls."""


@cache
def weights() -> tuple[np.ndarray, np.ndarray]:
    found = json.loads(resources.files(__package__).joinpath("outlook.json").read_bytes())
    return np.array(found["first"], np.float32), np.array(found["second"], np.float32)


def beam_width(cells: int) -> int:
    """The planner's effort: routes kept of each length. On 10 × 10, twice as many play no better."""
    return max(2, min(1800 // cells, 12))


def ground_of(width: int, height: int, wrap: bool, streets: bool, gaps: bool) -> Ground:
    cells = width * height
    # Wrapping a side of 1 or 2 joins nothing new, and would give two cells two edges.
    neighbours = neighbour_table(width, height, False).astype(np.int32)
    rows, cols = np.divmod(np.arange(cells), width)
    apart = np.zeros((cells, cells), np.int16)
    for side, ways, along in (height, [UP, DOWN], rows), (width, [LEFT, RIGHT], cols):
        gap = abs(along[:, None] - along)
        if wrap and side > 2:
            neighbours[:, ways] = neighbour_table(width, height, True)[:, ways]
            gap = np.minimum(gap, side - gap)
        apart += gap.astype(np.int16)
    on_street = street_exits(width, height)
    exits = np.packbits((neighbours < cells) & (on_street | (not streets)), axis=1, bitorder="little").ravel()
    # With an odd side the blocks do not fit, and the streets mean nothing.
    street_ways = np.where(on_street | bool(width % 2 or height % 2), neighbours, cells)
    neighbours, street_ways = (np.vstack([each, [cells] * 4]).astype(np.int32) for each in (neighbours, street_ways))
    marks, queue, body = np.zeros((3, 2 * cells + 2), np.int32)
    scratch = marks, queue, body, np.zeros(cells + 1, np.uint8)
    return Ground(width, cells, streets, gaps, neighbours, exits, street_ways, apart, *scratch)


class Planner:
    """Moves for the games of one batch. It remembers a plan for each, and drops it if the game strays."""

    def __init__(self, batch: SnakeBatch, count: int, width: int | None = None) -> None:
        if batch.cells > MAX_CELLS:
            raise ValueError(f"the planner takes up to {MAX_CELLS:,} cells, not {batch.width} × {batch.height}")
        cells, mode = batch.cells, batch.kwargs["actions"]
        self.ground = ground_of(batch.width, batch.height, batch.wrap, mode == "streets", batch.kwargs["food"] is None)
        self.net = Net(*weights(), np.zeros(FEATURES, np.float32), np.zeros_like(weights()[1]))
        self._reverse = mode != "relative"
        self._winning_length = min(cells, len(batch.world.listed) + 1 if len(batch.world.listed) else cells)

        room, depths = DETOURS * (width or beam_width(cells)), 2 * cells + 2
        self._beam = Beam(
            np.zeros(2 * room + 2, NODE),
            np.zeros((2 * room + 2, cells + 1), np.int16),
            np.zeros((2 * room + 2, cells + 1), np.uint8),
            np.zeros((depths, room), np.int32),
            np.zeros(4 * room, STEP),
            np.zeros(4 * room, np.int64),
            np.zeros((cells + 1, cells + 1, 4), np.int16),
            np.zeros(depths, np.uint8),
        )
        cycle, links = cycle_of(batch.width, batch.height, batch.wrap), np.zeros(cells + 1, np.uint8)
        for here, there in (cycle.order, np.roll(cycle.order, 1)), (cycle.order, np.roll(cycle.order, -1)):
            links[here] |= np.packbits(self.ground.neighbours[here] == there[:, None], 1, "little").ravel()
        # A cycle that leaves out a cell relies on food that never lies under the snake, as listed food may.
        self._invariant_wins = cycle.spare == NO_SPARE or batch.kwargs["food"] is None
        self._memory = Memory(
            np.zeros(count, MIND),
            np.zeros((count, cells), np.int32),
            np.zeros((count, depths), np.uint8),
            np.zeros((count, cells + 1), np.uint8),
            links,
            cycle.spare,
        )

    def costs(self, slots: np.ndarray, snakes: Snakes) -> np.ndarray:
        """(games, 4): SURE for a move that is proved to win, more for others by preference, and else inf."""
        costs = np.full((len(slots), 4), np.inf)
        at_once = max(1, CELLS_AT_ONCE // self.ground.cells)
        for first in range(0, len(slots), at_once):
            rows = slice(first, first + at_once)
            bodies, lengths, foods, headings = (column[rows] for column in snakes)
            asked = Asked(slots[rows], bodies, lengths, foods, headings, self._winning_length, self._reverse)
            choose(self.ground, self._beam, self.net, self._memory, asked, costs[rows])
        if not self._invariant_wins:
            more_to_come = snakes.lengths + 1 < self._winning_length
            costs[(costs == SURE) & more_to_come[:, None]] = UNPROVED
        return costs
