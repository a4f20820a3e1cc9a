"""Describes the free space round a snake that has just eaten, as numbers that mean the same on any board.

A body cell's *wait* is the number of moves before the tail leaves it: 0 for the tail. Distances and
waits are divided by the board's side, and counts of cells by the number of free cells.
"""

import numpy as np

from snake_agents.games.snake.planner.cover import Scratch
from snake_agents.games.snake.planner.layout import Layout
from snake_env.core import rule, subroutine

UNSEEN, WAITING = -1, -2
STRETCHES = 6
SURROUNDINGS, HOLD_UPS, DISTANCES = 10, 4, 3
"""The kinds of free cell: by what is round it, by how long the body beside it stays, and by how far off it is."""
OPEN, EDGE, CORNER, CORRIDOR, DEAD_END = 0, 1, 3, 6, 8
AGES, BENDS, SIDES = 3, 2, 6
"""The kinds of body cell: by its place along the body, by whether the body turns there, and by what is beside it."""


# How soon the head could be on a free cell.
MEAN, ROOT_MEAN_SQUARE, LATEST, IDLE_MOVES = range(4)


# Where each feature stands. These are plain numbers, since an enum indexes an array only from Numba 0.68.
FILL = 0
ONE_OVER_FREE = 1
SMALLNESS = 2
HAS_SPARE = 3
IS_WRAPPED = 4
REACH = 5  # four numbers, from MEAN to IDLE_MOVES
STREET_REACH = 9  # the same, along the streets
# The separate regions of free space. Most are weighted by the region's share of it.
REGIONS = 13
SHARE_SQUARED = 14
SHARE_ROOT = 15
SHARE_AT_HEAD = 16
SHARE_AT_TAIL = 17
FIRST_WAIT = 18
POCKET_WAIT = 19
POCKET_WAIT_UNWEIGHTED = 20
LEFT_BEHIND = 21
ODD_REGIONS = 22
# The shape of the free space.
WALL_EDGES = 23
DEAD_ENDS = 24
CORRIDORS = 25
OPEN_CELLS = 26
SPREAD = 27
FROM_HEAD = 28
FROM_TAIL = 29
FROM_MIDDLE = 30
OFF_CENTRE = 31
FREE_CORNERS = 32
# The body.
TURNS = 33
OFF_STREET = 34
YOUNG_OFF_STREET = 35
YOUNG_BY_WALL = 36
HEAD_TO_TAIL = 37
WALLS_AT_HEAD = 38
FREE_AT_HEAD = 39
FREE_AT_TAIL = 40
HEAD_COLOUR = 41
UP_AND_DOWN_LANES = 42
SIDE_TO_SIDE_LANES = 43
LANES_AGREE = 44
FREE_EDGES = 45  # one for each of STRETCHES of the body, from the tail
FREE_KINDS = FREE_EDGES + STRETCHES  # how much of the free space is of each kind
BODY_KINDS = FREE_KINDS + SURROUNDINGS * HOLD_UPS * DISTANCES  # how much of the body is


FEATURES = BODY_KINDS + AGES * BENDS * SIDES


@subroutine
def describe(
    layout: Layout, scratch: Scratch, entered: np.ndarray, tail_time: int, body: np.ndarray, out: np.ndarray
) -> None:
    """Fill `body`, tail first, with the cells entered from `tail_time` on, and `out` with its features."""
    length = len(body)
    for cell in range(layout.cells):
        if entered[cell] >= tail_time:
            body[entered[cell] - tail_time] = cell
    out[:] = 0
    out[FILL] = length / layout.cells
    out[ONE_OVER_FREE] = 1 / (layout.cells - length)
    out[SMALLNESS] = 5 / np.sqrt(layout.cells)
    out[HAS_SPARE] = layout.size < layout.cells
    out[IS_WRAPPED] = layout.neighbours[0, 0] != layout.cells
    _describe_regions(layout, scratch, entered, tail_time, length, out)
    arrivals = scratch.marks
    for first, ways in (STREET_REACH, layout.streets), (REACH, layout.exits):
        idle = find_arrivals(ways, scratch.queue, entered, tail_time, body, arrivals)
        _describe_reach(layout, arrivals, entered, tail_time, idle, length, out[first:])
    _describe_shape(layout, entered, tail_time, body, arrivals, out)
    _describe_body(layout, entered, tail_time, body, out)


