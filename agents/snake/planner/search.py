"""Plans the way to one meal: a beam search over routes that each keep a cover of the board.

The head stands at time 0, and the body's cells were entered at times 0, -1, ... A route that eats
at time t leaves the cells entered from t - length on as the body.
"""

from typing import Any, NamedTuple

import numpy as np

from snake_agents.snake.cycle import NO_SPARE
from snake_agents.snake.planner.cover import Ground, before_twin, copy, force, settle
from snake_agents.snake.planner.outlook import FAR, Net, outlook
from snake_env.core import record, routine, rule

LONG_AGO = -(2**14)
DETOURS = 4
"""The beam holds routes of this many lengths, two moves apart, with equal room for each."""

NODE = record([(name, "i4") for name in ("head", "heading", "since", "spare", "untidy")])
STEP = record([(name, "i4") for name in ("parent", "direction", "arrival", "untidy")])


class Beam(NamedTuple):
    """Nodes at even depths use the first half of the rows, and those at odd depths the second."""

    nodes: np.ndarray  # NODE (2 * room + 2,); the last two rows are for trials and for the best plan
    trails: np.ndarray  # int16 (2 * room + 2, cells + 1)
    links: np.ndarray  # uint8 (2 * room + 2, cells + 1)
    history: np.ndarray  # int32 (depths, room): 4 * parent + direction
    steps: np.ndarray  # STEP (4 * room,)
    ranking: np.ndarray  # int64 (4 * room,)
    to_go: np.ndarray  # int16 (depths, cells + 1, 4): a bound on the moves to the food, by time and heading
    route: np.ndarray  # uint8 (depths,): the best plan's directions


class Goal(NamedTuple):
    food: int
    length: int
    last: bool  # whether this meal wins, so that nothing need be safe after it
    horizon: int  # the time up to which `to_go` knows the body


@rule
def can_enter(trail: np.ndarray, goal: Goal, cell: int, time: int) -> bool:
    return trail[cell] + (cell == goal.food) <= time - goal.length


@rule
def clone(beam: Beam, source: int, target: int) -> None:
    beam.nodes[target] = beam.nodes[source]
    copy(beam.trails[source], beam.trails[target])
    copy(beam.links[source], beam.links[target])


@routine
def bound_distances(ground: Ground, beam: Beam, goal: Goal) -> None:
    """Moves to the food for a head that avoids today's body as it empties, and never turns straight back."""
    to_go, trail = beam.to_go, beam.trails[0]
    for cell in range(ground.cells):
        to_go[goal.horizon, cell, :] = ground.apart[goal.food, cell]
    to_go[goal.horizon, ground.cells, :] = FAR
    for time in range(goal.horizon - 1, 0, -1):
        to_go[time] = FAR
        for cell in range(ground.cells):
            if can_enter(trail, goal, cell, time):
                best, second, best_way = FAR, FAR, -1
                for way in range(4):
                    moves = to_go[time + 1, ground.neighbours[cell, way], way] + 1
                    moves = moves if ground.exits[cell] >> way & 1 else FAR
                    second = min(second, max(best, moves))
                    best_way = way if moves < best else best_way
                    best = min(best, moves)
                for heading in range(4):
                    to_go[time, cell, heading] = (cell != goal.food) * (second if heading ^ 2 == best_way else best)


@routine
def follow_cycle(ground: Ground, beam: Beam, goal: Goal) -> int:
    """Put in `beam.route` the way round the cycle that `is_safe` left, and return its length, or 0."""
    row, order = len(beam.nodes) - 1, ground.queue
    node, trail, links = beam.nodes[row], beam.trails[row], beam.links[row]
    size = ground.cells - (node.spare != NO_SPARE)
    swap = before_twin(ground, node.spare) + 1 if goal.food == node.spare else -1
    for time in range(1, 2 * size + 1):
        cell = order[time % size]
        # The spare takes its twin's place only once the tail has left the twin.
        swaps = swap > 0 and time % size == swap % size and (goal.last or trail[cell] < time - goal.length)
        cell = goal.food if swaps else cell
        if not can_enter(trail, goal, cell, time):
            return 0
        way = 0
        while ground.neighbours[node.head, way] != cell:
            way += 1
        beam.route[time - 1], trail[cell], node.head = way, time, cell
        if cell == goal.food:
            node.since = time - goal.length
            if swaps:
                swap_spare(ground, links, node, order[time % size])
            return time
    return 0


@routine
def swap_spare(ground: Ground, links: np.ndarray, node: Any, twin: int) -> None:
    for way in range(4):
        cell = ground.neighbours[twin, way]
        if links[twin] >> way & 1:
            links[cell] ^= 1 << (way ^ 2)
            for other_way in range(4):
                if ground.neighbours[cell, other_way] == node.spare:
                    links[cell] ^= 1 << other_way
                    links[node.spare] ^= 1 << (other_way ^ 2)
    links[twin], node.spare = 0, twin


