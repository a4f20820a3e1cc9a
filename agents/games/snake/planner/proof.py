"""Why the planner never loses. No code that proposes or ranks routes needs to be right for that.

A *cycle* gives the cell after each cell. A body is *safe* if one cycle passes through every open cell, and
meets the body's cells in their order from tail to head. Then the cell after the head is free or is the
tail, so the snake can go there, and is safe again by the same cycle. Going on, it reaches any food.

Where the tail may be in the way, as a fatal one always is, the cycle must run along the body with no gaps. Every
free cell then lies between the head and the tail, and there is one until the game is won. So the cell after the
head is never the tail.

With closed edges and two odd sides no cycle has every cell, so one is left out: the *spare*. It must be able
to stand in for a cell of the cycle, its *twin*. When the food is on the spare, the two change places.

The argument trusts four things outside this file:
- `layout.py` describes the board and the actions truly, and its fixed cycle makes a new game safe.
- `plan_meals` always offers the route of `follow_cycle`, and keeps the cycle of the route that it takes.
- `Planner` plays that route to its end.
- The snake does not starve first. No route is longer than two laps, and the usual patience is at least four.

A body is kept as `entered`, the time at which the head last came to each cell. Now is time 0, so the
tail of a snake of length n was entered at 1 - n.
"""

from typing import NamedTuple

import numpy as np

from snake_agents.games.snake.planner.layout import STAY, Layout
from snake_env.core import int64, rule, subroutine
from snake_env.snake import opposite, tail_blocks

LONG_AGO, FOREVER = -20_000, 30_000
"""`entered` for a free cell, and for a wall."""
NOWHERE = -1


class Meal(NamedTuple):
    """A position, and so the next thing to do."""

    head: int
    heading: int
    length: int
    food: int
    wins: bool  # whether eating ends the game, so that nothing need be safe afterwards
    has_fatal_tail: bool


def safe_means_won(layout: Layout) -> bool:
    """A snake that fills a cycle with a spare must follow its own tail, which so must never be in the way."""
    has_spare, tail_gives_way = layout.size < layout.cells, layout.may_branch
    return tail_gives_way or not has_spare


@rule
def meal_of(layout: Layout, body: np.ndarray, heading: int, food: int) -> Meal:
    wins = len(body) + 1 == layout.winning_length
    return Meal(int64(body[0]), int64(heading), len(body), int64(food), wins, layout.has_fatal_tail)


@subroutine
def lay_body(entered: np.ndarray, body: np.ndarray) -> None:
    """Fill `entered` for this body, which is given head first."""
    entered[:] = LONG_AGO
    entered[len(entered) - 1] = FOREVER
    for age in range(len(body)):
        entered[body[age]] = -age


@rule
def can_enter(entered: np.ndarray, meal: Meal, cell: int, time: int) -> bool:
    """Whether the tail has left `cell` by then, or gives way there."""
    return entered[cell] + tail_blocks(meal.has_fatal_tail, cell == meal.food) <= time - meal.length


@rule
def way_to(exits: np.ndarray, cell: int, target: int) -> int:
    for way in range(4):
        if exits[cell, way] == target:
            return way
    return NOWHERE


@subroutine
def is_proved(layout: Layout, meal: Meal, entered: np.ndarray, route: np.ndarray, cycle: np.ndarray) -> bool:
    """Whether `route` can be played, ends on the food, and leaves a body that `cycle` makes safe.

    `entered` is moved on along the route.
    """
    if len(route) == 0:
        return False
    head, heading = meal.head, meal.heading
    for step in range(len(route)):
        way, time = route[step], step + 1
        if way >= STAY or (way == opposite(heading) and not layout.may_reverse):
            return False
        head, heading = layout.exits[head, way], way
        eats, is_last = head == meal.food, time == len(route)
        if eats != is_last or not can_enter(entered, meal, head, time):
            return False
        entered[head] = time
    if meal.wins:
        return True
    if cycle[head] == layout.neighbours[head, opposite(heading)] and not layout.may_reverse:
        return False
    return is_safe(layout, entered, head, len(route) - meal.length, cycle)


@subroutine
def is_safe(layout: Layout, entered: np.ndarray, head: int, tail_time: int, cycle: np.ndarray) -> bool:
    """The invariant, for the body of the cells entered from `tail_time` on.

    A walk that first returns to the head after `size` steps has met `size` different cells. On the way,
    `due` is the time of the body cell that must come next.
    """
    cell, due = head, tail_time
    for step in range(1, layout.size + 1):
        if cycle[cell] == layout.cells or way_to(layout.exits, cell, cycle[cell]) == NOWHERE:
            return False
        cell = cycle[cell]
        if (cell == head) != (step == layout.size):
            return False
        if entered[cell] == due:
            due += 1
        elif due > tail_time and not layout.may_branch:
            return False
    met_the_whole_body = due == entered[head] + 1
    return met_the_whole_body and (layout.size == layout.cells or before_twin(layout, cycle) != NOWHERE)


@subroutine
def before_twin(layout: Layout, cycle: np.ndarray) -> int:
    """A cell from which the cycle could go through the spare, and skip one cell in its place."""
    for spare in range(layout.cells):
        if cycle[spare] == spare:
            for way in range(4):
                before = layout.neighbours[spare, way]
                if before != layout.cells and way_to(layout.exits, spare, cycle[cycle[before]]) != NOWHERE:
                    return before
    return NOWHERE


@subroutine
def follow_cycle(layout: Layout, meal: Meal, entered: np.ndarray, cycle: np.ndarray, route: np.ndarray) -> int:
    """Write the route along `cycle` to the food, and return its length. For a safe body that is never 0.

    `entered` is moved on along the route, and `cycle` changes if the spare takes its twin's place.
    """
    swap_at = before_twin(layout, cycle) if cycle[meal.food] == meal.food else NOWHERE
    head = meal.head
    for time in range(1, len(route) + 1):
        twin = cycle[head]
        # The twin is about to leave the cycle, so it must not be part of the body. Within two laps it is not.
        if head == swap_at and (meal.wins or entered[twin] < time - meal.length):
            cycle[head], cycle[meal.food], cycle[twin] = meal.food, cycle[twin], twin
        way = way_to(layout.exits, head, cycle[head])
        head = cycle[head]
        if way == NOWHERE or not can_enter(entered, meal, head, time):
            return 0
        route[time - 1], entered[head] = way, time
        if head == meal.food:
            return time
    return 0
