"""Numbers every snake body on a small board, once for each class under the board's symmetries.

Bodies are read head first and form a trie: a body's parent is itself less its tail. Nodes are
numbered by length, so the children of a node are neighbours and no hashing is needed. Of a body's
images under the symmetries only the least is kept, and every prefix of a least body is least too.
"""

from typing import NamedTuple

import numpy as np

from snake_env.core.compile import kernel, routine, rule
from snake_env.snake.rules import neighbour_table, street_exits

PIECE = 200_000
BIT_COUNT = np.array([bin(bits).count("1") for bits in range(16)], np.uint8)


class Shape(NamedTuple):
    neighbours: np.ndarray  # uint32 (cells, 4)
    exits: np.ndarray  # `neighbours`, with a wall for each move that the snake does not have
    way: np.ndarray  # uint8 (cells, cells): the first direction that leads from a cell to its neighbour
    images: np.ndarray  # uint8 (symmetries, cells)
    sources: np.ndarray  # the inverses of `images`
    lowering: np.ndarray  # int32 (cells, 9): the symmetries that take a cell to its least image, then -1s
    roots: np.ndarray  # int32 (cells,): the node of the body that is that least image alone


class Trie(NamedTuple):
    children: np.ndarray  # uint8 (nodes,): a bit for each direction in which the tail extends
    first_child: np.ndarray  # int32 (nodes,)


def shape_of(width: int, height: int, wrap: bool, streets: bool = False) -> Shape:
    cells, neighbours = width * height, neighbour_table(width, height, wrap)
    exits = np.where(street_exits(width, height), neighbours, np.uint32(cells)) if streets else neighbours
    way = np.zeros((cells, cells + 1), np.uint8)
    for direction in (3, 2, 1, 0):
        way[np.arange(cells), neighbours[:, direction]] = direction
    grid = np.arange(cells, dtype=np.uint8).reshape(height, width)
    grids = [grid, grid[::-1], grid[:, ::-1], grid[::-1, ::-1]]
    if width == height:
        grids += [each.T for each in grids]
    if wrap:
        grids = [np.roll(each, shift, (0, 1)) for each in grids for shift in np.ndindex(height, width)]
    images = np.unique([each.ravel() for each in grids], axis=0)
    images = np.array([image for image in images if _keeps_the_moves(image, exits)])
    least = images.min(axis=0)
    lowering = np.full((cells, 9), -1, np.int32)
    for cell in range(cells):
        chosen = np.flatnonzero(images[:, cell] == least[cell])
        lowering[cell, : len(chosen)] = chosen
    roots = np.unique(least, return_inverse=True)[1].astype(np.int32)
    return Shape(neighbours, exits, way, images, images.argsort(axis=1).astype(np.uint8), lowering, roots)


def _keeps_the_moves(image: np.ndarray, exits: np.ndarray) -> bool:
    """A mirror is no symmetry of one-way streets, since it turns them round."""
    cells = len(image)
    leads = np.zeros((cells, cells + 1), np.bool_)
    leads[np.arange(cells)[:, None], exits] = True
    return np.array_equal(leads[np.ix_(image, image)], leads[:, :cells])


def pieces(count: int) -> list[tuple[int, int]]:
    """Ranges that cover `count` bodies. Python hears Ctrl-C only between two calls of a kernel."""
    return [(first, min(first + PIECE, count)) for first in range(0, count, PIECE)]


def trie_of(shape: Shape, children: np.ndarray) -> Trie:
    counts = BIT_COUNT[children]
    first_child = np.cumsum(counts, dtype=np.int32)
    first_child += shape.roots.max() + 1
    first_child -= counts
    return Trie(children, first_child)


def enumerate_bodies(shape: Shape) -> tuple[Trie, np.ndarray, np.ndarray, list[int]]:
    """The trie, each node's parent and tail cell, and the first node of each length from 1, then the end."""
    tails = np.unique(shape.images.min(axis=0))
    parents = np.full(len(tails), -1, np.int32)
    starts, layers = [0], []
    for length in range(1, len(shape.roots) + 1):
        children = np.zeros(len(tails) - starts[-1], np.uint8)
        body = np.zeros(length + 1, np.uint8)
        for first, last in pieces(len(children)):
            _extend(shape, parents, tails, starts[-1] + first, length, body, children[first:last])
        parent, direction = np.nonzero(np.unpackbits(children[:, None], axis=1, count=4, bitorder="little"))
        parent += starts[-1]
        starts.append(len(tails))
        layers.append(children)
        tails = np.append(tails, shape.neighbours[tails[parent], direction].astype(np.uint8))
        parents = np.append(parents, parent.astype(np.int32))
    return trie_of(shape, np.concatenate(layers)), parents, tails, starts


@rule
def bit(cell: int) -> np.uint64:
    return np.uint64(1) << np.uint64(cell)


@rule
def unpack(parents: np.ndarray, tails: np.ndarray, node: int, body: np.ndarray) -> np.uint64:
    """Fill `body` with the cells of `node`, and return them as bits."""
    taken = np.uint64(0)
    for k in range(len(body) - 1, -1, -1):
        body[k] = tails[node]
        taken |= bit(body[k])
        node = parents[node]
    return taken


@rule
def least_symmetry(shape: Shape, body: np.ndarray) -> int:
    """The first symmetry that gives the least image of `body`; 0, the identity, if it is least already."""
    best = shape.lowering[body[0], 0]
    for symmetry in shape.lowering[body[0], 1:]:
        if symmetry < 0:
            break
        for cell in body:
            if shape.images[symmetry, cell] != shape.images[best, cell]:
                if shape.images[symmetry, cell] < shape.images[best, cell]:
                    best = symmetry
                break
    return best


@routine
def find(shape: Shape, trie: Trie, body: np.ndarray) -> tuple[int, int]:
    """The node of `body`, and the symmetry that takes the one to the other."""
    symmetry = least_symmetry(shape, body)
    node, cell = shape.roots[body[0]], shape.images[symmetry, body[0]]
    for k in range(1, len(body)):
        following = shape.images[symmetry, body[k]]
        earlier = trie.children[node] & ((1 << shape.way[cell, following]) - 1)
        node, cell = trie.first_child[node] + BIT_COUNT[earlier], following
    return node, symmetry


@kernel
def _extend(
    shape: Shape,
    parents: np.ndarray,
    tails: np.ndarray,
    start: int,
    length: int,
    body: np.ndarray,
    children: np.ndarray,
) -> None:
    for k in range(len(children)):
        taken = unpack(parents, tails, start + k, body[:length])
        tail = body[length - 1]
        for direction in range(4):
            cell = shape.neighbours[tail, direction]
            if cell < len(shape.roots) and not taken & bit(cell) and shape.way[tail, cell] == direction:
                body[length] = cell
                if least_symmetry(shape, body) == 0:
                    children[k] |= 1 << direction
