"""The exact Snake optimum: the fewest expected moves among policies that always win.

Length never falls, so lengths are solved from the longest down. For one length and one food cell,
the cost to go is a shortest path through bodies of that length, ending in the value of the grown
body. A body's value is the mean of that cost over its free cells, and inf if any food defeats it.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from snake_env.core.compile import kernel, routine, rule
from snake_env.snake.bodies import Shape, Trie, bit, enumerate_bodies, find, pieces, unpack


class Table(NamedTuple):
    shape: Shape
    trie: Trie
    values: np.ndarray  # float32 (nodes,): expected moves to a win, before the food is placed
    policy: np.ndarray  # uint8 (nodes, cells / 4): two bits of direction for each food cell


class Layer(NamedTuple):
    """The bodies of one length, numbered from 0."""

    taken: np.ndarray  # uint64 (n,): the body's cells as bits
    successors: np.ndarray  # int32 (n, 4): the body after a move that does not eat, or -1
    symmetries: np.ndarray  # uint8 (n, 4): what that move does to the cells' numbers
    costs: np.ndarray  # float64 (n, cells): expected moves to a win, by food cell
    changed: np.ndarray  # int32 (n,): the last sweep that lowered a cost
    policy: np.ndarray  # this layer's rows of Table.policy


def solve(shape: Shape, progress: Callable[[int, int], None]) -> tuple[float, Table]:
    """The optimum from the corner start, in double precision, and the table for every position."""
    trie, parents, tails, starts = enumerate_bodies(shape)
    cells = len(shape.roots)
    table = Table(shape, trie, np.zeros(len(tails), np.float32), np.zeros((len(tails), -(-cells // 4)), np.uint8))
    values = np.zeros(starts[-1] - starts[-2])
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
        for first, last in pieces(n):
            _connect(shape, trie, parents, tails, start, values, layer, grown, first, last)
        sweep = 1
        while any([_relax(shape.images, layer, sweep, first, last) for first, last in pieces(n)]):  # noqa: C419
            sweep += 1
        values = np.zeros(n)
        for first, last in pieces(n):
            _average(layer, cells - length, values, first, last)
        table.values[start:stop] = values
        del layer
        progress(len(tails) - start, len(tails))
    return float(values[shape.roots[0]]), table


@rule
def offer(layer: Layer, k: int, food: int, direction: int, cost: float, sweep: int) -> None:
    if cost < layer.costs[k, food]:
        layer.costs[k, food], layer.changed[k] = cost, sweep
        shift = 2 * (food & 3)
        layer.policy[k, food >> 2] = layer.policy[k, food >> 2] & ~(3 << shift) | direction << shift


@kernel
def _connect(
    shape: Shape,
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
        layer.taken[k] = unpack(parents, tails, start + k, grown[1:])
        for direction in range(4):
            cell = shape.exits[grown[1], direction]
            if cell == len(shape.roots):
                continue
            grown[0] = cell
            if not layer.taken[k] & bit(cell):
                node, symmetry = find(shape, trie, grown)
                offer(layer, k, cell, direction, 1 + longer_values[node - stop], 0)
                layer.successors[k, direction], layer.symmetries[k, direction] = parents[node] - start, symmetry
            elif cell == grown[-1]:
                node, symmetry = find(shape, trie, grown[:-1])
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
                    if not layer.taken[k] & bit(food):
                        offer(layer, k, food, direction, 1 + layer.costs[after, image[food]], sweep)
        lowered |= layer.changed[k] == sweep
    return lowered


@kernel
def _average(layer: Layer, free_cells: int, values: np.ndarray, first: int, last: int) -> None:
    for k in range(first, last):
        for food in range(layer.costs.shape[1]):
            if not layer.taken[k] & bit(food):
                values[k] += layer.costs[k, food] / free_cells


@routine
def cost_of(table: Table, grown: np.ndarray, food: int) -> float:
    """Expected moves to a win if the body `grown[1:]` moves to `grown[0]`, by following the policy to the meal."""
    shape, length = table.shape, len(grown) - 1
    moves, landmark = 1, -1
    while grown[0] != food:
        if grown[0] == len(shape.roots):
            return np.inf
        for k in range(length - 1, 0, -1):
            if grown[k] == grown[0]:
                return np.inf
        for k in range(length, 0, -1):
            grown[k] = grown[k - 1]
        node, symmetry = find(shape, table.trie, grown[1:])
        head, seen_food = shape.images[symmetry, grown[1]], shape.images[symmetry, food]
        # A doomed position has no policy, and may lead in a circle, which Brent's method notices.
        if node * 64 + seen_food == landmark:
            return np.inf
        if moves & (moves - 1) == 0:
            landmark = node * 64 + seen_food
        target = shape.exits[head, table.policy[node, seen_food >> 2] >> 2 * (seen_food & 3) & 3]
        grown[0] = target if target == len(shape.roots) else shape.sources[symmetry, target]
        moves += 1
    return moves + np.float64(table.values[find(shape, table.trie, grown)[0]])


@kernel
def action_costs(
    table: Table, bodies: np.ndarray, lengths: np.ndarray, foods: np.ndarray, grown: np.ndarray, out: np.ndarray
) -> None:
    for i in range(len(out)):
        for direction in range(4):
            for k in range(lengths[i]):
                grown[k + 1] = bodies[i, k]
            grown[0] = table.shape.exits[bodies[i, 0], direction]
            out[i, direction] = cost_of(table, grown[: lengths[i] + 1], foods[i])