@subroutine
def find_arrivals(
    ways: np.ndarray, queue: np.ndarray, entered: np.ndarray, tail_time: int, body: np.ndarray, arrivals: np.ndarray
) -> int:
    """When the head could reach each free cell, if it could stand and wait for the body. Returns the moves waited."""
    length, wall = len(body), len(arrivals) - 1
    arrivals[:] = UNSEEN
    arrivals[wall], queue[0] = 0, body[length - 1]
    taken, added, time, idle, unreached = 0, 1, 0, 0, wall - length
    while unreached > 0 and (taken < added or time < length):
        time += 1
        idle += taken == added
        for k in range(taken, added):
            taken += 1
            for way in range(4):
                cell = ways[queue[k], way]
                if arrivals[cell] == UNSEEN:
                    is_clear = entered[cell] - tail_time < time
                    arrivals[cell], queue[added] = time if is_clear else WAITING, cell
                    added += is_clear
                    unreached -= entered[cell] < tail_time
        if time <= length and arrivals[body[time - 1]] == WAITING:
            arrivals[body[time - 1]], queue[added] = time, body[time - 1]
            added += 1
    return idle


@subroutine
def _describe_reach(
    layout: Layout, arrivals: np.ndarray, entered: np.ndarray, tail_time: int, idle: int, length: int, out: np.ndarray
) -> None:
    side, free = np.sqrt(layout.cells), layout.cells - length
    total, squares, latest = 0, 0, 0
    for cell in range(layout.cells):
        arrival = np.int64(arrivals[cell]) * (entered[cell] < tail_time)
        total, squares, latest = total + arrival, squares + arrival * arrival, max(latest, arrival)
    out[MEAN] = total / free / side
    out[ROOT_MEAN_SQUARE] = np.sqrt(squares / free) / side
    out[LATEST] = latest / side
    out[IDLE_MOVES] = idle / side


@subroutine
def _describe_regions(
    layout: Layout, scratch: Scratch, entered: np.ndarray, tail_time: int, length: int, out: np.ndarray
) -> None:
    seen, queue, side = scratch.marks, scratch.queue, np.sqrt(layout.cells)
    seen[:] = False
    for start in range(layout.cells):
        if seen[start] or entered[start] >= tail_time:
            continue
        seen[start], queue[0] = True, start
        taken, size, first_wait, last_wait = 0, 1, length, 0
        while taken < size:
            for way in range(4):
                cell = layout.neighbours[queue[taken], way]
                wait = entered[cell] - tail_time
                if 0 <= wait < length:
                    first_wait, last_wait = min(first_wait, wait), max(last_wait, wait)
                elif wait < 0 and not seen[cell]:
                    seen[cell], queue[size] = True, cell
                    size += 1
            taken += 1
        share, is_pocket = size / (layout.cells - length), last_wait < length - 1
        out[REGIONS] += 1 / 4
        out[SHARE_SQUARED] += share * share
        out[SHARE_ROOT] += np.sqrt(share)
        out[SHARE_AT_HEAD] += share * (not is_pocket)
        out[SHARE_AT_TAIL] += share * (first_wait == 0)
        out[FIRST_WAIT] += share * first_wait / side
        out[POCKET_WAIT] += share * is_pocket * first_wait / side
        out[POCKET_WAIT_UNWEIGHTED] += is_pocket * first_wait / length
        out[LEFT_BEHIND] += share * (length - 1 - last_wait) / side
        out[ODD_REGIONS] += size % 2 / 2


@rule
def _apart(layout: Layout, cell: int, other: int) -> int:
    """In rows and columns, whatever lies between. `find_arrivals` has the distances that go round things."""
    return abs(layout.rows[cell] - layout.rows[other]) + abs(layout.cols[cell] - layout.cols[other])


@rule
def _are_in_line(layout: Layout, before: int, cell: int, after: int) -> bool:
    rows, cols = layout.rows, layout.cols
    return (rows[before] + rows[after] == 2 * rows[cell]) & (cols[before] + cols[after] == 2 * cols[cell])


@rule
def _surrounding(closed: int, walls: int, is_corner: bool) -> int:
    """The kind of a free cell with so many closed sides. Each shape has a further kind for having a wall."""
    if closed == 0:
        return OPEN
    if is_corner:
        return CORNER + walls
    shape = EDGE if closed == 1 else CORRIDOR if closed == 2 else DEAD_END
    return shape + min(walls, 1)


