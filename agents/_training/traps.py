"""Finds the moves that trap a snake, as labels for the careful stage of training.

A good agent dies too rarely for rewards to teach it why. It passes traps all the time, though.
"""

from collections.abc import Callable

import numpy as np

from snake_agents._agent import by_action
from snake_env._core.compile import kernel
from snake_env._snake.games import SnakeGames, Snakes

MAX_NODES = 300
"""A move is called a trap only if this much search proves it one."""


def trap_finder(games: SnakeGames) -> Callable[[], np.ndarray]:
    """A function that marks each action after which the snake must die, as the games then stand."""
    slots, scratch = np.arange(games.count), np.zeros((4, games.cells + 2), np.int32)

    def traps() -> np.ndarray:
        found = np.zeros((games.count, 4), np.bool_)
        _find(games.world.neighbours, games.snakes(slots), scratch, found)
        return by_action(games, slots, found)

    return traps


@kernel
def _find(neighbours: np.ndarray, snakes: Snakes, scratch: np.ndarray, found: np.ndarray) -> None:
    """A depth-first search for a way to outlive the present body. `entered` is when the head entered each cell."""
    entered, path, tried, before = scratch[0], scratch[1], scratch[2], scratch[3]
    for i in range(len(found)):
        length, food = snakes.lengths[i], snakes.foods[i]
        for first in range(4):
            entered[:], entered[len(neighbours)] = -(2**30), 2**30
            for age in range(length):
                entered[snakes.bodies[i, age]] = -age
            depth, nodes, path[0], tried[0] = 0, 0, snakes.bodies[i, 0], first
            while depth < length and nodes < MAX_NODES and not found[i, first]:
                if depth == 0 and tried[0] > first:
                    found[i, first] = True
                elif tried[depth] == 4:
                    entered[path[depth]] = before[depth]
                    depth -= 1
                else:
                    cell = neighbours[path[depth], tried[depth]]
                    tried[depth] += 1
                    if entered[cell] <= depth + 1 - length - (entered[food] > 0):
                        depth, nodes = depth + 1, nodes + 1
                        path[depth], tried[depth], before[depth], entered[cell] = cell, 0, entered[cell], depth
