"""Numbers every snake body on a small board, once for each class under the board's symmetries.

Bodies are read head first and form a trie: a body's parent is itself less its tail. Nodes are
numbered by length, so the children of a node are neighbours and no hashing is needed. Of a body's
images under the symmetries only the least is kept, and every prefix of a least body is least too.
"""

from typing import NamedTuple

import numpy as np

from snake_env.core.compile import kernel, routine, rule
from snake_env.snake.solver.geometry import IDENTITY, Geometry, is_wall, least_symmetry

CHUNK = 200_000
BITBOARD_CELLS = 64
"""A *bitboard* is a set of cells, as the bits of one uint64. No board that is solved has more cells."""
BIT_COUNT = np.array([bin(bits).count("1") for bits in range(16)], np.uint8)
"""How many directions there are in a set of them, which has a bit for each of the four."""


class Trie(NamedTuple):
    children: np.ndarray  # uint8 (nodes,): a bit for each direction in which the tail extends
    first_child: np.ndarray  # int32 (nodes,)


def chunks(count: int) -> list[tuple[int, int]]:
    """Ranges that cover `count` bodies. Python hears Ctrl-C only between two calls of a kernel."""
    return [(first, min(first + CHUNK, count)) for first in range(0, count, CHUNK)]


def trie_of(geometry: Geometry, children: np.ndarray) -> Trie:
    counts = BIT_COUNT[children]
    first_child = np.cumsum(counts, dtype=np.int32)
    first_child += geometry.roots.max() + 1
    first_child -= counts
    return Trie(children, first_child)


def enumerate_bodies(geometry: Geometry) -> tuple[Trie, np.ndarray, np.ndarray, list[int]]:
    """The trie, each node's parent and tail cell, and the first node of each length from 1, then the end."""
    tails = np.unique(geometry.images.min(axis=0))
    parents = np.full(len(tails), -1, np.int32)
    starts, layers = [0], []
    for length in range(1, len(geometry.roots) + 1):
        children = np.zeros(len(tails) - starts[-1], np.uint8)
        body = np.zeros(length + 1, np.uint8)
        for first, last in chunks(len(children)):
            _extend(geometry, parents, tails, starts[-1] + first, length, body, children[first:last])
        parent, direction = np.nonzero(np.unpackbits(children[:, None], axis=1, count=4, bitorder="little"))
        parent += starts[-1]
        starts.append(len(tails))
        layers.append(children)
        tails = np.append(tails, geometry.neighbours[tails[parent], direction].astype(np.uint8))
        parents = np.append(parents, parent.astype(np.int32))
    return trie_of(geometry, np.concatenate(layers)), parents, tails, starts


@rule
def bit(cell: int) -> np.uint64:
    return np.uint64(1) << np.uint64(cell)


@rule
def holds(bitboard: np.uint64, cell: int) -> bool:
    return bitboard & bit(cell) != 0


@rule
def read_body(parents: np.ndarray, tails: np.ndarray, node: int, body: np.ndarray) -> np.uint64:
    """Fill `body` with the cells of `node`, and return them as a bitboard."""
    taken = np.uint64(0)
    for k in range(len(body) - 1, -1, -1):
        body[k] = tails[node]
        taken |= bit(body[k])
        node = parents[node]
    return taken


@rule
def child(trie: Trie, node: int, direction: int) -> int:
    """The body whose tail goes on from that of `node` in this direction. Children lie in the order of directions."""
    earlier_directions = (1 << direction) - 1
    earlier_children = BIT_COUNT[trie.children[node] & earlier_directions]
    return trie.first_child[node] + earlier_children


@routine
def find_node(geometry: Geometry, trie: Trie, body: np.ndarray) -> tuple[int, int]:
    """The node of `body`, and the symmetry that takes the one to the other."""
    symmetry = least_symmetry(geometry, body)
    node, cell = geometry.roots[body[0]], geometry.images[symmetry, body[0]]
    for k in range(1, len(body)):
        following = geometry.images[symmetry, body[k]]
        node = child(trie, node, geometry.directions[cell, following])
        cell = following
    return node, symmetry


@kernel
def _extend(
    geometry: Geometry,
    parents: np.ndarray,
    tails: np.ndarray,
    start: int,
    length: int,
    body: np.ndarray,
    children: np.ndarray,
) -> None:
    """Mark the directions in which each body, from node `start` on, extends to one that is least too."""
    for k in range(len(children)):
        taken = read_body(parents, tails, start + k, body[:length])
        tail = body[length - 1]
        for direction in range(4):
            cell = geometry.neighbours[tail, direction]
            if is_wall(geometry, cell) or holds(taken, cell):
                continue
            # On a narrow wrapped board two directions lead to one cell, and only the first counts.
            if geometry.directions[tail, cell] == direction:
                body[length] = cell
                if least_symmetry(geometry, body) == IDENTITY:
                    children[k] |= 1 << direction
