"""Proves that a position of Snake is lost, by a search of every way to go on from it.

The food to come is unknown, so the search takes the best case twice over: after the present meal the
snake grows no more, and yet every move counts as a meal towards the win. A longer snake covers all that
a shorter one does on the same walk, so a walk that crashes here crashes under any food.
"""

from typing import NamedTuple

import numpy as np

from snake_agents.games.player import FIRST
from snake_env.core import kernel, record
from snake_env.snake import SnakeBatch, Snakes, opposite, street_exits, tail_blocks

WORK = 2_000_000
"""The cells that one search may look at before it gives up."""
NEVER = -(2**30)
STEP = record([(name, "i8") for name in ("head", "heading", "length", "meals_left", "tried", "entered_before")])


class Ways(NamedTuple):
    exits: np.ndarray  # int64 (cells, 4): the cell in each direction, or `cells` for a wall or a move not on offer
    reverse: bool  # whether the snake has an action that turns straight back
    has_fatal_tail: bool


class Walk(NamedTuple):
    steps: np.ndarray  # STEP (horizon + 1,): the snake after each move of the walk that is being tried
    entered: np.ndarray  # int64 (cells,): the move at which the head last entered each cell
    queue: np.ndarray  # int64 (cells + 1,)
    queued: np.ndarray  # bool (cells,): all False between two floods


def is_proved_lost(batch: SnakeBatch, snakes: Snakes, work: int = WORK) -> bool:
    """Whether the first of `snakes` must crash in the first game of `batch`. False proves nothing."""
    cells, length = batch.cells, int(snakes.lengths[0])
    exits = batch.world.neighbours.astype(np.int64)
    exits[np.append(batch.walls_of(FIRST), True)[exits]] = cells
    if batch.kwargs["actions"] == "streets":
        exits[~street_exits(batch.width, batch.height)] = cells

    horizon = length + 2  # By then the snake has outlived every cell of its present body.
    steps, entered = np.zeros(horizon + 1, STEP), np.full(cells, NEVER, np.int64)
    root = steps[0]
    root.head, root.heading = snakes.bodies[0, 0], snakes.headings[0]
    root.length, root.meals_left = length, batch.winning_length - length
    entered[snakes.bodies[0, :length]] = -np.arange(length)
    walk = Walk(steps, entered, np.zeros(cells + 1, np.int64), np.zeros(cells, np.bool_))
    return _every_walk_crashes(
        Ways(exits, batch.may_reverse, batch.site.has_fatal_tail), walk, int(snakes.foods[0]), work
    )


@kernel
def _every_walk_crashes(ways: Ways, walk: Walk, food: int, work: int) -> bool:
    """Depth first. It gives up at a walk that may win or reaches the horizon, and when the work is spent."""
    wall, moves = len(ways.exits), 0
    while moves >= 0:
        here = walk.steps[moves]
        if here.tried == 4:
            walk.entered[here.head] = here.entered_before
            moves -= 1
            continue
        way = here.tried
        here.tried += 1
        target = ways.exits[here.head, way]
        if target == wall or (way == opposite(here.heading) and not ways.reverse):
            continue
        has_eaten = here.length > walk.steps[0].length
        eats = target == food and not has_eaten
        if walk.entered[target] + here.length + tail_blocks(ways.has_fatal_tail, eats) > moves + 1:
            continue

        moves += 1
        there = walk.steps[moves]
        there.head, there.heading, there.length = target, way, here.length + eats
        there.meals_left = here.meals_left - (eats or has_eaten)
        there.entered_before, walk.entered[target] = walk.entered[target], moves
        if there.meals_left == 0 or moves == len(walk.steps) - 1 or work <= 0:
            return False
        is_shut_in, looked_at = _flood(ways, walk, moves)
        there.tried = 4 if is_shut_in else 0
        work -= looked_at
    return True


@kernel
def _flood(ways: Ways, walk: Walk, moves: int) -> tuple[bool, int]:
    """Whether the free cells in reach run out before the body opens a way or a win can come; and the work done."""
    here, wall = walk.steps[moves], len(ways.exits)
    closed_for = here.length + tail_blocks(ways.has_fatal_tail, False)
    needed = min(here.meals_left, closed_for - 1)  # The moves to last out. The head's own cell opens the last.
    walk.queue[0], taken, room = here.head, 0, 0
    while taken <= room < needed:
        for cell in ways.exits[walk.queue[taken]]:
            if cell == wall or walk.queued[cell]:
                continue
            wait = walk.entered[cell] + closed_for - (moves + 1)
            if wait > 0:
                needed = min(needed, wait)
            else:
                room += 1
                walk.queue[room], walk.queued[cell] = cell, True
        taken += 1
    for k in range(1, room + 1):
        walk.queued[walk.queue[k]] = False
    return room < needed, room + 1