@subroutine
def _describe_shape(
    layout: Layout, entered: np.ndarray, tail_time: int, body: np.ndarray, arrivals: np.ndarray, out: np.ndarray
) -> None:
    side, free = np.sqrt(layout.cells), layout.cells - len(body)
    head, tail, middle = body[len(body) - 1], body[0], body[len(body) // 2]
    wall_edges = dead_ends = corridors = open_cells = corners = 0
    from_head = from_tail = from_middle = rows = cols = squares = 0
    for cell in range(layout.cells):
        if entered[cell] >= tail_time:
            continue
        walls = closed = across = 0
        wait = len(body)
        for way in range(4):
            beside = layout.neighbours[cell, way]
            walls += beside == layout.cells
            if entered[beside] >= tail_time:
                closed += 1
                across += way % 2
                wait = min(wait, entered[beside] - tail_time)
        surrounding = _surrounding(closed, walls, closed == 2 and across == 1)
        late = wait - arrivals[cell]
        hold_up = (late >= 0) + (late >= 2) + (late >= side) if closed > walls else 0
        distance = (arrivals[cell] > side / 2) + (arrivals[cell] > side)
        out[FREE_KINDS + (surrounding * HOLD_UPS + hold_up) * DISTANCES + distance] += 1 / free
        wall_edges += walls
        corners += walls == 2
        dead_ends += closed >= 3
        corridors += closed == 2
        open_cells += closed == 0
        from_head += _apart(layout, cell, head)
        from_tail += _apart(layout, cell, tail)
        from_middle += _apart(layout, cell, middle)
        rows += layout.rows[cell]
        cols += layout.cols[cell]
        squares += layout.rows[cell] ** 2 + layout.cols[cell] ** 2
    out[WALL_EDGES] = wall_edges / np.sqrt(free) / 2
    out[FREE_CORNERS] = corners / 2
    out[DEAD_ENDS] = dead_ends / free
    out[CORRIDORS] = corridors / free
    out[OPEN_CELLS] = open_cells / free
    out[FROM_HEAD] = from_head / free / side
    out[FROM_TAIL] = from_tail / free / side
    out[FROM_MIDDLE] = from_middle / free / side
    out[SPREAD] = np.sqrt(squares * free - rows * rows - cols * cols) / free / side
    middle_row, middle_col = (layout.height - 1) / 2, (layout.width - 1) / 2
    out[OFF_CENTRE] = (abs(rows / free - middle_row) + abs(cols / free - middle_col)) / side


@subroutine
def _describe_body(layout: Layout, entered: np.ndarray, tail_time: int, body: np.ndarray, out: np.ndarray) -> None:
    side, length = np.sqrt(layout.cells), len(body)
    per_edge = 1 / np.sqrt(layout.cells - length) / 2
    up_and_down = side_to_side = 0
    turns = off_street = young_off_street = young_by_wall = walls = free_sides = 0
    for wait in range(length):
        cell, walls, free_sides, is_on_street = body[wait], 0, 0, wait == 0
        for way in range(4):
            walls += layout.neighbours[cell, way] == layout.cells
            free_sides += entered[layout.neighbours[cell, way]] < tail_time
            is_on_street |= layout.streets[body[max(wait - 1, 0)], way] == cell
        bends = 0 < wait < length - 1 and not _are_in_line(layout, body[wait - 1], cell, body[wait + 1])
        turns += bends
        sides = min(walls, 1) * 3 + min(free_sides, 2)
        out[BODY_KINDS + (wait * AGES // length * BENDS + bends) * SIDES + sides] += 1 / length
        if wait:
            before = body[wait - 1]
            up_and_down += wait * np.sign(layout.rows[cell] - layout.rows[before]) * (layout.cols[cell] % 2 * 2 - 1)
            side_to_side += wait * np.sign(layout.cols[cell] - layout.cols[before]) * (1 - layout.rows[cell] % 2 * 2)
        off_street += not is_on_street
        young_off_street += wait * (not is_on_street)
        young_by_wall += wait * walls
        if free_sides:
            out[FREE_EDGES + wait * STRETCHES // length] += free_sides * per_edge
        if wait == 0:
            out[FREE_AT_TAIL] = free_sides / 2
    head = body[length - 1]
    out[TURNS] = turns / length
    out[OFF_STREET] = off_street / side
    out[YOUNG_OFF_STREET] = young_off_street / length / side
    out[YOUNG_BY_WALL] = young_by_wall / length / side
    out[HEAD_TO_TAIL] = _apart(layout, head, body[0]) / side
    out[WALLS_AT_HEAD] = walls / 2
    out[FREE_AT_HEAD] = free_sides / 2
    out[HEAD_COLOUR] = (layout.size < layout.cells) * (head % 2)
    out[UP_AND_DOWN_LANES] = 4 * abs(up_and_down) / length**2
    out[SIDE_TO_SIDE_LANES] = 4 * abs(side_to_side) / length**2
    out[LANES_AGREE] = 4 * abs(up_and_down + side_to_side) / length**2
