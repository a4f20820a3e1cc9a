"""A board as the planner's tables.

The open cells are numbered in reading order, and one more, `cells`, stands for every wall. So a wall
inside the board is no different from its edge. Without such walls, the numbers are those of the rules.
"""

from typing import NamedTuple

import numpy as np

from snake_agents.games.snake.walls import has_loose_walls, starting_cycle
from snake_env.snake import DOWN, LEFT, NO_SPARE, RIGHT, UP, SnakeBatch, Snakes, neighbour_table, tail_blocks

STRAIGHT_ON, LEFT_TURN = 0, 3
STAY = 4
"""A fifth way out of a cell, which leads to itself. Only the spare cell takes it."""


class Layout(NamedTuple):
    cells: int
    size: int  # the cells on a cycle: all of them, or one fewer where a spare is left out
    width: int
    height: int
    rows: np.ndarray  # int64 (cells,)
    cols: np.ndarray
    neighbours: np.ndarray  # uint16 (cells + 1, 4)
    exits: np.ndarray  # uint16 (cells + 1, 5): `neighbours` and STAY, with a wall for each move that is not allowed
    streets: np.ndarray  # uint16 (cells + 1, 5): `exits`, with a wall for each move against the streets
    rings: np.ndarray  # uint16 (cells + 1,): the next cell in a set of loops that keeps to the streets
    has_streets: bool  # False for a strip, and where two odd sides wrap. Then every move counts as a street
    has_rings: bool  # False also among loose walls, which break the rings
    period: int  # the lengths of two routes between the same cells differ by a multiple of this
    may_reverse: bool  # whether a short snake may turn straight back
    may_branch: bool  # whether the cycle may leave the body and come back to it
    has_fatal_tail: bool
    winning_length: int


class OpenCells(NamedTuple):
    """The open cells of one game's board."""

    layout: Layout
    cycle: np.ndarray  # uint16 (layout.cells + 1,): the one that a game starts with
    numbers: np.ndarray  # int32: the layout's number for each cell of the rules

    def renumbered(self, snakes: Snakes) -> Snakes:
        """The same snakes and foods, with the layout's numbers for their cells."""
        return snakes._replace(bodies=self.numbers[snakes.bodies], foods=self.numbers[snakes.foods].astype(np.int64))


def layout_of(batch: SnakeBatch) -> Layout:
    """The whole rectangle, as if no wall stood in it."""
    width, height, cells = batch.width, batch.height, batch.cells
    neighbours = _neighbours(width, height, batch.wrap)
    spare = starting_cycle(batch).spare
    has_spare = bool(spare != NO_SPARE)
    # A cycle passes as many light cells as dark ones, so every spare has the same colour.
    every_cell = np.arange(cells, dtype=np.int64)
    colours = (every_cell // width + every_cell % width) % 2
    stay = np.where(has_spare & (colours == colours[spare]), every_cell, cells)
    clockwise = _round_the_blocks(width, height)
    on_street = _on_street(clockwise, neighbours)
    has_streets = min(width, height) > 1 and (cells % 2 == 0 or not batch.wrap)
    has_rings = has_streets and not has_loose_walls(batch)
    allowed = on_street if batch.kwargs["actions"] == "streets" else np.ones_like(on_street)
    is_chequered = not batch.wrap or all(side % 2 == 0 or side == 1 for side in (width, height))
    listed, has_fatal_tail = batch.kwargs.get("food"), batch.site.has_fatal_tail
    return Layout(
        cells=cells,
        size=cells - has_spare,
        width=width,
        height=height,
        rows=every_cell // width,
        cols=every_cell % width,
        neighbours=_with_wall(neighbours),
        exits=_with_wall(np.column_stack([np.where(allowed, neighbours, cells), stay])),
        streets=_with_wall(np.column_stack([np.where(on_street | (not has_streets), neighbours, cells), stay])),
        rings=_rings(clockwise, neighbours) if has_rings else fixed_cycle(batch),
        has_streets=has_streets,
        has_rings=has_rings,
        period=2 if is_chequered else 1,
        may_reverse=batch.may_reverse,
        may_branch=not tail_blocks(has_fatal_tail, eats=listed is not None),  # Listed food may lie on the tail.
        has_fatal_tail=has_fatal_tail,
        winning_length=batch.winning_length,
    )


def floor_between(whole: Layout, walls: np.ndarray, batch: SnakeBatch) -> OpenCells:
    """What is left of `whole` by these walls, a bool for each cell."""
    open_cells = np.flatnonzero(~walls)
    count = len(open_cells)
    numbers = np.full(whole.cells + 1, count, np.int32)
    numbers[open_cells] = np.arange(count)

    def renumbered(table: np.ndarray) -> np.ndarray:
        return numbers[table[np.append(open_cells, whole.cells)]].astype(np.uint16)

    layout = whole._replace(
        cells=count,
        size=count - (whole.cells - whole.size),
        rows=whole.rows[open_cells],
        cols=whole.cols[open_cells],
        neighbours=renumbered(whole.neighbours),
        exits=renumbered(whole.exits),
        streets=renumbered(whole.streets),
        rings=renumbered(whole.rings),
    )
    return OpenCells(layout, renumbered(fixed_cycle(batch, walls)), numbers)


def fixed_cycle(batch: SnakeBatch, walls: np.ndarray | None = None) -> np.ndarray:
    """The cell after each cell on the cycle that every game starts with. A board with none gets only STAYs."""
    return starting_cycle(batch, walls).following(batch.cells + 1).astype(np.uint16)


def _neighbours(width: int, height: int, wrap: bool) -> np.ndarray:
    """Wrapping a side of 1 or 2 joins nothing new, so it is left out."""
    neighbours = neighbour_table(width, height, False)
    for side, ways in (height, [UP, DOWN]), (width, [LEFT, RIGHT]):
        if wrap and side > 2:
            neighbours[:, ways] = neighbour_table(width, height, True)[:, ways]
    return neighbours


def _round_the_blocks(width: int, height: int) -> np.ndarray:
    """The clockwise direction at each cell of its 2 × 2 block. An odd side ends in blocks of 3.

    The middle of a 3 × 3 block has STAY.
    """
    top, bottom = (edge[:, None] for edge in _block_edges(height))
    left, right = _block_edges(width)
    sides = [top & ~right, right & ~bottom, bottom & ~left, left & ~top]
    return np.select(sides, [RIGHT, DOWN, LEFT, UP], STAY).ravel()


def _block_edges(side: int) -> tuple[np.ndarray, np.ndarray]:
    """Along one side, where blocks begin and where they end."""
    begins = (np.arange(side) % 2 == 0) & (np.arange(side) < side - 1)
    return begins, np.append(begins[1:], True)


def _on_street(clockwise: np.ndarray, neighbours: np.ndarray) -> np.ndarray:
    """bool (cells, 4): round the block, or left into the next one; and into or out of a block's middle."""
    turn = (np.arange(4) - clockwise[:, None]) % 4
    is_middle = np.append(clockwise == STAY, False)
    return np.isin(turn, (STRAIGHT_ON, LEFT_TURN)) | is_middle[:-1, None] | is_middle[neighbours]


def _rings(clockwise: np.ndarray, neighbours: np.ndarray) -> np.ndarray:
    """A loop round each block."""
    every_cell = np.arange(len(neighbours))
    following = np.column_stack([neighbours, every_cell])[every_cell, clockwise]
    return np.append(following, len(neighbours)).astype(np.uint16)


def _with_wall(table: np.ndarray) -> np.ndarray:
    return np.vstack([table, np.full(table.shape[1], len(table))]).astype(np.uint16)
