"""The exact Snake optimum: the fewest expected moves among policies that always win.

Length never falls, so lengths are solved from the longest down. For one length and one food cell,
the cost to go is a shortest path through bodies of that length, ending in the value of the grown
body. A body's value is the mean of that cost over its free cells, and inf if any food defeats it.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from snake_env.core.compile import kernel, rule
from snake_env.snake.rules import tail_blocks
from snake_env.snake.solver.bodies import Trie, chunks, enumerate_bodies, find_node, holds, read_body
from snake_env.snake.solver.geometry import Geometry, is_wall
from snake_env.snake.solver.policy import PolicyTable, empty_policy, set_direction


class Layer(NamedTuple):
    """The bodies of one length, numbered from 0."""

    taken: np.ndarray  # uint64 (n,): the body's cells as a bitboard
    successors: np.ndarray  # int32 (n, 4): the body after a move that does not eat, or -1
    symmetries: np.ndarray  # uint8 (n, 4): what that move does to the cells' numbers
    costs: np.ndarray  # float64 (n, cells): expected moves to a win, by food cell
    changed: np.ndarray  # int32 (n,): the last sweep that lowered a cost
    policy: np.ndarray  # this layer's rows of PolicyTable.policy


def solve(
    geometry: Geometry, first_body: np.ndarray, progress: Callable[[int, int], None]
) -> tuple[float, PolicyTable]:
    """The optimum from `first_body`, in double precision, and the table for every position."""
    trie, parents, tails, starts = enumerate_bodies(geometry)
    cells = len(geometry.roots)
    table = PolicyTable(geometry, trie, np.zeros(len(tails), np.float32), empty_policy(len(tails), cells))
    values = np.zeros(starts[-1] - starts[-2])
    first_node, _ = find_node(geometry, trie, first_body)
    for length in range(cells - 1, 0, -1):
        start, stop = starts[length - 1 : length + 1]
        n = stop - start
        layer = Layer(
            np.zeros(n, np.uint64),
            np.full((n, 4), -1, np.int32),
            np.zeros((n, 4), np.uint8),
            np.full((n, cells), np.inf),
            np.full(n, -1, np.int32),
            table.policy[start:stop],
        )
        grown = np.zeros(length + 1, np.uint8)
        for first, last in chunks(n):
            _connect(geometry, trie, parents, tails, start, values, layer, grown, first, last)
        _find_shortest_paths(geometry, layer)
        values = np.zeros(n)
        for first, last in chunks(n):
            _average(layer, cells - length, values, first, last)
        table.values[start:stop] = values
        if length == len(first_body):
            expected = float(values[first_node - start])
        del layer
        progress(len(tails) - start, len(tails))
    return expected, table


def _find_shortest_paths(geometry: Geometry, layer: Layer) -> None:
    """Sweep the layer until no cost falls."""
    sweep, lowered = 0, True
    while lowered:
        sweep, lowered = sweep + 1, False
        for first, last in chunks(len(layer.taken)):
            lowered |= _relax(geometry.images, layer, sweep, first, last)


@rule
def offer(layer: Layer, k: int, food: int, direction: int, cost: float, sweep: int) -> None:
    """Take this move for body k and this food, if it is the best so far."""
    if cost < layer.costs[k, food]:
        layer.costs[k, food], layer.changed[k] = cost, sweep
        set_direction(layer.policy, k, food, direction)


@kernel
def _connect(
    geometry: Geometry,
    trie: Trie,
    parents: np.ndarray,
    tails: np.ndarray,
    start: int,
    longer_values: np.ndarray,
    layer: Layer,
    grown: np.ndarray,
    first: int,
    last: int,
) -> None:
    """Find each body's successors, and the cost of food that lies next to its head."""
    stop = start + len(layer.taken)
    for k in range(first, last):
        layer.taken[k] = read_body(parents, tails, start + k, grown[1:])
        for direction in range(4):
            cell = geometry.exits[grown[1], direction]
            if is_wall(geometry, cell):
                continue
            grown[0] = cell
            if not holds(layer.taken[k], cell):
                node, symmetry = find_node(geometry, trie, grown)
                offer(layer, k, cell, direction, 1 + longer_values[node - stop], 0)
                layer.successors[k, direction], layer.symmetries[k, direction] = parents[node] - start, symmetry
            elif cell == grown[-1] and not tail_blocks(geometry.has_fatal_tail, False):
                node, symmetry = find_node(geometry, trie, grown[:-1])
                layer.successors[k, direction], layer.symmetries[k, direction] = node - start, symmetry


@kernel
def _relax(images: np.ndarray, layer: Layer, sweep: int, first: int, last: int) -> bool:
    """A sweep of Bellman-Ford for all food cells at once. True if it lowered a cost."""
    lowered = False
    for k in range(first, last):
        for direction in range(4):
            after = layer.successors[k, direction]
            if after >= 0 and layer.changed[after] >= sweep - 1:
                image = images[layer.symmetries[k, direction]]
                for food in range(len(image)):
                    if not holds(layer.taken[k], food):
                        offer(layer, k, food, direction, 1 + layer.costs[after, image[food]], sweep)
        lowered |= layer.changed[k] == sweep
    return lowered


@kernel
def _average(layer: Layer, free_cells: int, values: np.ndarray, first: int, last: int) -> None:
    for k in range(first, last):
        for food in range(layer.costs.shape[1]):
            if not holds(layer.taken[k], food):
                values[k] += layer.costs[k, food] / free_cells
