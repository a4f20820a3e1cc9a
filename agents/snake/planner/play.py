"""Plays the planner's moves for a batch of games, planning afresh at each meal or surprise."""

from typing import NamedTuple

import numpy as np

from snake_agents.snake.planner.cover import Ground, copy, force, is_safe
from snake_agents.snake.planner.outlook import FAR, Net
from snake_agents.snake.planner.search import (
    LONG_AGO,
    Beam,
    Goal,
    bound_distances,
    can_enter,
    clone,
    follow_cycle,
    search,
)
from snake_env.core import kernel, record, routine

MIND = record([(name, "i4") for name in ("length", "food", "spare", "planned", "played")])


class Memory(NamedTuple):
    """The position that each game was last asked about, its plan, and the cycle that will hold the body after it."""

    minds: np.ndarray  # MIND (n,)
    bodies: np.ndarray  # int32 (n, cells)
    routes: np.ndarray  # uint8 (n, depths)
    links: np.ndarray  # uint8 (n, cells + 1)
    first_links: np.ndarray  # uint8 (cells + 1,): the fixed cycle; all 0 if the board has none
    first_spare: int


class Asked(NamedTuple):
    slots: np.ndarray  # int64 (m,): the games' rows in the memory
    bodies: np.ndarray  # int32 (m, longest)
    lengths: np.ndarray  # int64 (m,)
    foods: np.ndarray  # int64 (m,)
    headings: np.ndarray  # int64 (m,)
    winning_length: int
    reverse: bool  # whether a short snake may turn straight back


@routine
def lay_trail(trail: np.ndarray, body: np.ndarray) -> None:
    trail[:] = LONG_AGO
    for age in range(len(body)):
        trail[body[age]] = -age


@routine
def plant_root(ground: Ground, beam: Beam, memory: Memory, slot: int, body: np.ndarray, heading: int) -> None:
    """Make row 0 the position, with as much of the body as fits, from the head back, pinned in its cover."""
    root, trail, trial = beam.nodes[0], beam.trails[0], len(beam.nodes) - 2
    root.head, root.heading, root.since, root.spare, root.untidy = body[0], heading, 0, memory.minds[slot].spare, 0
    lay_trail(trail, body)
    copy(memory.links[slot], beam.links[0])
    for age in range(1, len(body)):
        way = 0
        while ground.neighbours[body[age], way] != body[age - 1]:
            way += 1
        if not beam.links[0, body[age]] >> way & 1:
            clone(beam, 0, trial)
            beam.nodes[trial].since = -age
            if not force(ground, beam.links[trial], trail, beam.nodes[trial], body[age], way):
                return
            clone(beam, trial, 0)
        root.since = -age


@routine
def plan(ground: Ground, beam: Beam, net: Net, memory: Memory, asked: Asked, k: int) -> int:
    """Find a route after which the invariant holds, remember it, and return its length, or 0."""
    slot, length, best = asked.slots[k], asked.lengths[k], len(beam.nodes) - 1
    goal = Goal(asked.foods[k], length, length + 1 == asked.winning_length, 1)
    plant_root(ground, beam, memory, slot, asked.bodies[k, :length], asked.headings[k])
    clone(beam, 0, best)
    node, known = beam.nodes[best], 0
    node.since, node.spare = 1 - length, memory.minds[slot].spare
    copy(memory.links[slot], beam.links[best])
    if is_safe(ground, beam.links[best], beam.trails[best], node):
        known = follow_cycle(ground, beam, goal)
        if beam.route[0] ^ 2 == asked.headings[k] and not asked.reverse:
            known = 0
    if length > 2:
        goal = Goal(goal.food, length, goal.last, min(length, known if known else length))
    bound_distances(ground, beam, goal)
    known = search(ground, beam, net, goal, known, asked.reverse)
    if known:
        copy(beam.route, memory.routes[slot])
        copy(beam.links[best], memory.links[slot])
        memory.minds[slot].spare = beam.nodes[best].spare
    return known


@routine
def rank_by_room(ground: Ground, beam: Beam, goal: Goal, body: np.ndarray, costs: np.ndarray) -> None:
    """With no safe plan, prefer the move that keeps the most cells in reach, and then the one nearer the food."""
    arrival, queue, trail = ground.marks, ground.queue, beam.trails[0]
    lay_trail(trail, body)
    for way in range(4):
        first = ground.neighbours[body[0], way]
        if first == ground.cells or not can_enter(trail, goal, first, 1):
            continue
        arrival[: ground.cells], arrival[ground.cells] = FAR, 0
        arrival[first], queue[0], taken, added = 1, first, 0, 1
        while taken < added:
            time = arrival[queue[taken]] + 1
            for other in ground.neighbours[queue[taken]]:
                if arrival[other] == FAR and can_enter(trail, goal, other, time - (first == goal.food)):
                    arrival[other], queue[added] = time, other
                    added += 1
            taken += 1
        costs[way] = 1 + ground.cells - added + ground.apart[first, goal.food] / ground.cells


@routine
def is_same(memory: Memory, slot: int, body: np.ndarray, food: int) -> bool:
    """Whether this is the very position that was asked about last."""
    same = (memory.minds[slot].length == len(body)) & (memory.minds[slot].food == food)
    for k in range(len(body)):
        same &= memory.bodies[slot, k] == body[k]
    return same


@routine
def is_next(ground: Ground, memory: Memory, slot: int, body: np.ndarray, food: int) -> bool:
    """Whether the planned move leads here from the position that was asked about last."""
    mind, before = memory.minds[slot], memory.bodies[slot]
    if mind.planned == 0:
        return False
    head = ground.neighbours[before[0], memory.routes[slot, mind.played]]
    ate = head == mind.food
    follows = (body[0] == head) & (len(body) == mind.length + ate) & (ate | (food == mind.food))
    for k in range(1, len(body)):
        follows &= body[k] == before[k - 1]
    return follows


@kernel
def choose(ground: Ground, beam: Beam, net: Net, memory: Memory, asked: Asked, costs: np.ndarray) -> None:
    """Fill rows of `costs`, which start as inf: 0 for the planned move, or with no plan 1 or more by preference.

    The plan moves on only when the position does, so asking again changes nothing.
    """
    for k in range(len(costs)):
        slot, body, food = asked.slots[k], asked.bodies[k, : asked.lengths[k]], asked.foods[k]
        mind = memory.minds[slot]
        if not is_same(memory, slot, body, food):
            if is_next(ground, memory, slot, body, food):
                mind.played += 1
            else:
                copy(memory.first_links, memory.links[slot])
                mind.spare, mind.planned = memory.first_spare, 0
            if mind.played >= mind.planned:
                mind.played, mind.planned = 0, plan(ground, beam, net, memory, asked, k)
            mind.length, mind.food = len(body), food
            copy(body, memory.bodies[slot, : len(body)])
        if mind.planned == 0:
            rank_by_room(ground, beam, Goal(food, len(body), False, 1), body, costs[k])
        else:
            costs[k, memory.routes[slot, mind.played]] = 0
