"""Plans the way to one meal.

The route along the present cycle is always safe, so it is the first plan. Each *approach* then proposes
routes of a few lengths, from the shortest up. A longer route often wins, since it can tidy the board.
"""

from typing import Any, NamedTuple

import numpy as np

from snake_agents.games.snake.planner.cover import Scratch, pin
from snake_agents.games.snake.planner.layout import Layout
from snake_agents.games.snake.planner.outlook import Network
from snake_agents.games.snake.planner.proof import LONG_AGO, Meal, follow_cycle, lay_body, meal_of
from snake_agents.games.snake.planner.routes import (
    FAR,
    Beam,
    Origin,
    copy,
    grow_routes,
    is_by_a_wall,
    measure_to_go,
    write_route,
)
from snake_agents.games.snake.planner.trial import SPARES_TRIED, Plan, Trial, adopt_if_proved, cost_of, make_cycle
from snake_env.core import int64, kernel, section

FIRST_STRIDE = 8
STREET_PERIOD = 4
"""Routes along the streets differ in length by whole trips round a block."""
EXTRA_MOVES, CELLS_AN_EXTRA_MOVE = 8, 8
"""A route may be longer than the first plan by so many moves, and by one more for each so many cells of the snake."""


class Tools(NamedTuple):
    approaches: np.ndarray  # APPROACH, from effort.py
    step_weights: np.ndarray  # float64 (2, traits): on an empty board, and on a full one
    network: Network
    scratch: Scratch
    start: Origin
    beam: Beam
    trial: Trial
    plan: Plan


@kernel
def plan_meals(
    layout: Layout,
    tools: Tools,
    snakes: Any,
    slots: np.ndarray,
    cycles: np.ndarray,
    routes: np.ndarray,
    moves: np.ndarray,
) -> None:
    """Write each snake's route and its moves, and replace its cycle. With no proved route, its moves are 0."""
    start, trial, plan = tools.start, tools.trial, tools.plan
    for k in range(len(slots)):
        slot, length = slots[k], snakes.lengths[k]
        body = snakes.bodies[k, :length]
        meal = meal_of(layout, body, snakes.headings[k], snakes.foods[k])
        lay_body(start.entered, body)
        best = plan.price[0]
        best.cost, best.moves = np.inf, 0

        copy(start.entered, trial.entered)
        copy(cycles[slot], trial.cycle)
        along = follow_cycle(layout, meal, trial.entered, trial.cycle, trial.route)
        if along:
            cost = cost_of(layout, tools.scratch, tools.network, trial, meal, trial.entered, along)
            adopt_if_proved(layout, start.entered, meal, trial, along, cost, plan)

        fewest = set_out(layout, tools, meal, body, layout.rings if layout.has_rings else cycles[slot])
        most = len(plan.route)
        if best.moves:
            most = min(most, best.moves + EXTRA_MOVES + length // CELLS_AN_EXTRA_MOVE)
        for approach in tools.approaches:
            if length <= approach.most_fill * layout.cells:
                try_approach(layout, tools, approach, meal, fewest, most)

        moves[slot] = best.moves
        if best.moves:
            copy(plan.route, routes[slot, : best.moves])
            copy(plan.cycle, cycles[slot])


@section
def set_out(layout: Layout, tools: Tools, meal: Meal, body: np.ndarray, loops: np.ndarray) -> int:
    """Make `tools.start`, fitting the body into `loops`. Returns the moves after which what did not fit is gone."""
    start, fill = tools.start, meal.length / layout.cells
    for trait in range(len(start.weights)):
        start.weights[trait] = (1 - fill) * tools.step_weights[0, trait] + fill * tools.step_weights[1, trait]
    start.wall_time[0] = LONG_AGO
    for age in range(meal.length):
        if is_by_a_wall(layout, int64(body[age])):
            start.wall_time[0] = -age
            break
    copy(loops, start.cover)
    if meal.wins:
        return 1
    for age in range(1, meal.length):
        cell, target, now = int64(body[age]), int64(body[age - 1]), int64(0)
        if start.cover[cell] != target:
            if not pin(layout, tools.scratch, start.cover, start.entered, 1 - age, now, cell, target, layout.cells):
                return meal.length + 1 - age
    return 1


@section
def try_approach(layout: Layout, tools: Tools, approach: Any, meal: Meal, fewest: int, most: int) -> None:
    ways = layout.streets if approach.on_streets else layout.exits
    period = STREET_PERIOD if approach.on_streets else layout.period
    first = moves = soonest(layout, tools, ways, approach.may_cut, meal, fewest, most)
    successes = failures = 0
    while moves <= most and successes < approach.lengths and failures < approach.patience:
        shortest = measure_to_go(
            layout, tools.scratch, tools.start, ways, approach.may_cut, meal, moves, tools.beam.to_go
        )
        if shortest < FAR and (shortest - moves) % period:  # No route has this many moves.
            moves += (shortest - moves) % period
            continue
        found = grow_routes(layout, tools.scratch, tools.start, tools.beam, ways, meal, moves, approach)
        for rank in range(min(found, approach.finalists)):
            try_route(layout, tools, meal, moves, rank)
        successes += found > 0
        failures += found == 0
        skipped_for_growth = int((moves - first) * approach.growth / period)
        skipped_for_failures = 2 * failures // approach.patience  # One, once half of the patience is gone.
        moves += period * (1 + skipped_for_growth + skipped_for_failures)


@section
def soonest(layout: Layout, tools: Tools, ways: np.ndarray, may_cut: bool, meal: Meal, fewest: int, most: int) -> int:
    """The fewest moves in which the food may be in reach, or `most` + 1. It strides up, and then halves the gap."""
    low, high, stride = fewest, most + 1, FIRST_STRIDE
    while low < high:
        moves = min(low + stride, (low + high) // 2)
        if measure_to_go(layout, tools.scratch, tools.start, ways, may_cut, meal, moves, tools.beam.to_go) <= moves:
            high = moves
        else:
            low, stride = moves + 1, 2 * stride
    return low


@section
def try_route(layout: Layout, tools: Tools, meal: Meal, moves: int, rank: int) -> None:
    """Make a finished route of the beam the plan, if it is cheaper and can be proved."""
    beam, trial = tools.beam, tools.trial
    entered, cover = beam.entered[moves % 2, rank], beam.covers[moves % 2, rank]
    cost = cost_of(layout, tools.scratch, tools.network, trial, meal, entered, moves)
    if cost >= tools.plan.price[0].cost:
        return
    write_route(beam, rank, trial.route[:moves])
    other_spares = SPARES_TRIED if layout.size < layout.cells else 0
    for attempt in range(1 + other_spares):
        if meal.wins or make_cycle(layout, tools.scratch, meal, entered, cover, moves, attempt, trial.cycle):
            if adopt_if_proved(layout, tools.start.entered, meal, trial, moves, cost, tools.plan):
                return
