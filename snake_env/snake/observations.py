"""The observations of Snake. docs/snake.md gives their layouts."""

import numpy as np
from gymnasium import spaces

from snake_env.core.compile import rule
from snake_env.core.memory import copy_row
from snake_env.snake.pixels import pixel_space, show_pixels
from snake_env.snake.rules import DOWN, HEAD, LEFT, NO_FOOD, RIGHT, UP, World, frame, is_free, towards_head

FOOD = 9  # Added to its cell's code, as listed food may lie under the snake.
WINDOW_FILL = -4  # Where the window holds the share of the board that the snake fills.
WINDOW_TAIL_AGE = -1  # Where it holds 1 over the length, which is the age of the tail.


def space_of(view: str, width: int, height: int, window: int) -> spaces.Box:
    if view == "grid":
        return spaces.Box(0, HEAD + LEFT + FOOD, (width * height,), np.uint8)
    if view == "planes":
        return spaces.Box(0, 1, (4, height, width), np.float32)
    if view == "pixels":
        return pixel_space(width, height)
    if view == "features":
        return spaces.Box(0, 1, (11,), np.uint8)
    return spaces.Box(-1, 1, (2 * window * window + 2 * (2 * window - 3) + 4,), np.float32)


@rule
def show_grid(world: World, i: int, out: np.ndarray) -> None:
    copy_row(world.grid, i, out, i)
    food = world.games[i].food
    if food != NO_FOOD:
        out[i, food] = world.grid[i, food] + FOOD


@rule
def show_planes(world: World, i: int, out: np.ndarray) -> None:
    game, width = world.games[i], world.setup.width
    out[i] = 0
    cell, length = game.tail, game.points + 1
    for age in range(1, length + 1):
        out[i, 0, cell // width, cell % width] = 1
        out[i, 1, cell // width, cell % width] = age / length
        cell = towards_head(world, i, cell)
    out[i, 2, game.head // width, game.head % width] = 1
    if game.food != NO_FOOD:
        out[i, 3, game.food // width, game.food % width] = 1


@rule
def food_offset(world: World, i: int) -> tuple[int, int]:
    """Rows down and columns right from the head to the food, by the short way where edges join."""
    setup, game = world.setup, world.games[i]
    if game.food == NO_FOOD:
        return 0, 0
    down = game.food // setup.width - game.head // setup.width
    right = game.food % setup.width - game.head % setup.width
    if setup.wrap:
        down = (down + setup.height // 2) % setup.height - setup.height // 2
        right = (right + setup.width // 2) % setup.width - setup.width // 2
    return down, right


@rule
def show_features(world: World, i: int, out: np.ndarray) -> None:
    game = world.games[i]
    for k, turn in enumerate((0, 1, 3)):
        out[i, k] = not is_free(world, i, world.neighbours[game.head, (game.heading + turn) & 3])
    for k, direction in enumerate((LEFT, RIGHT, UP, DOWN)):
        out[i, 3 + k] = game.heading == direction
    down, right = food_offset(world, i)
    out[i, 7], out[i, 8], out[i, 9], out[i, 10] = right < 0, right > 0, down < 0, down > 0


@rule
def turned(down: int, right: int, ahead: int) -> tuple[int, int]:
    """An offset as it looks when the board is turned so that `ahead` points up."""
    if ahead & 1:
        down, right = -right, down
    return (-down, -right) if ahead & 2 else (down, right)


@rule
def mark(world: World, i: int, cell: int, ahead: int, kind: float, age: float, out: np.ndarray) -> None:
    """Draw `cell` in the window: more than once, if a small wrapped board repeats in it."""
    setup, head = world.setup, world.games[i].head
    side, reach = setup.window, setup.window // 2
    top, left = cell // setup.width - head // setup.width, cell % setup.width - head % setup.width
    bottom, far = top, left
    if setup.wrap:
        top, left = (top + reach) % setup.height - reach, (left + reach) % setup.width - reach
        bottom, far = reach, reach
    elif max(abs(top), abs(left)) > reach:
        return
    down = top
    while down <= bottom:
        right = left
        while right <= far:
            row, col = turned(down, right, ahead)
            at = (row + reach) * side + col + reach
            out[i, at], out[i, side * side + at] = kind, age
            right += setup.width
        down += setup.height


@rule
def mark_walls(world: World, i: int, ahead: int, out: np.ndarray) -> None:
    setup, head = world.setup, world.games[i].head
    side, reach = setup.window, setup.window // 2
    head_row, head_col = head // setup.width, head % setup.width
    for down in range(-reach, reach + 1):
        for right in range(-reach, reach + 1):
            if not (0 <= head_row + down < setup.height and 0 <= head_col + right < setup.width):
                row, col = turned(down, right, ahead)
                at = (row + reach) * side + col + reach
                out[i, at], out[i, side * side + at] = 1, -0.5


@rule
def show_window(world: World, i: int, out: np.ndarray) -> None:
    setup, game = world.setup, world.games[i]
    ahead, length = frame(world, i), game.points + 1
    out[i] = 0
    if not setup.wrap:
        mark_walls(world, i, ahead, out)
    if game.food != NO_FOOD:
        mark(world, i, game.food, ahead, -1.0, 0.0, out)
    cell = game.tail
    for age in range(1, length + 1):
        mark(world, i, cell, ahead, 1.0, age / length, out)
        cell = towards_head(world, i, cell)

    at, limit = 2 * setup.window * setup.window, setup.window - 2
    down, right = food_offset(world, i)
    for offset in turned(down, right, ahead):
        out[i, at + limit + min(max(offset, -limit), limit)] = 1
        at += 2 * limit + 1
    out[i, at] = length / setup.cells
    out[i, at + 1] = min(game.hunger / setup.cells, 1.0)
    out[i, at + 2] = (game.head // setup.width + game.head % setup.width) % 2
    out[i, at + 3] = 1 / length


VIEWS = {
    "grid": show_grid,
    "window": show_window,
    "planes": show_planes,
    "features": show_features,
    "pixels": show_pixels,
}
