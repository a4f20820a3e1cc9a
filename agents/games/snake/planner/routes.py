"""Proposes routes that reach the food in a given number of moves, by a beam search.

Knowing the number of moves, we know which cells will be the body after the meal: those entered from
`moves - length` on. So each step can be judged by what it does to the space that will then be free.
"""

from typing import Any, NamedTuple

import numpy as np

from snake_agents.games.snake.planner.cover import Scratch, pin
from snake_agents.games.snake.planner.layout import Layout
from snake_agents.games.snake.planner.proof import LONG_AGO, Meal, can_enter
from snake_env.core import int64, record, rule, section, subroutine
from snake_env.snake import opposite

FAR = 20_000
NODE = record([("head", "i8"), ("heading", "i8"), ("wall_time", "i8"), ("untidy", "f8")])
"""The end of a route. `wall_time` is when the snake was last beside a wall."""
STEP = record([("parent", "i4"), ("way", "i4"), ("untidy", "f8")])


# The traits of a step: what it may do to the free space.
TRAITS = TURNS, LEAVES_STREETS, WALLS_BESIDE, BODY_BESIDE, YOUTH_BESIDE, CUTS, CUT_LASTS = range(7)


class Origin(NamedTuple):
    """The position that routes start from."""

    entered: np.ndarray  # int16 (cells + 1,)
    cover: np.ndarray  # uint16 (cells + 1,): one that holds the body
    wall_time: np.ndarray  # int64 (1,)
    weights: np.ndarray  # float64: of each of the TRAITS, at this length


class Beam(NamedTuple):
    """The routes in hand. Those of even length are in half 0, and those of odd length in half 1."""

    nodes: np.ndarray  # NODE (2, width)
    entered: np.ndarray  # int16 (2, width, cells + 1)
    covers: np.ndarray  # uint16 (2, width, cells + 1)
    history: np.ndarray  # int16 (most moves, width): 4 * parent + way
    steps: np.ndarray  # STEP (4 * width,)
    to_go: np.ndarray  # int16 (cells + 1,): what `measure_to_go` found for these routes' length
    crowd: np.ndarray  # int16 (cells + 1,): how many routes end on each cell; all 0 between calls


@subroutine
def copy(source: np.ndarray, target: np.ndarray) -> None:
    for k in range(len(target)):
        target[k] = source[k]


@rule
def last_touched(layout: Layout, entered: np.ndarray, wall_time: int, cell: int) -> int:
    """All walls count as one, although a walk can go round some."""
    return wall_time if cell == layout.cells else int64(entered[cell])


@rule
def cut_time(layout: Layout, entered: np.ndarray, tail_time: int, wall_time: int, cell: int, way: int) -> int:
    """If stepping into `cell` cuts the free space in two, when the body that it meets was entered. Else LONG_AGO."""
    ahead = layout.neighbours[cell, way]
    left_way, right_way = (way + 3) & 3, (way + 1) & 3
    left_is_free = entered[layout.neighbours[cell, left_way]] < tail_time
    right_is_free = entered[layout.neighbours[cell, right_way]] < tail_time
    met = LONG_AGO
    if entered[ahead] >= tail_time:
        if left_is_free and right_is_free:
            met = last_touched(layout, entered, wall_time, ahead)
    else:
        if left_is_free:
            met = last_touched(layout, entered, wall_time, layout.neighbours[ahead, left_way])
        if right_is_free:
            met = max(met, last_touched(layout, entered, wall_time, layout.neighbours[ahead, right_way]))
    return met if met >= tail_time else LONG_AGO


@subroutine
def measure_to_go(
    layout: Layout,
    scratch: Scratch,
    start: Origin,
    ways: np.ndarray,
    may_cut: bool,
    meal: Meal,
    moves: int,
    to_go: np.ndarray,
) -> int:
    """Fill `to_go` with each cell's distance to the food, for a head that eats at time `moves`. Returns the head's."""
    queue, entered, wall_time = scratch.queue, start.entered, start.wall_time[0]
    tail_time, from_head = moves - meal.length, FAR
    to_go[:] = FAR
    to_go[meal.food], queue[0] = 0, meal.food
    taken, added = 0, int(can_enter(entered, meal, meal.food, moves))
    while taken < added:
        cell = int64(queue[taken])
        taken += 1
        distance = to_go[cell] + 1
        for way in range(4):
            before = int64(layout.neighbours[cell, opposite(way)])
            is_new = to_go[before] == FAR and distance < moves and can_enter(entered, meal, before, moves - distance)
            if ways[before, way] != cell or not (is_new or before == meal.head):
                continue
            if may_cut or cut_time(layout, entered, tail_time, wall_time, cell, way) == LONG_AGO:
                if before == meal.head:
                    from_head = min(from_head, distance)
                if is_new:
                    to_go[before], queue[added] = distance, before
                    added += 1
    return from_head


