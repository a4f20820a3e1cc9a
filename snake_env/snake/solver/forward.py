"""The exact optimum of a snake that cannot turn straight back, as under `actions="relative"` and `"arrows"`.

From length 3 on, turning back is a bite, so the usual table holds. Only lengths 1 and 2 need solving
again, and there the head and the heading are the whole body. Its tables go by the numbers of a `Floor`.
"""

import numpy as np

from snake_env.core.compile import kernel
from snake_env.snake.bare_batch import Snakes
from snake_env.snake.rules import opposite, tail_blocks
from snake_env.snake.solver.in_time import costs_in_time
from snake_env.snake.solver.solution import SnakeSolution

BACK = np.array([opposite(way) for way in range(4)])


class ForwardSolution:
    def __init__(self, solution: SnakeSolution) -> None:
        self._solution, self.floor = solution, solution.floor
        self._cells, self._neighbours = self.floor.size, self.floor.neighbours.astype(np.int64)
        pair, routes_of_pair = self._shortest_paths(2, self._meals_of_a_pair())
        lone, routes_of_lone = self._shortest_paths(1, self._meals_of_a_lone_head(pair))
        self._short_costs, self._short_routes = np.stack([lone, pair]), np.stack([routes_of_lone, routes_of_pair])
        self.expected_moves = solution.expected_moves
        if self.floor.start_length <= len(self._short_costs):
            costs = self._short_costs[self.floor.start_length - 1]
            by_food = costs[self.floor.start, self.floor.site.heading].min(axis=1)
            self.expected_moves = float(np.delete(by_food, self.floor.start_body).mean())

    def costs_of(self, snakes: Snakes) -> np.ndarray:
        return self.routes_of(snakes)[0]

    def costs_within(self, snakes: Snakes, moves_left: np.ndarray) -> np.ndarray:
        """`costs_of`, for snakes that must eat within so many moves."""
        return costs_in_time(self.floor, self.routes_of, snakes, moves_left)

    def routes_of(self, snakes: Snakes) -> tuple[np.ndarray, np.ndarray]:
        costs, routes = self._solution.routes_of(snakes)
        heads, foods = self.floor.numbers(snakes.bodies[:, 0].astype(np.int64)), self.floor.numbers(snakes.foods)
        positions = snakes.lengths, heads, snakes.headings, foods
        _look_up_short(self._short_costs, self._short_routes, *positions, costs, routes)
        return costs, routes

    def _meals_of_a_pair(self) -> np.ndarray:
        """(head, heading, way): the moves to a win, for a snake of length 2 that eats by going that way."""
        head, heading, way = np.indices((self._cells, 4, 4))
        tail, food = self._neighbours[head, BACK[heading]], self._neighbours[head, way]
        real = (np.maximum(tail, food) < self._cells) & (tail != head) & (food != head) & (food != tail)
        bodies = np.column_stack([head[real], tail[real]]).astype(np.int32)
        costs = self._solution.costs_by_number(bodies, np.full(len(bodies), 2, np.int64), food[real])
        meals = np.full(head.shape, np.inf)
        meals[real] = costs[np.arange(len(costs)), way[real]]
        return meals

    def _meals_of_a_lone_head(self, pair: np.ndarray) -> np.ndarray:
        meals = np.full((self._cells, 4, 4), np.inf)
        for head, way in np.ndindex(self._cells, 4):
            target = self._neighbours[head, way]
            if target not in (head, self._cells):
                by_food = np.delete(pair[target, way].min(axis=1), [head, target])
                meals[head, :, way] = 1 + (by_food.mean() if len(by_food) else 0)
        return meals

    def _shortest_paths(self, length: int, meals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """(head, heading, food, way): the moves to a win that begin by going that way, and those to the meal."""
        head, heading, food, way = np.indices((self._cells, 4, self._cells, 4))
        target = self._neighbours[head, way]
        allowed = (way != BACK[heading]) & (target < self._cells) & ((target != head) | (length == 1))
        if tail_blocks(self.floor.has_fatal_tail, eats=False):
            allowed &= target != (head if length == 1 else self._neighbours[head, BACK[heading]])
        target = np.where(allowed, target, head)
        costs, routes = np.full(head.shape, np.inf), np.zeros(head.shape, np.int64)
        while True:
            onward = 1 + costs.min(axis=3)[target, way, food]
            lowered = np.where(allowed, np.where(target == food, meals[head, heading, way], onward), np.inf)
            best_way = costs.argmin(axis=3)[target, way, food]
            followed = np.where((target == food) | (lowered == np.inf), 1, 1 + routes[target, way, food, best_way])
            if np.array_equal(lowered, costs) and np.array_equal(followed, routes):
                return costs, routes
            costs, routes = lowered, followed


@kernel
def _look_up_short(
    short_costs: np.ndarray,
    short_routes: np.ndarray,
    lengths: np.ndarray,
    heads: np.ndarray,
    headings: np.ndarray,
    foods: np.ndarray,
    costs: np.ndarray,
    routes: np.ndarray,
) -> None:
    """Write over the costs and the routes of the short snakes. Their tables' first axis is the length, less 1."""
    for row, length in enumerate(lengths):
        if length <= len(short_costs):
            for way in range(4):
                entry = length - 1, heads[row], headings[row], foods[row], way
                costs[row, way], routes[row, way] = short_costs[entry], short_routes[entry]
