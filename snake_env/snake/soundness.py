"""Whether a saved state holds a snake. The rules trust every number in one, so these kernels trust none."""

from typing import Any

import numpy as np

from snake_env.core.compile import kernel, uint32
from snake_env.core.loop import STARVED, WIN, is_sound_episode
from snake_env.snake.rules import BLOCK, BODY, EMPTY, HEAD, LEFT, NO_FOOD, World

ABREAST = 8
"""Bodies are walked along this many at a time. Each step waits for memory, and so the waits overlap."""


def first_impossible(world: World, games: np.ndarray, grids: np.ndarray) -> int | None:
    """The walls are taken to be right: see `first_with_other_walls`."""
    ends = np.empty(len(games), np.uint32)
    return _first_impossible(games, np.ascontiguousarray(grids), world.neighbours, world.listed, world.setup, ends)


def first_with_other_walls(grids: np.ndarray, walls: np.ndarray) -> int | None:
    """`walls` has a row for each grid, or one for all."""
    differs = ((grids[:, : walls.shape[1]] == BLOCK) != walls).any(axis=1)
    return int(differs.argmax()) if differs.any() else None


@kernel
def _first_impossible(
    games: np.ndarray, grids: np.ndarray, neighbours: np.ndarray, listed: np.ndarray, setup: Any, ends: np.ndarray
) -> int | None:
    for first in range(0, len(games), ABREAST):
        some = slice(first, first + ABREAST)
        _walk(games[some], grids[some], neighbours, setup.start_length, ends[some])
    for i in range(len(games)):
        game, grid = games[i], grids[i, : len(neighbours) + 1]
        if not (is_sound_episode(game) and game.ending <= STARVED and game.hunger >= 0):
            return i
        if not (ends[i] == game.head and _holds_only_the_snake(game, grid, setup)):
            return i
        if not _has_its_food(game, grid, listed, setup):
            return i
    return None


@kernel
def _walk(games: np.ndarray, grids: np.ndarray, neighbours: np.ndarray, start_length: int, ends: np.ndarray) -> None:
    """Go from each tail along the body, as far as its head should be. A walk that leaves the body ends in the wall."""
    wall, most_meals = uint32(len(neighbours)), 0
    for i in range(len(games)):
        ends[i] = min(games[i].tail, wall)
        most_meals = max(most_meals, games[i].points)
    for step in range(min(most_meals + start_length - 1, wall)):
        for i in range(len(games)):
            cell = ends[i]
            if step < games[i].points + start_length - 1 and cell != wall:
                direction = uint32(grids[i, cell] - BODY)
                ends[i] = neighbours[cell, direction] if direction <= LEFT else wall


@kernel
def _holds_only_the_snake(game: Any, grid: np.ndarray, setup: Any) -> bool:
    """Besides its walls."""
    wall, taken = len(grid) - 1, uint32(0)
    for cell in range(wall):
        taken = uint32(taken + (grid[cell] != EMPTY))
    has_head = game.head < wall and game.heading <= LEFT and grid[game.head] == HEAD + game.heading
    return has_head and taken == game.points + setup.start_length + wall - setup.open_cells and grid[wall] == BODY


@kernel
def _has_its_food(game: Any, grid: np.ndarray, listed: np.ndarray, setup: Any) -> bool:
    cells, room = len(grid) - 1, setup.open_cells - setup.start_length
    most_meals = min(room, len(listed)) if len(listed) else room
    if game.ending == WIN or game.points >= most_meals:
        return game.ending == WIN and game.points == most_meals and game.food == NO_FOOD
    if len(listed):
        return game.food == listed[game.points]
    return 0 <= game.food < cells and grid[game.food] == EMPTY
