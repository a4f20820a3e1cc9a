"""What the planner does in a position for which it has no proof: it keeps the most cells in reach."""

import numpy as np

from snake_agents.games.snake.planner.layout import Layout
from snake_agents.games.snake.planner.proof import NOWHERE, Meal, can_enter, lay_body
from snake_env.core import int64, kernel
from snake_env.snake import opposite


@kernel
def rank_by_room(
    layout: Layout, meal: Meal, body: np.ndarray, entered: np.ndarray, scratch: np.ndarray, costs: np.ndarray
) -> None:
    """Each move that does not lose at once costs 1 or more: by the cells out of reach, then the way to the food."""
    arrivals, queue = scratch[0], scratch[1]
    lay_body(entered, body)
    for way in range(4):
        first = int64(layout.exits[meal.head, way])
        if not can_enter(entered, meal, first, 1) or (way == opposite(meal.heading) and not layout.may_reverse):
            continue
        arrivals[:] = NOWHERE
        arrivals[first], queue[0] = 1, first
        taken, added, has_eaten = 0, 1, first == meal.food
        while taken < added:
            time = arrivals[queue[taken]] + 1
            for onward in range(4):
                cell = int64(layout.exits[queue[taken], onward])
                if arrivals[cell] == NOWHERE and can_enter(entered, meal, cell, time - has_eaten):
                    arrivals[cell], queue[added] = time, cell
                    added += 1
            taken += 1
        to_food = layout.cells if arrivals[meal.food] == NOWHERE else arrivals[meal.food]
        costs[way] = 1 + layout.cells - added + to_food / (layout.cells + 1)