@routine
def list_steps(ground: Ground, beam: Beam, goal: Goal, base: int, count: int, time: int, reverse: bool) -> int:
    """List the legal moves from the beam's nodes, in `beam.ranking` from the tidiest. Returns how many."""
    listed = 0
    for parent in range(count):
        node, trail = beam.nodes[base + parent], beam.trails[base + parent]
        for way in range(4):
            cell = ground.neighbours[node.head, way]
            if not ground.exits[node.head] >> way & 1 or not can_enter(trail, goal, cell, time):
                continue
            to_go = beam.to_go[min(time, goal.horizon), cell, way]
            if to_go >= FAR or (way ^ 2 == node.heading and not reverse):
                continue
            step = beam.steps[listed]
            step.parent, step.direction, step.arrival = parent, way, time + to_go
            step.untidy = node.untidy + untidiness(ground, trail, goal, node, way, step.arrival - goal.length)
            scramble = (listed * 40503 + time * 9973) & 255
            key, k = (step.untidy << 8 | scramble) << 16 | listed, listed
            while k and beam.ranking[k - 1] > key:
                beam.ranking[k] = beam.ranking[k - 1]
                k -= 1
            beam.ranking[k] = key
            listed += 1
    return listed


@rule
def untidiness(ground: Ground, trail: np.ndarray, goal: Goal, node: Any, way: int, since: int) -> int:
    """A quick guess at what a step does to the free space, to choose which routes the outlook sees.

    Straight runs along walls and the body are good; leaving the streets and cutting the space in two
    are bad, the more so on a full board. The weights are from coordinate descent on the outlook.
    """
    cell, walls, open_sides, open_corners, ages = ground.neighbours[node.head, way], 0, 0, 0, 0
    for side in range(4):
        beside, next_side = ground.neighbours[cell, side], ground.neighbours[cell, (side + 1) & 3]
        corner = ground.neighbours[beside, (side + 1) & 3]
        is_open = (beside != ground.cells) & (trail[beside] < since)
        walls, open_sides = walls + (beside == ground.cells), open_sides + is_open
        open_corners += is_open & (corner != ground.cells) & (trail[corner] < since) & (trail[next_side] < since)
        ages += max(trail[beside] - since, 0)
    cuts, strays = max(open_sides - open_corners - 1, 0), ground.street_ways[node.head, way] == ground.cells
    always = 16 * ((way != node.heading) - walls) + 8 * cuts - 8 * ages // goal.length
    return always + (88 * strays + 32 * (open_sides + cuts)) * goal.length // ground.cells


@routine
def take(ground: Ground, beam: Beam, goal: Goal, source: int, step: Any, time: int, target: int) -> bool:
    """Make the node after `step` in row `target`. False if no cover can hold its body."""
    clone(beam, source, target)
    node, trail, cell = beam.nodes[target], beam.trails[target], beam.nodes[source].head
    node.head, node.heading, node.untidy = ground.neighbours[cell, step.direction], step.direction, step.untidy
    node.since, trail[node.head] = max(node.since, step.arrival - goal.length), time
    return goal.last or node.since >= time or force(ground, beam.links[target], trail, node, cell, step.direction)


@routine
def worth(ground: Ground, beam: Beam, net: Net, goal: Goal, row: int, time: int) -> float:
    if goal.last:
        return float(time)
    return time + outlook(ground, net, beam.trails[row], beam.nodes[row].head, time - goal.length)


@routine
def search(ground: Ground, beam: Beam, net: Net, goal: Goal, known: int, reverse: bool) -> int:
    """Improve on the plan of `known` moves (0 for none) from the root in row 0. Returns the best one's length."""
    room = beam.history.shape[1]
    trial, best = 2 * room, 2 * room + 1
    lowest = worth(ground, beam, net, goal, best, known) if known else np.inf
    latest, count = len(beam.route) - 1, 1
    for time in range(1, len(beam.route)):
        base, next_base = (time - 1) % 2 * room, time % 2 * room
        listed = list_steps(ground, beam, goal, base, count, time, reverse)
        arrival, count = FAR, 0
        for k in range(listed):
            arrival = min(arrival, beam.steps[k].arrival)
        # Each pass takes the steps that arrive soonest. One that finds nothing is not counted.
        passes = 0
        while passes < DETOURS and arrival <= latest:
            before, following = count, FAR
            for key in beam.ranking[:listed]:
                step = beam.steps[key & 0xFFFF]
                if step.arrival > arrival + 1:
                    following = min(following, step.arrival)
                elif step.arrival == time and arrival == time:
                    if not take(ground, beam, goal, base + step.parent, step, time, trial):
                        continue
                    cost, node = worth(ground, beam, net, goal, trial, time), beam.nodes[trial]
                    if cost < lowest and (goal.last or is_whole(ground, beam, goal, node, time)):
                        lowest, known, latest = cost, time, min(latest, time + 2 * DETOURS - 2)
                        clone(beam, trial, best)
                        write_route(beam, step, time)
                elif step.arrival >= arrival and count - before < room // DETOURS:
                    if take(ground, beam, goal, base + step.parent, step, time, next_base + count):
                        beam.history[time, count] = 4 * step.parent + step.direction
                        count += 1
            arrival, passes = following, passes + (count > before)
        if known:
            latest = min(latest, known + 2 * DETOURS - 2)
        if count == 0:
            break
    return known


@rule
def is_whole(ground: Ground, beam: Beam, goal: Goal, node: Any, time: int) -> bool:
    """Whether the whole body of the trial node lies on one safe cycle."""
    trial = len(beam.nodes) - 2
    return node.since == time - goal.length and settle(ground, beam.links[trial], beam.trails[trial], node, True)


@rule
def write_route(beam: Beam, step: Any, time: int) -> None:
    entry = 4 * step.parent + step.direction
    for k in range(time - 1, -1, -1):
        beam.route[k] = entry & 3
        entry = beam.history[k, entry >> 2]
