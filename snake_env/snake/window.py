"""The window observation: the kinds and the ages of the cells around the head, then a few numbers.

docs/snake.md gives its layout. Each function here writes to `seen`, the observation of game i.
"""

from typing import Any

import numpy as np

from snake_env.core.compile import rule, uint32
from snake_env.snake.rules import (
    BLOCK,
    EMPTY,
    NO_FOOD,
    World,
    food_offset,
    frame,
    has_walls,
    length_of,
    offset_from_head,
    row_and_col,
    towards_head,
)
from snake_env.snake.trail import WALLED, copy_square, expect_square

WINDOW_FILL = -4  # Where the window holds the share of the open cells that the snake fills.
WINDOW_HUNGER = -3
WINDOW_PARITY = -2
WINDOW_TAIL_AGE = -1  # Where it holds 1 over the length, which is the age of the tail.
USUAL_SIDE = 11
GAMES_AHEAD = 2
"""Drawing so many windows takes about as long as fetching one from memory."""

# In float32, so that the processor can work on eight cells at once.
NOTHING: Any = np.float32(0)
BLOCKED: Any = np.float32(1)
EDIBLE: Any = np.float32(-1)
WALL_AGE: Any = np.float32(-0.5)


@rule
def turned(down: int, right: int, ahead: int) -> tuple[int, int]:
    """An offset as it looks when the board is turned so that `ahead` points up."""
    if ahead & 1:
        down, right = -right, down
    return (-down, -right) if ahead & 2 else (down, right)


@rule
def mark(side: int, down: int, right: int, ahead: int, kind: float, age: float, seen: np.ndarray) -> None:
    """Draw the cell at this offset from the head."""
    row, col = turned(down, right, ahead)
    at = (row + side // 2) * side + col + side // 2
    seen[uint32(at)], seen[uint32(side * side + at)] = kind, age


@rule
def mark_in_sight(
    world: World, side: int, offset: tuple[int, int], ahead: int, kind: float, age: float, seen: np.ndarray
) -> None:
    """Draw a cell of the board if it is in sight: more than once, if a small wrapped board repeats in the window."""
    setup, reach = world.setup, side // 2
    down, right = offset
    if setup.wrap:
        for repeated_down in range((down + reach) % setup.height - reach, reach + 1, setup.height):
            for repeated_right in range((right + reach) % setup.width - reach, reach + 1, setup.width):
                mark(side, repeated_down, repeated_right, ahead, kind, age, seen)
    elif max(abs(down), abs(right)) <= reach:
        mark(side, down, right, ahead, kind, age, seen)


@rule
def draw_from_trail(world: World, i: int, side: int, ahead: int, seen: np.ndarray) -> None:
    """Draw the walls and the body, at the same cost for any length.

    Dividing whole numbers in float32 gives the same bits as dividing in float64 and then rounding.
    """
    area = side * side
    length = np.float32(length_of(world, i))
    before_the_tail = np.float32(world.clocks[i]) - length
    copy_square(world, i, side, ahead, seen)
    for at in range(area):
        time = seen[at]
        age = (time - before_the_tail) / length
        is_wall, is_body = time == np.float32(WALLED), time > before_the_tail
        seen[at] = BLOCKED if is_wall | is_body else NOTHING
        seen[uint32(area) + uint32(at)] = age if is_body else WALL_AGE if is_wall else NOTHING


@rule
def is_wall_at(world: World, i: int, row: int, col: int) -> bool:
    """The place may lie off the board."""
    setup = world.setup
    if setup.wrap:
        row, col = row % setup.height, col % setup.width
    elif not (0 <= row < setup.height and 0 <= col < setup.width):
        return True
    return has_walls(world) and world.grid[i, row * setup.width + col] == BLOCK


@rule
def draw_from_grid(world: World, i: int, ahead: int, seen: np.ndarray) -> None:
    """Draw the same for a world that keeps no trail, by walking along the whole body."""
    setup, game, reach = world.setup, world.games[i], world.setup.window // 2
    seen[:] = NOTHING
    if has_walls(world) or not setup.wrap:
        row, col = row_and_col(world, game.head)
        for down in range(-reach, reach + 1):
            for right in range(-reach, reach + 1):
                if is_wall_at(world, i, row + down, col + right):
                    mark(setup.window, down, right, ahead, BLOCKED, WALL_AGE, seen)
    cell, length = game.tail, length_of(world, i)
    for age in range(1, length + 1):
        mark_in_sight(world, setup.window, offset_from_head(world, i, cell), ahead, BLOCKED, age / length, seen)
        cell = towards_head(world, i, cell)


@rule
def point_to_food(side: int, to_food: tuple[int, int], ahead: int, seen: np.ndarray) -> None:
    """The rows and then the columns to the food, each as a single 1 among zeros."""
    start, limit = 2 * side * side, side - 2
    choices = 2 * limit + 1
    for k in range(2 * choices):
        seen[uint32(start) + uint32(k)] = 0
    down, right = to_food
    for offset in turned(down, right, ahead):
        seen[uint32(start + limit + min(max(offset, -limit), limit))] = 1
        start += choices


@rule
def draw_food_and_numbers(world: World, i: int, side: int, ahead: int, seen: np.ndarray) -> None:
    setup, game = world.setup, world.games[i]
    length, to_food = length_of(world, i), food_offset(world, i)
    row, col = row_and_col(world, game.head)
    fill, hunger = length / setup.open_cells, min(game.hunger / setup.open_cells, 1.0)
    if game.food != NO_FOOD and world.grid[i, game.food] == EMPTY:  # The body hides listed food.
        mark_in_sight(world, side, to_food, ahead, EDIBLE, NOTHING, seen)
    point_to_food(side, to_food, ahead, seen)
    seen[WINDOW_FILL], seen[WINDOW_HUNGER] = fill, hunger
    seen[WINDOW_PARITY] = (row + col) & 1
    seen[WINDOW_TAIL_AGE] = 1 / length


@rule
def draw(world: World, i: int, side: int, seen: np.ndarray) -> None:
    ahead, soon = frame(world, i), uint32(i + GAMES_AHEAD)
    if soon < len(world.games):
        expect_square(world, soon, side, frame(world, soon))
    draw_from_trail(world, i, side, ahead, seen)
    draw_food_and_numbers(world, i, side, ahead, seen)


@rule
def show_window(world: World, i: int, out: np.ndarray) -> None:
    draw(world, i, world.setup.window, out[i])


@rule
def show_usual_window(world: World, i: int, out: np.ndarray) -> None:
    """With the side a constant, the compiler unrolls the loops."""
    draw(world, i, USUAL_SIDE, out[i])


@rule
def show_window_without_trail(world: World, i: int, out: np.ndarray) -> None:
    ahead = frame(world, i)
    draw_from_grid(world, i, ahead, out[i])
    draw_food_and_numbers(world, i, world.setup.window, ahead, out[i])
