"""Puts a route on trial: prices it, and if it is the cheapest so far, asks the proof whether it may be the plan."""

from typing import NamedTuple

import numpy as np

from snake_agents.snake.planner.cover import Scratch, join, pin
from snake_agents.snake.planner.features import describe
from snake_agents.snake.planner.layout import STAY, Layout
from snake_agents.snake.planner.outlook import Network, outlook
from snake_agents.snake.planner.proof import Meal, is_proved
from snake_agents.snake.planner.routes import copy
from snake_env.core import int64, record, section, subroutine

PRICE = record([("cost", "f8"), ("moves", "i8")])
SPARES_TRIED = 4


class Plan(NamedTuple):
    """The best route so far. It has 0 moves until one is proved."""

    price: np.ndarray  # PRICE (1,)
    route: np.ndarray  # uint8 (most moves,)
    cycle: np.ndarray  # uint16 (cells + 1,): what makes the body safe after the route


class Trial(NamedTuple):
    """A route that may become the plan, and what it leaves."""

    route: np.ndarray
    cycle: np.ndarray
    entered: np.ndarray  # int16 (cells + 1,)
    body: np.ndarray  # uint16 (cells,)
    features: np.ndarray  # float32 (FEATURES,)


@subroutine
def cost_of(
    layout: Layout, scratch: Scratch, network: Network, trial: Trial, meal: Meal, entered: np.ndarray, moves: int
) -> float:
    """The moves of a route that leaves `entered`, and the network's guess at what that will cost later."""
    if meal.wins:
        return float(moves)
    describe(layout, scratch, entered, moves - meal.length, trial.body[: meal.length + 1], trial.features)
    return moves + np.sqrt(layout.cells) * outlook(network, trial.features)


@subroutine
def adopt_if_proved(
    layout: Layout, start: np.ndarray, meal: Meal, trial: Trial, moves: int, cost: float, plan: Plan
) -> bool:
    """The only way for a route to become the plan. `start` is `entered` as the snake lies now."""
    copy(start, trial.entered)
    if not is_proved(layout, meal, trial.entered, trial.route[:moves], trial.cycle):
        return False
    plan.price[0].cost, plan.price[0].moves = cost, moves
    copy(trial.route, plan.route[:moves])
    copy(trial.cycle, plan.cycle)
    return True


@section
def make_cycle(
    layout: Layout,
    scratch: Scratch,
    meal: Meal,
    entered: np.ndarray,
    cover: np.ndarray,
    moves: int,
    attempt: int,
    cycle: np.ndarray,
) -> bool:
    """Join the cover of a finished route into `cycle`. Each attempt after the first makes another cell the spare."""
    tail_time = moves - meal.length
    copy(cover, cycle)
    for cell in range(layout.cells * (attempt > 0)):
        may_be_spare = layout.exits[cell, STAY] == cell and entered[cell] < tail_time and cover[cell] != cell
        attempt -= may_be_spare
        if attempt == 0:
            pin(layout, scratch, cycle, entered, tail_time, moves, int64(cell), int64(cell), layout.cells)
            break
    return attempt == 0 and join(layout, scratch, cycle, entered, tail_time, meal.food)
