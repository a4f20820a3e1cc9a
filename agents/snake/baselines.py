"""The Snake baselines."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from snake_agents.players.player import HOPELESS, Player
from snake_agents.snake.cycle import NO_SPARE, cycle_of
from snake_agents.snake.exact import exact_policy, exact_solution
from snake_agents.snake.planner.planner import Planner
from snake_env.core import kernel, rule
from snake_env.snake import EMPTY, SnakeBatch, World, is_free


class ShortestPath(Player):
    """The shortest path to the food round the body as it lies now. It soon traps itself."""

    def costs(self, batch: SnakeBatch, slots: np.ndarray) -> np.ndarray:
        distances, queue = np.empty((2, batch.cells + 1), np.int32)
        costs = np.full((len(slots), 4), np.inf)
        _food_distances(batch.world, slots, distances, queue, costs)
        return batch.by_action(slots, costs)


class FixedCycle(Player):
    """Round a fixed Hamiltonian cycle. A spare cell takes its twin's place when it holds the food."""

    def __init__(self, spec: Any, seeds: Sequence[int]) -> None:
        batch = spec.sample
        order, self._spare, self._twin = cycle_of(batch.width, batch.height, batch.wrap)
        if not len(order):
            raise ValueError(f"a {batch.width} × {batch.height} board with walls has no cycle to follow")
        self._following = np.zeros(batch.cells, np.int64)
        self._following[order] = np.roll(order, -1)
        if self._spare != NO_SPARE:
            self._following[self._spare] = self._following[self._twin]

    def costs(self, batch: SnakeBatch, slots: np.ndarray) -> np.ndarray:
        state = batch.records[slots]
        targets, wanted = batch.world.neighbours[state["head"]], self._following[state["head"], None]
        swap = (wanted == self._twin) & (targets == self._spare)
        food_on_spare = (state["food"] == self._spare)[:, None]
        ranks = np.select([swap & food_on_spare, targets == wanted, swap], [0, 1, 2], 3)
        return batch.by_action(slots, np.where(free_directions(batch, slots), ranks, np.inf))


class Planning(Player):
    games_at_once = 50

    def __init__(self, spec: Any, seeds: Sequence[int]) -> None:
        self._planner = Planner(spec.sample, len(seeds))

    def costs(self, batch: SnakeBatch, slots: np.ndarray) -> np.ndarray:
        return batch.by_action(slots, self._planner.costs(slots, batch.snakes(slots)))


class Optimal(Player):
    """The fewest expected moves to a sure win, with the actions that the game has."""

    def __init__(self, spec: Any, seeds: Sequence[int]) -> None:
        if exact_policy(spec.sample) is not None:
            return
        solution, actions = exact_solution(spec.sample), spec.kwargs["actions"]
        if solution is not None and actions != "streets":
            solution.check_has_policy()
        raise ValueError(
            f'optimal needs random food, and a small board on which some policy always wins with actions="{actions}"; '
            "use planner"
        )

    def costs(self, batch: SnakeBatch, slots: np.ndarray) -> np.ndarray:
        policy = exact_policy(batch)
        assert policy is not None
        # Where no win is sure any more, it at least stays alive.
        last_resort = np.where(free_directions(batch, slots), HOPELESS, np.inf)
        return batch.by_action(slots, np.minimum(policy.costs_of(batch.snakes(slots)), last_resort))


def free_directions(batch: SnakeBatch, slots: np.ndarray) -> np.ndarray:
    free = np.empty((len(slots), 4), np.bool_)
    _free_directions(batch.world, slots, free)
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
