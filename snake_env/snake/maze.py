"""The compiled rules of the mazes: Snake's own, after new walls have been built.

A maze is made of *blocks* of 2 × 2 cells. Random blocks are walled one at a time, each only if the open blocks
stay connected. The eight blocks round it are mostly enough to show that, and a search settles the hard cases.

The random numbers come from the *level* alone. A game keeps its level in the bytes that end its row of the grid.
"""

from typing import Any

import numpy as np

from snake_env.core.compile import int64, routine, rule, uint64
from snake_env.core.memory import scratch_words
from snake_env.core.stream import STRIDE, draw, mixed
from snake_env.snake import rules, trail
from snake_env.snake.rules import BLOCK, EMPTY, World

MAX_SIDE = 64
MAX_WALL_SHARE = 0.5
LEVEL_BYTES = 8

MOST_ROWS = MAX_SIDE // 2 + 2
MOST_BLOCKS = (MAX_SIDE // 2) ** 2
QUICK_TRIES = 6
"""After so many misses in a row, a block that fails the quick test is given a search."""


def _has_way_round(square: int) -> bool:
    """Whether the middle block is open, and the open blocks beside it can reach each other by going round it.

    `square` has a bit for each open block of a 3 × 3 square, row after row.
    """
    middle, ring = 4, (1, 2, 5, 8, 7, 6, 3, 0)  # Clockwise from the top, so sides and corners take turns.
    is_open = [square >> bit & 1 for bit in ring]
    open_sides = sum(is_open[::2])
    ways_round = sum(is_open[k - 2] & is_open[k - 1] & is_open[k] for k in range(0, len(ring), 2))
    return bool(square >> middle & 1) and open_sides - ways_round <= 1


HAS_WAY_ROUND = np.array([_has_way_round(square) for square in range(2**9)], np.uint8)


@rule
def open_all(open_rows: Any, rows: int, cols: int) -> None:
    """`open_rows` has a word for each row of blocks and a bit for each block, inside a border of closed ones."""
    for row in range(rows + 2):
        open_rows[row] = ((1 << cols) - 1) << 1 if 1 <= row <= rows else 0


@rule
def square_around(open_rows: Any, row: int, col: int) -> int:
    above, beside, below = open_rows[row] >> col, open_rows[row + 1] >> col, open_rows[row + 2] >> col
    return above & 7 | (beside & 7) << 3 | (below & 7) << 6


@routine
def is_spare(open_rows: Any, rows: int, row: int, col: int) -> bool:
    """Whether this block is open, and all the other open ones can be reached from the start without it."""
    block, reached = 1 << (col + 1), scratch_words(MOST_ROWS)
    if not open_rows[row + 1] & block:
        return False
    open_rows[row + 1] ^= block
    for k in range(rows + 2):
        reached[k] = 0
    reached[1] = 1 << 1  # The start, inside the border.
    has_spread = has_all = True
    while has_spread:
        has_spread, has_all = False, True
        for k in range(1, rows + 1):
            before = reached[k]
            reached[k] = (before | before << 1 | before >> 1 | reached[k - 1] | reached[k + 1]) & open_rows[k]
            has_spread |= reached[k] != before
            has_all &= reached[k] == open_rows[k]
    open_rows[row + 1] ^= block
    return has_all


@rule
def random_block(word: Any, rows: int, cols: int) -> tuple[int, int]:
    """The row and the column, from 16 of the word's high bits each."""
    first, second = int64(word >> uint64(48)), int64(word >> uint64(32)) & 0xFFFF
    return first * rows >> 16, second * cols >> 16


@rule
def choose_walls(setup: Any, level: int, corners: Any) -> int:
    """List the top left cell of each walled block, and return how many there are.

    The processor cannot guess whether a block will be taken, so the loop counts with that in place of a branch.
    """
    rows, cols, wanted = setup.height >> 1, setup.width >> 1, (setup.cells - setup.open_cells) >> 2
    open_rows = scratch_words(MOST_ROWS)
    open_all(open_rows, rows, cols)
    stream, walled, misses = mixed(uint64(level)), 0, 0
    while walled < wanted:  # It ends, since connected blocks always have two that are spare.
        stream += uint64(STRIDE)
        row, col = random_block(mixed(stream), rows, cols)
        is_taken = int64(HAS_WAY_ROUND[uint64(square_around(open_rows, row, col))])
        if misses >= QUICK_TRIES and not is_taken:
            is_taken = int64(is_spare(open_rows, rows, row, col))
        is_taken &= row + col > 0  # The snake starts in the first block.
        open_rows[row + 1] ^= is_taken << (col + 1)
        corners[walled] = 2 * (row * setup.width + col)
        walled += is_taken
        misses = (misses + 1) * (1 - is_taken)
    return walled


@routine
def build_walls(setup: Any, level: int, grid: np.ndarray) -> None:
    """Make one game's grid the empty maze of this level."""
    corners, width, cells = scratch_words(MOST_BLOCKS), uint64(setup.width), setup.cells
    for cell in range(cells):
        grid[uint64(cell)] = EMPTY
    for k in range(choose_walls(setup, level, corners)):
        corner = uint64(corners[k])
        for left in corner, corner + width:
            grid[left] = grid[left + uint64(1)] = BLOCK
    for byte in range(LEVEL_BYTES):
        grid[uint64(cells + 1 + byte)] = level >> 8 * byte & 0xFF


@rule
def begin(world: World, i: int) -> None:
    setup, game = world.setup, world.games[i]
    build_walls(setup, setup.first_level + draw(game, setup.level_count), world.grid[i])
    rules.put_at_start(world, i)


@rule
def begin_with_trail(world: World, i: int) -> None:
    begin(world, i)
    trail.stamp_blocks(world, i)
    trail.keep_up(world, i)
