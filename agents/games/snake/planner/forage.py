"""What the planner does on a map with no cycle: it eats for as long as it can, and proves nothing.

A snake that can *reach its tail* through free cells can go round for ever. So it takes the shortest way to the food
if it can reach its tail afterwards. Otherwise it wanders by moves after which it can, which shifts the free cells
about, until such a way opens. The food stays put, so whole walks are tried out before one is played.
"""

from typing import Any, NamedTuple

import numpy as np

from snake_agents.games.snake.planner.layout import Layout
from snake_agents.games.snake.planner.proof import NOWHERE, Meal, can_enter, lay_body, meal_of
from snake_agents.games.snake.planner.routes import copy
from snake_env.core import draw, int64, kernel, record, subroutine
from snake_env.snake import opposite, tail_blocks

LAPS = 4
"""A route has at most so many moves for each open cell, as the usual patience does."""
WALKS = 24
WORK_A_CELL = 4000
"""No further walk is begun once so many cells have been looked at, for each that the map has."""
CHANCE_STEPS, CHANCE_WEIGHT = 1024, 1.5
"""How finely chance is drawn for a move, and how many free sides it can outweigh."""
STATE = record([("stream", "u8"), ("work", "i8")])


class Pantry(NamedTuple):
    """The room that foraging takes."""

    state: np.ndarray  # STATE (1,)
    route: np.ndarray  # uint8 (LAPS * cells,)
    entered: np.ndarray  # int16 (cells + 1,): the body as the walk has left it
    after: np.ndarray  # int16 (cells + 1,): the same, after moves that are on trial
    arrivals: np.ndarray  # int64 (cells + 1,): all NOWHERE between two searches
    ways_in: np.ndarray  # int64 (cells + 1,)
    queue: np.ndarray  # int64 (cells + 1,)


def pantry_for(cells: int) -> Pantry:
    entered, after = np.zeros((2, cells + 1), np.int16)
    arrivals, ways_in, queue = np.full((3, cells + 1), NOWHERE, np.int64)
    return Pantry(np.zeros(1, STATE), np.zeros(LAPS * cells, np.uint8), entered, after, arrivals, ways_in, queue)


@kernel
def forage(
    layout: Layout, pantry: Pantry, snakes: Any, slots: np.ndarray, routes: np.ndarray, moves: np.ndarray
) -> None:
    """Write each snake's route and its moves. If no walk ends well, it takes any way to the food, as a last meal."""
    state = pantry.state[0]
    for k in range(len(slots)):
        slot, length = slots[k], snakes.lengths[k]
        body = snakes.bodies[k, :length]
        meal = meal_of(layout, body, snakes.headings[k], snakes.foods[k])
        state.stream, state.work, moves[slot] = 0, 0, 0
        for walk in range(WALKS):
            lay_body(pantry.entered, body)
            is_last = walk == WALKS - 1 or state.work > WORK_A_CELL * layout.cells or _is_dead_end(layout, meal)
            moves[slot] = _walk(layout, pantry, meal, walk % 2 == 0, is_last)
            if moves[slot] or is_last:
                break
        copy(pantry.route, routes[slot, : moves[slot]])


@subroutine
def _is_dead_end(layout: Layout, meal: Meal) -> bool:
    """Whether the snake can never come out again from where the food lies."""
    open_sides = 0
    for way in range(4):
        open_sides += layout.neighbours[meal.food, way] != layout.cells
    return open_sides == 1 and meal.length > 1


@subroutine
def _walk(layout: Layout, pantry: Pantry, meal: Meal, hugs: bool, takes_any_way: bool) -> int:
    """Leave a route to the food in the pantry, and return its moves. 0 if this walk comes to none."""
    head, heading = meal.head, meal.heading
    for time in range(len(pantry.route)):
        end = _shortest_way(layout, pantry, meal, head, heading, time)
        if end and (takes_any_way or _keeps_tail_in_reach(layout, pantry, meal, head, time, end)):
            return end
        heading = _wander(layout, pantry, meal, head, heading, time, hugs)
        if heading == NOWHERE:
            break
        head = int64(layout.exits[head, heading])
        pantry.route[time], pantry.entered[head] = heading, time + 1
        if head == meal.food:
            return time + 1
    return 0


