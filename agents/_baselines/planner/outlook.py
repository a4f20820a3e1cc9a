"""Ranks safe positions: a small network guesses, from the shape of the free space, the moves still to be lost.

The arithmetic is plain IEEE in a fixed order, so the planner plays alike on every machine.
"""

from typing import NamedTuple

import numpy as np

from snake_agents._baselines.planner.cover import Ground
from snake_env._core.compile import routine, rule
from snake_env._snake.rules import round_the_block

FEATURES = 32
FAR = 10_000


class Net(NamedTuple):
    first: np.ndarray  # float32 (FEATURES + 1, hidden); the last row is the bias
    second: np.ndarray  # float32 (hidden,)
    features: np.ndarray  # float32 (FEATURES,), scratch
    hidden: np.ndarray  # float32 (hidden,), scratch


@routine
def outlook(ground: Ground, net: Net, trail: np.ndarray, head: int, since: int) -> float:
    """More moves than usual that the body of the cells entered from `since` on will need."""
    describe(ground, trail, head, since, net.features)
    hidden = net.hidden
    for j in range(len(hidden)):
        hidden[j] = net.first[FEATURES, j]
    for k in range(FEATURES):
        value = net.features[k]
        for j in range(len(hidden)):
            hidden[j] += value * net.first[k, j]
    total = 0.0
    for j in range(len(hidden)):
        total += max(hidden[j], np.float32(0)) * net.second[j]
    return total * np.sqrt(ground.cells)


@routine
def describe(ground: Ground, trail: np.ndarray, head: int, since: int, out: np.ndarray) -> None:
    side, length = np.sqrt(ground.cells), trail[head] - since + 1
    out[:] = 0
    out[0], out[1], out[2] = length / ground.cells, 1 / (ground.cells - length), 5 / side
    describe_reach(ground, trail, head, since, out[3:9])
    describe_space(ground, trail, head, since, out[9:17])
    # The same, once the tail has moved on by about a meal.
    describe_space(ground, trail, head, since + min(int(side), length - 1), out[17:25])
    describe_body(ground, trail, head, since, out[25:])


@routine
def describe_reach(ground: Ground, trail: np.ndarray, head: int, since: int, out: np.ndarray) -> None:
    """How soon the head reaches the free cells, crossing body cells that will have emptied by then."""
    arrival, queue, side = ground.marks, ground.queue, np.sqrt(ground.cells)
    arrival[: ground.cells], arrival[ground.cells] = FAR, 0
    arrival[head], queue[0], taken, added = 0, head, 0, 1
    wait = FAR
    while taken < added:
        cell = queue[taken]
        taken += 1
        for other in ground.neighbours[cell]:
            if arrival[other] == FAR and trail[other] - since <= arrival[cell]:
                arrival[other], queue[added] = arrival[cell] + 1, other
                added += 1
                if trail[other] >= since:
                    wait = min(wait, arrival[other])
    free, moves, squares, cut_off, opening = 0, 0, 0, 0, 0
    for cell in range(ground.cells):
        if trail[cell] < since:
            free += 1
            if arrival[cell] < FAR:
                moves += arrival[cell]
                squares += arrival[cell] * arrival[cell]
            else:
                cut_off += 1
                soonest = ground.cells
                for other in ground.neighbours[cell]:
                    if other != ground.cells:
                        soonest = min(soonest, max(trail[other] - since, 0))
                opening += soonest
    out[0], out[1], out[2] = moves / free / side, np.sqrt(squares / free) / side, cut_off / free
    out[3], out[4], out[5] = opening / free / side, min(wait / side, 2.0), added / ground.cells


@routine
def describe_space(ground: Ground, trail: np.ndarray, head: int, since: int, out: np.ndarray) -> None:
    """How compact the free space is, and how long the body around it will stay."""
    free, near, edges, walls, ages, dead_ends, narrows = 0, 0, 0, 0, 0, 0, 0
    rows, cols, squares = 0, 0, 0
    for row in range(ground.cells // ground.width):
        for col in range(ground.width):
            cell = row * ground.width + col
            if trail[cell] >= since:
                continue
            closed = 0
            for other in ground.neighbours[cell]:
                wall, body = other == ground.cells, trail[other] >= since
                walls += wall
                edges += body
                ages += body * (trail[other] - since + 1)
                closed += wall | body
            free, near = free + 1, near + ground.apart[head, cell]
            dead_ends, narrows = dead_ends + (closed >= 3), narrows + (closed == 2)
            rows, cols, squares = rows + row, cols + col, squares + row * row + col * col
    side = np.sqrt(ground.cells)
    out[0], out[1], out[2] = near / free / side, edges / free, walls / free
    out[3], out[4], out[5] = ages / free / side, dead_ends / free, narrows / free
    out[6] = np.sqrt((squares * free - rows * rows - cols * cols) / (free * free)) / side
    out[7] = edges / side / 4


@rule
def is_street(cell: int, direction: int, width: int) -> bool:
    return (round_the_block(cell, width) - direction) & 3 <= 1


@routine
def describe_body(ground: Ground, trail: np.ndarray, head: int, since: int, out: np.ndarray) -> None:
    """How the body bends, how well it keeps to one side of the road, and where its ends are."""
    side, length = np.sqrt(ground.cells), trail[head] - since + 1
    cell, heading, turns, along, against, recent = head, -1, 0, 0, 0, 0
    for age in range(1, length):
        back = 0
        while trail[ground.neighbours[cell, back]] != trail[cell] - 1:
            back += 1
        cell = ground.neighbours[cell, back]
        turns += back != heading
        heading = back
        if is_street(cell, back ^ 2, ground.width):
            along += length - age
        else:
            against += length - age
        recent += (age <= side) * ground.apart[head, cell]
    out[0], out[1] = turns / length, min(along, against) / (along + against + 1)
    out[2], out[3] = ground.apart[head, cell] / side, recent / ground.cells
    for other in ground.neighbours[head]:
        out[4] += (other == ground.cells) / 2
        out[5] += (other != ground.cells and trail[other] < since) / 2
    for other in ground.neighbours[cell]:
        out[6] += (other != ground.cells and trail[other] < since) / 2
