"""The observations of Snake. docs/snake.md gives their layouts."""

import numpy as np
from gymnasium import spaces

from snake_env.core.compile import routine, rule, uint64
from snake_env.core.memory import copy_row
from snake_env.snake.flood import may_part, room_from
from snake_env.snake.pixels import pixel_space, show_pixels
from snake_env.snake.rules import (
    BLOCK,
    DOWN,
    HEAD,
    LEFT,
    NO_FOOD,
    RIGHT,
    UP,
    World,
    food_offset,
    is_free,
    length_of,
    towards_head,
)
from snake_env.snake.window import show_window_without_trail

FOOD = 9  # Added to its cell's code, as listed food may lie under the snake.
WALL_PLANE = 4  # The last, which only games with walls have.
FEATURE_VIEWS, FEATURES = ("features", "flood"), 11
DANGER, HEADED, FOOD_LIES = 0, 3, 7  # Where each group of the features begins.
TURNS = (0, 1, 3)  # The right turns from the heading to straight on, right and left.


def space_of(view: str, width: int, height: int, window: int, shows_walls: bool) -> spaces.Box:
    if view == "grid":
        return spaces.Box(0, BLOCK if shows_walls else HEAD + LEFT + FOOD, (width * height,), np.uint8)
    if view == "planes":
        return spaces.Box(0, 1, (WALL_PLANE + shows_walls, height, width), np.float32)
    if view == "pixels":
        return pixel_space(width, height)
    if view in FEATURE_VIEWS:
        return spaces.Box(0, 1, (FEATURES,), np.uint8)
    return spaces.Box(-1, 1, (2 * window * window + 2 * (2 * window - 3) + 4,), np.float32)


@rule
def show_grid(world: World, i: int, out: np.ndarray) -> None:
    copy_row(world.grid, i, out, i)
    food = world.games[i].food
    if food != NO_FOOD:
        out[i, uint64(food)] = world.grid[i, uint64(food)] + FOOD


@routine
def mark_walls(grid: np.ndarray, plane: np.ndarray) -> None:
    values = plane.flat
    for cell in range(plane.size):
        values[uint64(cell)] = grid[uint64(cell)] == BLOCK


@rule
def show_planes(world: World, i: int, out: np.ndarray) -> None:
    game, width = world.games[i], world.setup.width
    out[i] = 0
    cell, length = game.tail, length_of(world, i)
    for age in range(1, length + 1):
        out[i, 0, cell // width, cell % width] = 1
        out[i, 1, cell // width, cell % width] = age / length
        cell = towards_head(world, i, cell)
    out[i, 2, game.head // width, game.head % width] = 1
    if game.food != NO_FOOD:
        out[i, 3, game.food // width, game.food % width] = 1
    if out.shape[1] > WALL_PLANE:
        mark_walls(world.grid[i], out[i, WALL_PLANE])


@rule
def beside_head(world: World, i: int, turn: int) -> int:
    game = world.games[i]
    return world.neighbours[game.head, (game.heading + turn) & 3]


@rule
def show_features(world: World, i: int, out: np.ndarray) -> None:
    for k, turn in enumerate(TURNS):
        out[i, DANGER + k] = not is_free(world, i, beside_head(world, i, turn))
    for k, direction in enumerate((LEFT, RIGHT, UP, DOWN)):
        out[i, HEADED + k] = world.games[i].heading == direction
    down, right = food_offset(world, i)
    for k, is_there in enumerate((right < 0, right > 0, down < 0, down > 0)):
        out[i, FOOD_LIES + k] = is_there


@rule
def show_flood(world: World, i: int, out: np.ndarray) -> None:
    """The features, where a move is a danger too if it leads into less room than another does."""
    show_features(world, i, out)
    ahead, right, left = (
        beside_head(world, i, TURNS[0]),
        beside_head(world, i, TURNS[1]),
        beside_head(world, i, TURNS[2]),
    )
    if may_part(world, i, ahead, right, left):
        rooms = room_from(world, i, ahead), room_from(world, i, right), room_from(world, i, left)
        for k, room in enumerate(rooms):
            out[i, DANGER + k] = room < max(rooms)


VIEWS = {
    "grid": show_grid,
    "window": show_window_without_trail,
    "planes": show_planes,
    "features": show_features,
    "flood": show_flood,
    "pixels": show_pixels,
}
