"""Ranks safe positions: a small network guesses, from the shape of the free space, the moves still to be lost.

The arithmetic is plain IEEE in a fixed order, so the planner plays alike on every machine.
"""

from typing import NamedTuple

import numpy as np

from snake_agents.snake.planner.cover import Ground
from snake_env.core import routine

FEATURES = 44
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
    for cell in range(ground.cells):
        if trail[cell] >= since:
            ground.body[trail[cell] - since] = cell
    out[:] = 0
    out[0], out[1], out[2] = length / ground.cells, 1 / (ground.cells - length), 5 / side
    out[3] = (ground.cells & 1) * (ground.neighbours[0, 0] == ground.cells)
    describe_reach(ground, trail, head, since, ground.neighbours, out[4:8])
    describe_reach(ground, trail, head, since, ground.street_ways, out[8:12])
    describe_regions(ground, trail, head, since, out[12:22])
    describe_edge(ground, trail, head, since, out[22:36])
    describe_body(ground, trail, head, since, out[36:])


@routine
def describe_reach(ground: Ground, trail: np.ndarray, head: int, since: int, ways: np.ndarray, out: np.ndarray) -> None:
    """How soon the head reaches the free cells by `ways`, if it can wait for the body to move out of the way."""
    arrival, queue, side = ground.marks, ground.queue, np.sqrt(ground.cells)
    length = trail[head] - since + 1
    arrival[: ground.cells], arrival[ground.cells] = FAR, 0
    queue[0], taken, added, time = head, 0, 1, 0
    free, found, moves, squares, waited = ground.cells - length, 0, 0, 0, 0
    while found < free and (taken < added or time < length):
        time, before = time + 1, added
        waited += taken == added
        for cell in queue[taken:added]:
            for other in ways[cell]:
                if arrival[other] >= FAR:
                    arrival[other], queue[added] = (time if trail[other] - since < time else FAR + 1), other
                    added += arrival[other] == time
        if time < length and arrival[ground.body[time - 1]] == FAR + 1:
            arrival[ground.body[time - 1]], queue[added] = time, ground.body[time - 1]
            added += 1
        taken = before
        for cell in queue[taken:added]:
            new = trail[cell] < since
            found, moves, squares = found + new, moves + new * time, squares + new * time * time
    out[0], out[1], out[2], out[3] = moves / free / side, np.sqrt(squares / free) / side, time / side, waited / side


@routine
def describe_regions(ground: Ground, trail: np.ndarray, head: int, since: int, out: np.ndarray) -> None:
    """The separate regions of free space: how many, how large, and when the tail will open each."""
    seen, queue, side = ground.marks, ground.queue, np.sqrt(ground.cells)
    length = trail[head] - since + 1
    free = ground.cells - length
    seen[: ground.cells], seen[ground.cells] = 0, 1
    for start in range(ground.cells):
        if seen[start] or trail[start] >= since:
            continue
        seen[start], queue[0], taken, size, opens, closed = 1, start, 0, 1, length, 0
        while taken < size:
            for other in ground.neighbours[queue[taken]]:
                if trail[other] >= since:
                    opens, closed = min(opens, trail[other] - since), max(closed, trail[other] - since)
                elif not seen[other]:
                    seen[other], queue[size] = 1, other
                    size += 1
            taken += 1
        share, at_head = size / free, closed == length - 1
        out[0] += 0.25
        out[1] += share * share
        out[2] += np.sqrt(share)
        out[3] += share * at_head
        out[4] += share * (opens == 0)
        out[5] += share * opens / side
        out[6] += share * opens / side * (not at_head)
        out[7] += opens / length * (not at_head)
        out[8] += share * (length - 1 - closed) / side
        out[9] += (size & 1) / 2


@routine
def describe_edge(ground: Ground, trail: np.ndarray, head: int, since: int, out: np.ndarray) -> None:
    """How compact the free space is, and which stretches of the body lie along it."""
    side, length = np.sqrt(ground.cells), trail[head] - since + 1
    free, near, walls, dead_ends, narrows = ground.cells - length, 0, 0, 0, 0
    rows, cols, squares = 0, 0, 0
    for row in range(ground.cells // ground.width):
        for col in range(ground.width):
            cell = row * ground.width + col
            if trail[cell] < since:
                closed = 0
                for other in ground.neighbours[cell]:
                    walls += other == ground.cells
                    closed += (other == ground.cells) | (trail[other] >= since)
                near, dead_ends, narrows = (
                    near + ground.apart[head, cell],
                    dead_ends + (closed >= 3),
                    narrows + (closed == 2),
                )
                rows, cols, squares = rows + row, cols + col, squares + row * row + col * col
    out[0], out[1], out[2], out[3] = near / free / side, walls / free, dead_ends / free, narrows / free
    out[4] = np.sqrt((squares * free - rows * rows - cols * cols) / (free * free)) / side
    for stretch in range(6):
        edges = 0
        for cell in ground.body[length * stretch // 6 : length * (stretch + 1) // 6]:
            for other in ground.neighbours[cell]:
                edges += (other != ground.cells) & (trail[other] < since)
        out[5 + stretch] = edges / np.sqrt(free) / 2
    # How far the free space is from the tail, from the cells that empty next, and from those after them.
    for k in range(3):
        cell, apart = ground.body[min(int(k * side), length - 1)], 0
        for other in range(ground.cells):
            apart += ground.apart[cell, other] * (trail[other] < since)
        out[11 + k] = apart / free / side


@routine
def describe_body(ground: Ground, trail: np.ndarray, head: int, since: int, out: np.ndarray) -> None:
    """How the body bends, how well it keeps to the streets, and what lies about its ends."""
    side, length = np.sqrt(ground.cells), trail[head] - since + 1
    body, turns, strays, staying, loose = ground.body, 0, 0, 0, 0
    for k in range(1, length):
        on_street = False
        for other in ground.street_ways[body[k - 1]]:
            on_street |= other == body[k]
        strays, staying = strays + (not on_street), staying + k * (not on_street)
        turns += k > 1 and body[k] - body[k - 1] != body[k - 1] - body[k - 2]
        for other in ground.neighbours[body[k]]:
            loose += k * (other == ground.cells)
    out[0], out[1], out[2] = turns / length, strays / side, staying / length / side
    out[3], out[4] = ground.apart[head, body[0]] / side, loose / length / side
    for other in ground.neighbours[head]:
        out[5] += (other == ground.cells) / 2
        out[6] += (other != ground.cells and trail[other] < since) / 2
    for other in ground.neighbours[body[0]]:
        out[7] += (other != ground.cells and trail[other] < since) / 2
