"""Keeps a set of cycles that covers the board and contains the snake, and joins them into one.

`links[cell]` has a bit for each of the cell's two edges. `trail[cell]` is when the head last entered
it. Cells entered at time `since` or later are *pinned*: they will be the body at the next meal, so
the edges between them must stay. Fitting a new edge in is a matching problem, solved by swapping
edges along an alternating path.
"""

from typing import Any, NamedTuple

import numpy as np

from snake_agents.snake.cycle import NO_SPARE
from snake_env.core import int64, routine, rule
from snake_env.snake import BIT_COUNT, DOWN, RIGHT, UP

SPARE_TRIES = 5


class Ground(NamedTuple):
    """The board, and scratch space for searches over it."""

    width: int
    cells: int
    streets: bool  # whether the snake is held to the one-way streets
    gaps: bool  # whether the cycle may leave the body and come back; listed food on the tail forbids it
    neighbours: np.ndarray  # int32 (cells + 1, 4), with `cells` for a wall
    exits: np.ndarray  # uint8 (cells,): a bit for each direction in which the snake may leave
    street_ways: np.ndarray  # `neighbours`, with a wall wherever the move is against the streets
    apart: np.ndarray  # int16 (cells, cells): moves between two cells on an empty board
    marks: np.ndarray  # int32 (2 * cells + 2,)
    queue: np.ndarray  # int32 (2 * cells + 2,)
    body: np.ndarray  # int32 (cells,), tail first
    backup: np.ndarray  # uint8 (cells + 1,)


@rule
def copy(source: np.ndarray, target: np.ndarray) -> None:
    for k in range(len(target)):
        target[k] = source[k]


@rule
def linked(links: np.ndarray, cell: int, direction: int) -> int:
    return links[cell] >> direction & 1


@rule
def toggle(ground: Ground, links: np.ndarray, cell: int, direction: int) -> None:
    links[cell] ^= 1 << direction
    links[ground.neighbours[cell, direction]] ^= 1 << (direction ^ 2)


@rule
def is_pinned(trail: np.ndarray, since: int, cell: int, other: int) -> bool:
    return (min(trail[cell], trail[other]) >= since) & (abs(trail[cell] - trail[other]) == 1)


@rule
def excess(links: np.ndarray, spare: int, cell: int) -> int:
    return int64(BIT_COUNT[links[cell]]) - (0 if cell == spare else 2)


@routine
def mend(ground: Ground, links: np.ndarray, trail: np.ndarray, node: Any, start: int) -> bool:
    """Bring `start` one edge nearer to two, by the shortest path that drops and adds edges in turn."""
    marks, queue, since, spare = ground.marks, ground.queue, node.since, node.spare
    marks[:] = -1
    first = 2 * start + (excess(links, spare, start) < 0)  # A state is a cell, and whether it must add.
    queue[0], marks[first], taken, added = first, 0, 0, 1
    while taken < added:
        cell, adding = queue[taken] >> 1, queue[taken] & 1
        taken += 1
        for direction in range(4):
            other = ground.neighbours[cell, direction]
            state = 2 * other + 1 - adding
            if linked(links, cell, direction) == adding or other == ground.cells or marks[state] >= 0:
                continue
            if not adding and is_pinned(trail, since, cell, other):
                continue
            marks[state], queue[added] = direction ^ 2, state
            added += 1
            if other != start and excess(links, spare, other) * (1 - 2 * adding) > 0:
                while state != first:
                    toggle(ground, links, state >> 1, marks[state])
                    state = 2 * ground.neighbours[state >> 1, marks[state]] + 1 - (state & 1)
                return True
    return False


@routine
def balance(ground: Ground, links: np.ndarray, trail: np.ndarray, node: Any) -> bool:
    for cell in range(ground.cells):
        for _ in range(abs(excess(links, node.spare, cell))):
            if not mend(ground, links, trail, node, cell):
                return False
    return True


