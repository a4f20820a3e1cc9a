"""Puts a route on trial: prices it, and if it is the cheapest so far, asks the proof whether it may be the plan."""

from typing import NamedTuple

import numpy as np

from snake_agents.games.snake.planner.cover import Scratch, join, pin
from snake_agents.games.snake.planner.features import describe
from snake_agents.games.snake.planner.layout import STAY, Layout
from snake_agents.games.snake.planner.outlook import Network, outlook
from snake_agents.games.snake.planner.proof import NOWHERE, Meal, is_proved
from snake_agents.games.snake.planner.routes import copy
from snake_env.core import record, section, subroutine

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
    if attempt > 0:
        spare = nth_spare(layout, entered, cover, tail_time, attempt)
        if spare == NOWHERE:
            return False
        pin(layout, scratch, cycle, entered, tail_time, moves, spare, spare, layout.cells)
    return join(layout, scratch, cycle, entered, tail_time, meal.food)


@subroutine
def nth_spare(layout: Layout, entered: np.ndarray, cover: np.ndarray, tail_time: int, n: int) -> int:
    """Of the free cells that could take the spare's place, counted from 1. NOWHERE if there are fewer."""
    for cell in range(layout.cells):
        if layout.exits[cell, STAY] == cell and entered[cell] < tail_time and cover[cell] != cell:
            n -= 1
            if n == 0:
                return cell
    return NOWHERE
