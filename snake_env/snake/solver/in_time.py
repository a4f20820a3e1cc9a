"""The exact cost of each move for a snake that must eat within so many moves.

The table's route to the food mostly fits, and then its cost stands. Otherwise a quicker route may still keep the win,
at a higher cost. Those are searched breadth first, and each branch ends where the table's route from there fits.
"""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from snake_env.snake.bare_batch import Snakes
from snake_env.snake.solver.floor import Floor

RoutesOf = Callable[[Snakes], tuple[np.ndarray, np.ndarray]]


def costs_in_time(floor: Floor, routes_of: RoutesOf, snakes: Snakes, moves_left: np.ndarray) -> np.ndarray:
    """The costs of `routes_of`, with inf for a move after which no meal that keeps the win comes in time."""
    costs, routes = routes_of(snakes)
    is_late = (routes > moves_left[:, None]) & (costs < np.inf)
    if not np.count_nonzero(is_late):
        return costs
    for length in np.unique(snakes.lengths[is_late.any(axis=1)]):
        rows, ways = np.nonzero(is_late & (snakes.lengths == length)[:, None])
        costs[rows, ways] = _searched(floor, routes_of, snakes.rows(rows), ways, moves_left[rows])
    return costs


def _searched(floor: Floor, routes_of: RoutesOf, snakes: Snakes, ways: np.ndarray, left: np.ndarray) -> np.ndarray:
    """The least cost of going `ways[i]` in position i, with `left[i]` moves left. The snakes are equally long."""
    length = snakes.lengths[0]
    to_food = _distances(floor)[floor.numbers(snakes.foods)]
    best = np.full(len(ways), np.inf)
    starts, bodies = np.arange(len(ways)), floor.numbers(snakes.bodies[:, :length])
    for made in range(1, left.max()):
        heads = floor.neighbours[bodies[:, 0], ways]
        is_near = to_food[starts, heads] <= left[starts] - made
        if not is_near.any():
            break
        branches = np.unique(np.column_stack([starts, ways, heads, bodies[:, :-1]])[is_near], axis=0)
        starts, headings, bodies = branches[:, 0], branches[:, 1], branches[:, 2:]
        moved = Snakes(floor.cells[bodies].astype(np.int32), snakes.lengths[starts], snakes.foods[starts], headings)
        costs, routes = routes_of(moved)
        fits = made + routes <= left[starts, None]
        np.minimum.at(best, starts, made + np.where(fits, costs, np.inf).min(axis=1))
        rows, ways = np.nonzero(~fits & (made + costs < best[starts, None]))
        starts, bodies = starts[rows], bodies[rows]
    return best


@lru_cache(maxsize=4)
def _distances(floor: Floor) -> np.ndarray:
    """(cells, cells): the moves from one to the other, with no body in the way."""
    cells = np.arange(floor.size)
    distances = np.full((floor.size, floor.size + 1), np.inf)  # The last column stands for a wall.
    distances[cells, cells] = 0
    for _ in cells:
        distances[:, :-1] = np.minimum(distances[:, :-1], 1 + distances[:, floor.neighbours[cells]].min(axis=2))
    return distances[:, :-1]