@routine
def nearby_spare(ground: Ground, trail: np.ndarray, node: Any, rank: int) -> int:
    """The rank-th nearest cell to the head that could be the spare: unpinned, and of the corners' colour."""
    for distance in range(1, ground.width + ground.cells // ground.width):
        for cell in range(0, ground.cells, 2):
            if ground.apart[node.head, cell] == distance and trail[cell] < node.since:
                if rank == 0:
                    return cell
                rank -= 1
    return NO_SPARE


@routine
def settle(ground: Ground, links: np.ndarray, trail: np.ndarray, node: Any, closed: bool) -> bool:
    """Balance the links, and if `closed` make them one safe cycle. Odd boards may choose another spare."""
    odd = node.spare != NO_SPARE
    if odd:
        copy(links, ground.backup)
    for attempt in range(1 + SPARE_TRIES * odd):
        if attempt:
            copy(ground.backup, links)
            node.spare = nearby_spare(ground, trail, node, attempt - 1)
            if node.spare == NO_SPARE:
                return False
        if (odd and trail[node.spare] >= node.since) or not balance(ground, links, trail, node):
            continue
        if not closed or (join(ground, links, trail, node) and is_safe(ground, links, trail, node)):
            return True
    return False


@routine
def force(ground: Ground, links: np.ndarray, trail: np.ndarray, node: Any, cell: int, direction: int) -> bool:
    """Make the edge that leaves `cell` part of the cover. `trail` has pinned it already."""
    if linked(links, cell, direction):
        return True
    if not ground.streets:
        toggle(ground, links, cell, direction)
        return settle(ground, links, trail, node, False)
    # On the streets, `cell` and the one diagonally opposite share their two exits, and swap them.
    former = UP
    while former == direction or not ground.exits[cell] >> former & 1:
        former += 1
    return flip(ground, links, trail, node.since, cell, former, direction)


@routine
def flip(ground: Ground, links: np.ndarray, trail: np.ndarray, since: int, cell: int, along: int, across: int) -> bool:
    """In a square of four cells, replace the two edges that run `along` by the two that run `across`."""
    beside = ground.neighbours[cell, across]
    if beside == ground.cells or not (linked(links, cell, along) and linked(links, beside, along)):
        return False
    ahead = ground.neighbours[cell, along]
    if is_pinned(trail, since, cell, ahead) or is_pinned(trail, since, beside, ground.neighbours[beside, along]):
        return False
    for corner, direction in (int64(cell), along), (int64(beside), along):
        toggle(ground, links, corner, direction)
    for corner, direction in (int64(cell), across), (int64(ahead), across):
        toggle(ground, links, corner, direction)
    return True


@rule
def onward(ground: Ground, links: np.ndarray, cell: int, behind: int) -> int:
    """The linked neighbour of `cell` that is not `behind`, or the wall."""
    for direction in range(4):
        if linked(links, cell, direction) and ground.neighbours[cell, direction] != behind:
            return ground.neighbours[cell, direction]
    return ground.cells


@routine
def join(ground: Ground, links: np.ndarray, trail: np.ndarray, node: Any) -> bool:
    """Merge the cycles wherever two run side by side. True if one is left."""
    ring, rings = ground.marks, 0
    since = trail[node.head] if ground.gaps else node.since  # A flip keeps each cycle's order, so may cut the body.
    ring[: ground.cells], ring[ground.cells] = -1, 0
    for start in range(ground.cells):
        if ring[start] < 0 and start != node.spare:
            cell, behind = start, -1
            while ring[cell] < 0:
                ring[cell] = rings
                cell, behind = onward(ground, links, cell, behind), cell
            rings += 1
    for cell in range(ground.cells):
        if rings == 1:
            break
        if ground.streets and (cell // ground.width + cell) % 2 == 0:
            continue
        for along, across in (RIGHT, DOWN), (DOWN, RIGHT):
            other = ring[ground.neighbours[cell, across]]
            if other != ring[cell] and flip(ground, links, trail, since, cell, along, across):
                rings -= 1
                for each in range(ground.cells):
                    ring[each] = ring[cell] if ring[each] == other else ring[each]
    return rings == 1


@routine
def is_safe(ground: Ground, links: np.ndarray, trail: np.ndarray, node: Any) -> bool:
    """The invariant, checked from nothing: one cycle that meets the pinned cells in order, and a spare's twin.

    Leaves the cycle in `ground.queue`, from the head onwards.
    """
    for direction in range(4):
        if ground.exits[node.head] >> direction & 1 and linked(links, node.head, direction):
            if leads_round(ground, links, trail, node, ground.neighbours[node.head, direction]):
                return node.spare == NO_SPARE or before_twin(ground, node.spare) >= 0
    return False


@routine
def leads_round(ground: Ground, links: np.ndarray, trail: np.ndarray, node: Any, cell: int) -> bool:
    order, place = ground.queue, ground.marks
    place[: ground.cells], place[ground.cells] = -1, 0
    order[0], place[node.head], behind, due = node.head, 0, int64(node.head), node.since
    for k in range(1, ground.cells - (node.spare != NO_SPARE)):
        if place[cell] >= 0 or cell == node.spare:
            return False
        if trail[cell] == due:
            due += 1
        elif due > node.since and not ground.gaps:
            return False
        order[k], place[cell] = cell, k
        cell, behind = onward(ground, links, cell, behind), cell
    return cell == node.head and due == trail[node.head]


@routine
def before_twin(ground: Ground, spare: int) -> int:
    """A place k in the cycle left by `is_safe` such that the spare can stand in for place k + 1, or -1."""
    length = ground.cells - 1
    for cell in ground.neighbours[spare]:
        if cell != ground.cells and ground.apart[spare, ground.queue[(ground.marks[cell] + 2) % length]] == 1:
            return ground.marks[cell]
    return -1
