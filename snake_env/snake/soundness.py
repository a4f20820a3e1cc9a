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
    ends, setup = np.empty(len(games), np.uint32), world.setup
    return _first_impossible(games, np.ascontiguousarray(grids), world.neighbours, world.listed, setup.open_cells, ends)


def first_with_other_walls(grids: np.ndarray, walls: np.ndarray) -> int | None:
    """`walls` has a row for each grid, or one for all."""
    differs = ((grids[:, : walls.shape[1]] == BLOCK) != walls).any(axis=1)
    return int(differs.argmax()) if differs.any() else None


@kernel
def _first_impossible(
    games: np.ndarray, grids: np.ndarray, neighbours: np.ndarray, listed: np.ndarray, open_cells: int, ends: np.ndarray
) -> int | None:
    for first in range(0, len(games), ABREAST):
        some = slice(first, first + ABREAST)
        _walk(games[some], grids[some], neighbours, ends[some])
    for i in range(len(games)):
        game, grid = games[i], grids[i, : len(neighbours) + 1]
        if not (is_sound_episode(game) and game.ending <= STARVED and game.hunger >= 0):
            return i
        if not (ends[i] == game.head and _holds_only_the_snake(game, grid, open_cells)):
            return i
        if not _has_its_food(game, grid, listed, open_cells):
            return i
    return None


@kernel
def _walk(games: np.ndarray, grids: np.ndarray, neighbours: np.ndarray, ends: np.ndarray) -> None:
    """Go from each tail along the body, a step for each meal. A walk that leaves the body ends in the wall."""
    wall, most_meals = uint32(len(neighbours)), 0
    for i in range(len(games)):
        ends[i] = min(games[i].tail, wall)
        most_meals = max(most_meals, games[i].points)
    for step in range(min(most_meals, wall)):
        for i in range(len(games)):
            cell = ends[i]
            if step < games[i].points and cell != wall:
                direction = uint32(grids[i, cell] - BODY)
                ends[i] = neighbours[cell, direction] if direction <= LEFT else wall


@kernel
def _holds_only_the_snake(game: Any, grid: np.ndarray, open_cells: int) -> bool:
    """Besides its walls."""
    wall, taken = len(grid) - 1, uint32(0)
    for cell in range(wall):
        taken = uint32(taken + (grid[cell] != EMPTY))
    has_head = game.head < wall and game.heading <= LEFT and grid[game.head] == HEAD + game.heading
    return has_head and taken == game.points + 1 + wall - open_cells and grid[wall] == BODY


@kernel
def _has_its_food(game: Any, grid: np.ndarray, listed: np.ndarray, open_cells: int) -> bool:
    cells = len(grid) - 1
    most_meals = min(open_cells - 1, len(listed)) if len(listed) else open_cells - 1
    if game.ending == WIN or game.points >= most_meals:
        return game.ending == WIN and game.points == most_meals and game.food == NO_FOOD
    if len(listed):
        return game.food == listed[game.points]
    return 0 <= game.food < cells and grid[game.food] == EMPTY
