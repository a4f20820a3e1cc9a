"""The Snake baselines."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from snake_agents._baselines.hamilton import NO_SPARE, cycle_of
from snake_agents._baselines.planner.planner import Planner
from snake_agents._player import HOPELESS, Player
from snake_env._core.compile import kernel, rule
from snake_env._snake.forward import ForwardSolution
from snake_env._snake.games import SnakeGames
from snake_env._snake.rules import EMPTY, World, is_free
from snake_env._snake.solution import SnakeSolution, is_solved, solve_on_streets, solve_snake


class ShortestPath(Player):
    """The shortest path to the food round the body as it lies now. It soon traps itself."""

    def costs(self, games: SnakeGames, slots: np.ndarray) -> np.ndarray:
        distances, queue = np.empty((2, games.cells + 1), np.int32)
        costs = np.full((len(slots), 4), np.inf)
        _food_distances(games.world, slots, distances, queue, costs)
        return games.by_action(slots, costs)


class FixedCycle(Player):
    """Round a fixed Hamiltonian cycle. A spare cell takes its twin's place when it holds the food."""

    def __init__(self, games: SnakeGames, seeds: Sequence[int] = ()) -> None:
        order, self._spare, self._twin = cycle_of(games.width, games.height, games.wrap)
        if not len(order):
            raise ValueError(f"a {games.width} × {games.height} board with walls has no cycle to follow")
        self._following = np.zeros(games.cells, np.int64)
        self._following[order] = np.roll(order, -1)
        if self._spare != NO_SPARE:
            self._following[self._spare] = self._following[self._twin]

    def costs(self, games: SnakeGames, slots: np.ndarray) -> np.ndarray:
        state = games.world.games[slots]
        targets, wanted = games.world.neighbours[state["head"]], self._following[state["head"], None]
        swap = (wanted == self._twin) & (targets == self._spare)
        food_on_spare = (state["food"] == self._spare)[:, None]
        ranks = np.select([swap & food_on_spare, targets == wanted, swap], [0, 1, 2], 3)
        return games.by_action(slots, np.where(free_directions(games, slots), ranks, np.inf))


class Planning(Player):
    def __init__(self, games: SnakeGames, seeds: Sequence[int] = ()) -> None:
        self._planner = Planner(games)

    def costs(self, games: SnakeGames, slots: np.ndarray) -> np.ndarray:
        return games.by_action(slots, self._planner.costs(slots, games.snakes(slots)))


class Optimal(Player):
    """The fewest expected moves to a sure win, with the actions that the game has."""

    def __init__(self, games: SnakeGames, seeds: Sequence[int] = ()) -> None:
        if policy_for_own_actions(games) is not None:
            return
        solution = exact_solution(games)
        if solution is not None and not solution.has_policy and games.kwargs["actions"] != "streets":
            solution._costs(games.snakes(np.arange(0)))  # Says how to build the table.
        raise ValueError(
            "optimal needs random food, and a small board on which some policy always wins with "
            f'actions="{games.kwargs["actions"]}"; use planner'
        )

    def costs(self, games: SnakeGames, slots: np.ndarray) -> np.ndarray:
        policy = policy_for_own_actions(games)
        assert policy is not None
        # Where no win is sure any more, it at least stays alive.
        last_resort = np.where(free_directions(games, slots), HOPELESS, np.inf)
        return games.by_action(slots, np.minimum(policy._costs(games.snakes(slots)), last_resort))


_solution = lru_cache(maxsize=4)(solve_snake)
_solution_on_streets = lru_cache(maxsize=2)(solve_on_streets)


@lru_cache(maxsize=2)
def _forward_solution(width: int, height: int, wrap: bool) -> ForwardSolution:
    return ForwardSolution(_solution(width, height, wrap), width, height, wrap)


def exact_solution(games: SnakeGames) -> SnakeSolution | None:
    """The solution of these games with all four moves, if they have an exact and finite one."""
    board = games.width, games.height, games.wrap
    if games.kwargs["food"] is not None or not is_solved(*board):
        return None
    return _solution(*board) if _solution(*board).expected_moves < np.inf else None


def policy_for_own_actions(games: SnakeGames) -> SnakeSolution | ForwardSolution | None:
    """The exact costs of moves for a snake that has only the actions of these games, if they are at hand."""
    solution, board = exact_solution(games), (games.width, games.height, games.wrap)
    if solution is None:
        return None
    if games.kwargs["actions"] == "streets":
        return _solution_on_streets(*board)
    if not solution.has_policy:
        return None
    if games.kwargs["actions"] == "relative":
        forward = _forward_solution(*board)
        return forward if forward.expected_moves < np.inf else None
    return solution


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
