"""Looks for a cycle that makes a body safe. The proof checks whatever this finds.

A *cover* gives each cell a next cell, and no two cells the same one, so it is a set of loops. Cells
entered from `tail_time` on are *pinned*: each leads to the next cell of the body. A cover is easy to
keep up as the body grows, and at the end its loops are joined into one.
"""

from typing import NamedTuple

import numpy as np

from snake_agents.games.snake.planner.layout import STAY, Layout
from snake_agents.games.snake.planner.proof import NOWHERE, way_to
from snake_env.core import int64, rule, subroutine


class Scratch(NamedTuple):
    """Room for one search over the cells. It holds nothing between two calls."""

    queue: np.ndarray  # uint16 (cells + 1,)
    marks: np.ndarray  # int16 (cells + 1,)
    asked_by: np.ndarray  # int16 (cells + 1,), all NOWHERE between calls


@rule
def feeder(layout: Layout, cover: np.ndarray, cell: int) -> int:
    """The cell that leads to `cell`."""
    for way in range(4):
        if cover[layout.neighbours[cell, way]] == cell:
            return layout.neighbours[cell, way]
    return cell


@subroutine
def pin(
    layout: Layout,
    scratch: Scratch,
    cover: np.ndarray,
    entered: np.ndarray,
    tail_time: int,
    head_time: int,
    cell: int,
    target: int,
    effort: int,
) -> bool:
    """Make `cell` lead to `target`, or return False and change nothing.

    The cell that led to `target` must then lead elsewhere, which displaces another, and so on until one
    takes the place that `cell` gave up. This finds the shortest such chain, among `effort` cells at most.
    """
    queue, asked_by, vacancy = scratch.queue, scratch.asked_by, cover[cell]
    queue[0] = feeder(layout, cover, target)
    asked_by[queue[0]] = cell
    taken, added, last = 0, 1, NOWHERE
    while taken < min(added, effort) and last == NOWHERE:
        displaced = queue[taken]
        taken += 1
        for way in range(STAY + 1):
            wanted = layout.exits[displaced, way]
            if wanted == vacancy:
                last = displaced
            elif wanted != layout.cells:
                holder = feeder(layout, cover, wanted)
                if asked_by[holder] == NOWHERE and not tail_time <= entered[holder] < head_time:
                    asked_by[holder], queue[added] = displaced, holder
                    added += 1
    found = last != NOWHERE
    if found:
        while last != cell:
            cover[last], vacancy = vacancy, cover[last]
            last = asked_by[last]
        cover[cell] = target
    for k in range(added):
        asked_by[queue[k]] = NOWHERE
    return found


@subroutine
def label_loop(cover: np.ndarray, labels: np.ndarray, start: int, label: int) -> None:
    cell = start
    while labels[cell] != label:
        labels[cell] = label
        cell = cover[cell]


@subroutine
def reverse_loop(cover: np.ndarray, start: int) -> None:
    before, cell = start, cover[start]
    while cell != start:
        following = cover[cell]
        cover[cell] = before
        before, cell = cell, following
    cover[start] = before


@subroutine
def join(layout: Layout, scratch: Scratch, cover: np.ndarray, entered: np.ndarray, tail_time: int, head: int) -> bool:
    """Join the loops wherever two pass each other, by swapping where they lead. True if one is left.

    A loop that is joined to the body's goes in between two of its cells, so the body keeps its order.
    Joins along the streets come first, as a cover that keeps to them never gets stuck.
    """
    labels, loops = scratch.marks, 1
    labels[:] = NOWHERE
    label_loop(cover, labels, head, head)
    for cell in range(layout.cells):
        if labels[cell] == NOWHERE and cover[cell] != cell:
            label_loop(cover, labels, cell, cell)
            loops += 1
    loops -= swap_exits(layout, layout.streets, cover, labels, entered, tail_time, head, loops - 1)
    for _ in range(2):
        loops -= swap_exits(layout, layout.exits, cover, labels, entered, tail_time, head, loops - 1)
        if loops == 1:
            break
        # Two loops that run the same way side by side can be joined once one is turned round.
        for cell in range(layout.cells):
            if labels[cell] == cell and cell != head:
                reverse_loop(cover, cell)
    return loops == 1


@subroutine
def swap_exits(
    layout: Layout,
    ways: np.ndarray,
    cover: np.ndarray,
    labels: np.ndarray,
    entered: np.ndarray,
    tail_time: int,
    head: int,
    wanted: int,
) -> int:
    """Join loops by moves in `ways`, until `wanted` are joined or no more can be. Returns how many were."""
    joined, before = 0, -1
    while before < joined < wanted:
        before = joined
        for cell in range(layout.cells):
            for way in range(4):
                target = ways[cell, way]
                if labels[cell] == head or labels[cell] == NOWHERE:
                    break
                if labels[target] == labels[cell] or labels[target] == NOWHERE:
                    continue
                other = feeder(layout, cover, target)
                would_branch = other != head and entered[other] >= tail_time
                if way_to(ways, other, cover[cell]) != NOWHERE and (layout.may_branch or not would_branch):
                    label_loop(cover, labels, cell, int64(labels[target]))
                    cover[cell], cover[other] = target, cover[cell]
                    joined += 1
    return joined