@subroutine
def _wander(layout: Layout, pantry: Pantry, meal: Meal, head: int, heading: int, time: int, hugs: bool) -> int:
    """A random way that keeps the tail in reach, or NOWHERE. A snake that hugs prefers cells with few free sides."""
    best, least, choices = NOWHERE, np.inf, 0
    for way in range(4):
        choices += can_enter(pantry.entered, meal, layout.exits[head, way], time + 1)
    for way in range(4):
        cell = layout.exits[head, way]
        if not can_enter(pantry.entered, meal, cell, time + 1) or (way == opposite(heading) and not layout.may_reverse):
            continue
        cost = draw(pantry.state[0], CHANCE_STEPS) / CHANCE_STEPS * CHANCE_WEIGHT
        for side in range(4):
            cost += hugs and pantry.entered[layout.neighbours[cell, side]] <= time - meal.length
        pantry.route[time] = way
        is_forced = choices == 1 and cell != meal.food
        if cost < least and (is_forced or _keeps_tail_in_reach(layout, pantry, meal, head, time, time + 1)):
            best, least = way, cost
    return best


@subroutine
def _shortest_way(layout: Layout, pantry: Pantry, meal: Meal, head: int, heading: int, time: int) -> int:
    """Write the shortest way to the food into the route from `time` on, and return when it ends. 0 if there is none."""
    arrivals, ways_in, queue = pantry.arrivals, pantry.ways_in, pantry.queue
    first_way = int64(draw(pantry.state[0], 4))
    cell, way_in, now, taken, added = head, heading, time, 0, 0
    while now < len(pantry.route) and arrivals[meal.food] == NOWHERE:
        for turn in range(4):
            way = (first_way + turn) & 3
            target = layout.exits[cell, way]
            is_allowed = layout.may_reverse or way != opposite(way_in)
            if is_allowed and arrivals[target] == NOWHERE and can_enter(pantry.entered, meal, target, now + 1):
                arrivals[target], ways_in[target], queue[added] = now + 1, way, target
                added += 1
        if taken == added:
            break
        cell = queue[taken]
        way_in, now, taken = ways_in[cell], arrivals[cell], taken + 1
    end, cell = max(arrivals[meal.food], 0), meal.food
    for step in range(end - 1, time - 1, -1):
        pantry.route[step] = ways_in[cell]
        cell = int64(layout.neighbours[cell, opposite(ways_in[cell])])
    _forget(pantry, added)
    return end


@subroutine
def _keeps_tail_in_reach(layout: Layout, pantry: Pantry, meal: Meal, head: int, time: int, end: int) -> bool:
    """After the moves of the route from `time` to `end`."""
    after, arrivals, queue = pantry.after, pantry.arrivals, pantry.queue
    copy(pantry.entered, after)
    for step in range(time, end):
        head = int64(layout.exits[head, pantry.route[step]])
        after[head] = step + 1
    length = meal.length + (head == meal.food)
    if length == layout.winning_length or length == 1:
        return True
    tail_time, neck = end + 1 - length, layout.neighbours[head, opposite(pantry.route[end - 1])]
    arrivals[head], queue[0] = 0, head
    taken, added, is_in_reach = 0, 1, False
    while taken < added and not is_in_reach:
        for way in range(4):
            cell = layout.exits[queue[taken], way]
            if after[cell] == tail_time:
                gives_way = not tail_blocks(meal.has_fatal_tail, False) and (layout.may_reverse or cell != neck)
                is_in_reach |= taken > 0 or gives_way
            elif after[cell] < tail_time and arrivals[cell] == NOWHERE:
                arrivals[cell], queue[added] = 0, cell
                added += 1
        taken += 1
    _forget(pantry, added)
    return is_in_reach


@subroutine
def _forget(pantry: Pantry, queued: int) -> None:
    """Clear the marks of a search, and count its work."""
    for k in range(queued):
        pantry.arrivals[pantry.queue[k]] = NOWHERE
    pantry.state[0].work += queued + 1