@subroutine
def untidiness(
    layout: Layout, weights: np.ndarray, entered: np.ndarray, node: Any, way: int, tail_time: int, length: int
) -> float:
    """A quick guess at the harm that a step does, to choose which routes are worth ranking."""
    cell = int64(layout.neighbours[node.head, way])
    walls, bodies, youth = 0, 0, 0
    for side in range(4):
        beside = layout.neighbours[cell, side]
        if beside == layout.cells:
            walls += 1
        elif entered[beside] >= tail_time:
            bodies += 1
            youth += entered[beside] - tail_time
    harm = weights[TURNS] * (way != node.heading)
    harm += weights[LEAVES_STREETS] * (layout.streets[node.head, way] != cell)
    harm += weights[WALLS_BESIDE] * walls + weights[BODY_BESIDE] * bodies
    harm += weights[YOUTH_BESIDE] * youth / length
    met = cut_time(layout, entered, tail_time, node.wall_time, cell, way)
    if met != LONG_AGO:
        harm += weights[CUTS] + weights[CUT_LASTS] * (met - tail_time) / length
    return harm


@section
def grow_routes(
    layout: Layout, scratch: Scratch, start: Origin, beam: Beam, ways: np.ndarray, meal: Meal, moves: int, approach: Any
) -> int:
    """Leave routes of `moves` moves to the food in the beam, the tidiest first, and return how many."""
    root, count = beam.nodes[0, 0], int64(1)
    root.head, root.heading, root.wall_time, root.untidy = meal.head, meal.heading, start.wall_time[0], 0
    copy(start.entered, beam.entered[0, 0])
    copy(start.cover, beam.covers[0, 0])
    for time in range(1, moves + 1):
        listed = list_steps(layout, beam, start.weights, ways, meal, moves, time, count)
        count = take_steps(layout, scratch, beam, meal, moves, time, listed, approach)
        if count == 0:
            break
    return count


@subroutine
def list_steps(
    layout: Layout, beam: Beam, weights: np.ndarray, ways: np.ndarray, meal: Meal, moves: int, time: int, count: int
) -> int:
    """List the steps from `count` routes that can still eat on time, the tidiest first. Returns how many."""
    steps, listed, tail_time, half = beam.steps, 0, moves - meal.length, (time - 1) % 2
    for parent in range(count):
        node, entered = beam.nodes[half, parent], beam.entered[half, parent]
        for way in range(4):
            cell = int64(ways[node.head, way])
            if time + beam.to_go[cell] > moves or (cell == meal.food and time < moves):
                continue
            if not can_enter(entered, meal, cell, time) or (way == opposite(node.heading) and not layout.may_reverse):
                continue
            untidy = node.untidy + tie_break(cell, way, time)
            if time >= tail_time:
                untidy += untidiness(layout, weights, entered, node, way, tail_time, meal.length)
            place = listed
            while place and steps[place - 1].untidy > untidy:
                steps[place] = steps[place - 1]
                place -= 1
            steps[place].parent, steps[place].way, steps[place].untidy = parent, way, untidy
            listed += 1
    return listed


@rule
def tie_break(cell: int, way: int, time: int) -> float:
    """A scrambled number from 0 to 1, so that the beam does not fill with routes that all lean one way."""
    return (cell * 167 + way * 101 + time * 59) % 256 / 256


@subroutine
def take_steps(
    layout: Layout, scratch: Scratch, beam: Beam, meal: Meal, moves: int, time: int, listed: int, approach: Any
) -> int:
    """Make routes of the first few steps after which a cover still holds the body. Returns how many."""
    old, new, tail_time, count = (time - 1) % 2, time % 2, moves - meal.length, 0
    width = approach.width
    # Routes should differ. Before the tail's time, those that end on one cell leave the same body.
    most_on_a_cell = 1 if time <= tail_time else width if time == moves else (width + 1) // 2
    for k in range(listed):
        step = beam.steps[k]
        parent = beam.nodes[old, step.parent]
        cell = int64(layout.neighbours[parent.head, step.way])
        if count == width or beam.crowd[cell] == most_on_a_cell:
            continue
        node, entered, cover = beam.nodes[new, count], beam.entered[new, count], beam.covers[new, count]
        copy(beam.entered[old, step.parent], entered)
        copy(beam.covers[old, step.parent], cover)
        entered[cell] = time
        if time > tail_time and cover[parent.head] != cell and not meal.wins:
            if not pin(layout, scratch, cover, entered, tail_time, time, parent.head, cell, approach.pin_effort):
                continue
        node.head, node.heading, node.untidy = cell, step.way, step.untidy
        node.wall_time = time if is_by_a_wall(layout, cell) else parent.wall_time
        beam.history[time - 1, count] = 4 * step.parent + step.way
        beam.crowd[cell] += 1
        count += 1
    for k in range(count):
        beam.crowd[beam.nodes[new, k].head] = 0
    return count


@rule
def is_by_a_wall(layout: Layout, cell: int) -> bool:
    around = layout.neighbours
    return max(around[cell, 0], around[cell, 1], around[cell, 2], around[cell, 3]) == layout.cells


@subroutine
def write_route(beam: Beam, rank: int, route: np.ndarray) -> None:
    """The ways of the route that is `rank` in the beam, which has as many moves as `route` has room for."""
    for step in range(len(route) - 1, -1, -1):
        rank, route[step] = divmod(beam.history[step, rank], 4)
