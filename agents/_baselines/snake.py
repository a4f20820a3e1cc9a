"""The Snake baselines. Each returns a `Player`."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from snake_agents._agent import Player
from snake_agents._baselines.hamilton import NO_SPARE, cycle_of
from snake_agents._baselines.planner.planner import Planner
from snake_env._core.compile import kernel, rule
from snake_env._snake.games import SnakeGames
from snake_env._snake.rules import EMPTY, World, is_free
from snake_env._snake.solution import SnakeSolution, is_solved, solve_snake

NO_SURE_WIN = 1e15


def bfs(games: SnakeGames, seeds: Sequence[int], deterministic: bool) -> Player:
    """The shortest path to the food round the body as it lies now. It soon traps itself."""
    distances, queue = np.empty((2, games.cells + 1), np.int32)

    def costs(games: SnakeGames, slots: np.ndarray) -> np.ndarray:
        out = np.full((len(slots), 4), np.inf)
        _food_distances(games.world, slots, distances, queue, out)
        return out

    return costs


def cycle(games: SnakeGames, seeds: Sequence[int], deterministic: bool) -> Player:
    """Round a fixed Hamiltonian cycle. A spare cell takes its twin's place when it holds the food."""
    order, spare, twin = cycle_of(games.width, games.height, games.wrap)
    if not len(order):
        raise ValueError(f"a {games.width} × {games.height} board with walls has no cycle to follow")
    following = np.zeros(games.cells, np.int64)
    following[order] = np.roll(order, -1)
    if spare != NO_SPARE:
        following[spare] = following[twin]

    def costs(games: SnakeGames, slots: np.ndarray) -> np.ndarray:
        state = games.world.games[slots]
        targets, wanted = games.world.neighbours[state["head"]], following[state["head"], None]
        swap = (wanted == twin) & (targets == spare)
        ranks = np.select([swap & (state["food"] == spare)[:, None], targets == wanted, swap], [0, 1, 2], 3)
        return np.where(free_directions(games, slots), ranks, np.inf)

    return costs


def planner(games: SnakeGames, seeds: Sequence[int], deterministic: bool) -> Player:
    plans = Planner(games)
    return lambda games, slots: plans.costs(slots, games.snakes(slots), games.world.games["heading"][slots])


def optimal(games: SnakeGames, seeds: Sequence[int], deterministic: bool) -> Player:
    solution = exact_solution(games)
    if solution is None:
        raise ValueError("optimal needs random food and a small board on which some policy always wins; use planner")
    solution._costs(games.snakes(np.arange(0)))  # Refuses if there is no table.

    def costs(games: SnakeGames, slots: np.ndarray) -> np.ndarray:
        # Where no win is sure any more, it at least stays alive.
        last_resort = np.where(free_directions(games, slots), NO_SURE_WIN, np.inf)
        return np.minimum(solution._costs(games.snakes(slots)), last_resort)

    return costs


_solution = lru_cache(maxsize=4)(solve_snake)


def exact_solution(games: SnakeGames) -> SnakeSolution | None:
    """The solution of these games, if they have an exact and finite one."""
    board = games.width, games.height, games.wrap
    if games.kwargs["food"] is not None or not is_solved(*board):
        return None
    return _solution(*board) if _solution(*board).expected_moves < np.inf else None


def free_directions(games: SnakeGames, slots: np.ndarray) -> np.ndarray:
    free = np.empty((len(slots), 4), np.bool_)
    _free_directions(games.world, slots, free)
    return free


@kernel
def _free_directions(world: World, slots: np.ndarray, free: np.ndarray) -> None:
    for row, i in enumerate(slots):
        for way in range(4):
            free[row, way] = is_free(world, i, world.neighbours[world.games[i].head, way])


@rule
def spread_from_food(world: World, i: int, distances: np.ndarray, queue: np.ndarray) -> None:
    cells, food = world.setup.cells, world.games[i].food
    distances[:] = cells
    distances[food], queue[0], taken, added = 0, food, 0, int(world.grid[i, food] == EMPTY)
    while taken < added:
        for cell in world.neighbours[queue[taken]]:
            if distances[cell] == cells and is_free(world, i, cell):
                distances[cell], queue[added] = distances[queue[taken]] + 1, cell
                added += 1
        taken += 1


@kernel
def _food_distances(world: World, slots: np.ndarray, distances: np.ndarray, queue: np.ndarray, out: np.ndarray) -> None:
    for row, i in enumerate(slots):
        spread_from_food(world, i, distances, queue)
        for way, cell in enumerate(world.neighbours[world.games[i].head]):
            if is_free(world, i, cell):
                out[row, way] = distances[cell]
