"""The trail: the time at which the head last entered each cell, from which the window reads the body's ages.

A game's clock ticks whenever its head enters a cell, and runs on from one episode to the next. So the
body is the cells with the latest times, and nothing is rubbed out when the tail leaves or the game ends.

A *sheet* is the board's times, row after row, inside a margin as wide as the window reaches. The margin
is wall, or repeats the board where edges join. Walls inside the board are marked as the margin is.
One sheet is upright, and the other is turned so that right points up. Whichever way the window is turned,
it is a square of one of them, read forwards or backwards.

The trail follows from the grid: after setting a position by any other means than a move, call `retrace`.
"""

from typing import Any

import numpy as np

from snake_env.core.compile import int64, routine, rule, uint32, uint64
from snake_env.core.loop import SELF, WALL
from snake_env.core.memory import CHUNK, copy_chunk, prefetch
from snake_env.snake import rules
from snake_env.snake.rules import BLOCK, RIGHT, UP, World, row_and_col, towards_head

NEVER, WALLED = 0, -1  # In place of a time.
SHEETS = UP, RIGHT
SMALL_BOARD = 2**13
"""Up to this many cells a time is an int16, so that more games fit in the processor's cache."""


def _layout(setup: Any) -> tuple[int, np.dtype]:
    """The size of a sheet, with a spare chunk at each end for `copy_square` to overrun, and the type of a time."""
    rows, cols = sheet_sides(setup)
    return int(rows * cols) + 2 * CHUNK, np.dtype(np.int16 if setup.cells <= SMALL_BOARD else np.int32)


def bytes_a_game(setup: Any) -> int:
    size, dtype = _layout(setup)
    return len(SHEETS) * size * dtype.itemsize


def blank(setup: Any, count: int, walls: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The trail and the clocks of games that have not begun."""
    size, dtype = _layout(setup)
    board, reach = np.where(walls, dtype.type(WALLED), dtype.type(NEVER)), setup.window // 2
    upright = np.pad(board, reach, "wrap") if setup.wrap else np.pad(board, reach, constant_values=WALLED)
    trail = np.zeros((count, len(SHEETS), size), dtype)
    for sheet in SHEETS:
        trail[:, sheet, CHUNK:-CHUNK] = np.rot90(upright, sheet).ravel()
    return trail, np.zeros(count, np.int32)


def absent() -> tuple[np.ndarray, np.ndarray]:
    """The trail and the clocks of a world that keeps none."""
    return np.zeros((0, 0, 0), np.int16), np.zeros(0, np.int32)


@rule
def latest(world: World) -> int:
    """The time at which a clock is put back. Add the longest snake, and it still fits an int16, or a float32."""
    return 2**14 if world.setup.cells <= SMALL_BOARD else 2**23


@rule
def sheet_sides(setup: Any) -> tuple[int, int]:
    """The rows and columns of the upright sheet."""
    return setup.height + setup.window - 1, setup.width + setup.window - 1


@rule
def places(world: World, row: int, col: int) -> tuple[int, int]:
    """Where (row, col) of the upright sheet is stored, and where the turned sheet has the same spot."""
    rows, cols = sheet_sides(world.setup)
    return CHUNK + row * cols + col, CHUNK + (cols - 1 - col) * rows + row


@rule
def _stamp(world: World, i: int, row: int, col: int) -> None:
    upright, turned = places(world, row, col)
    time = world.clocks[i]
    world.trail[i, UP, uint32(upright)] = time
    world.trail[i, RIGHT, uint32(turned)] = time


@rule
def _enter(world: World, i: int, cell: int) -> None:
    setup, reach = world.setup, world.setup.window // 2
    row, col = row_and_col(world, cell)
    world.clocks[i] += 1
    if not setup.wrap:
        _stamp(world, i, row + reach, col + reach)
        return
    rows, cols = sheet_sides(setup)
    for repeated_row in range((row + reach) % setup.height, rows, setup.height):
        for repeated_col in range((col + reach) % setup.width, cols, setup.width):
            _stamp(world, i, repeated_row, repeated_col)


@routine
def retrace(world: World, i: int) -> None:
    """Enter the whole body afresh, from the tail to the head."""
    if world.clocks[i] >= latest(world):
        world.clocks[i] = NEVER
        for sheet in world.trail[i]:
            for place in range(len(sheet)):
                sheet[place] = min(sheet[place], NEVER)  # Walls stay.
    cell = world.games[i].tail
    for _ in range(rules.length_of(world, i)):
        _enter(world, i, cell)
        cell = towards_head(world, i, cell)


@rule
def _stamp_block(sheet: np.ndarray, corner: int, stride: int, mark: int) -> None:
    for left in uint64(corner), uint64(corner + stride):
        sheet[left] = sheet[left + uint64(1)] = mark


@routine
def stamp_blocks(world: World, i: int) -> None:
    """Forget all times, and copy the walls from the grid. They are whole 2 × 2 blocks, and no edges join."""
    width, height, reach = world.setup.width, world.setup.height, world.setup.window // 2
    rows, cols = sheet_sides(world.setup)
    grid, upright_sheet, turned_sheet = world.grid[i], world.trail[i, UP], world.trail[i, RIGHT]
    for row in range(0, height, 2):
        upright, _ = places(world, row + reach, reach)
        _, turned = places(world, row + reach, reach + 1)  # Turning brings the top right cell to the top left.
        for col in range(0, width, 2):
            mark = WALLED if grid[uint64(row * width + col)] == BLOCK else NEVER
            _stamp_block(upright_sheet, upright + col, cols, mark)
            _stamp_block(turned_sheet, turned - col * rows, rows, mark)


@rule
def keep_up(world: World, i: int) -> None:
    """The head has entered a cell."""
    if world.clocks[i] < latest(world):
        _enter(world, i, world.games[i].head)
    else:
        retrace(world, i)


@rule
def begin(world: World, i: int) -> None:
    rules.begin(world, i)
    if world.setup.start_length == 1:
        keep_up(world, i)
    else:
        retrace(world, i)


@rule
def play(world: World, i: int, action: int) -> float:
    reward = rules.play(world, i, action)
    ending = world.games[i].ending
    if ending != WALL and ending != SELF:
        keep_up(world, i)
    return reward


@rule
def _square(world: World, i: int, side: int, ahead: int) -> tuple[np.ndarray, int, int]:
    """The sheet that holds the window, the place of the head in it, and the length of its rows."""
    reach, is_turned = side // 2, int64(ahead) & 1
    row, col = row_and_col(world, world.games[i].head)
    upright, turned = places(world, row + reach, col + reach)
    rows, cols = sheet_sides(world.setup)
    centre, stride = (turned, rows) if is_turned else (upright, cols)
    return world.trail[i, RIGHT if is_turned else UP], centre, stride


@rule
def expect_square(world: World, i: int, side: int, ahead: int) -> None:
    """Have the processor fetch what `copy_square` will read. Many games' trails do not fit in its nearer caches."""
    sheet, centre, stride = _square(world, i, side, ahead)
    for line in range(side):
        prefetch(sheet, centre + (line - side // 2) * stride)


@rule
def copy_square(world: World, i: int, side: int, ahead: int, target: np.ndarray) -> None:
    """Copy the times around the head to the start of `target`. Less than a chunk after them is spoilt."""
    sheet, centre, stride = _square(world, i, side, ahead)
    step = -1 if ahead & 2 else 1
    start = centre - step * (side // 2) * (stride + 1)
    for line in range(side):
        for first in range(0, side, CHUNK):
            copy_chunk(sheet, start + step * first, step, target, line * side + first)
        start += step * stride
