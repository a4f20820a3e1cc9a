"""A board's moves and symmetries. A symmetry takes each cell to its *image*, and keeps every move legal."""

from itertools import product
from typing import NamedTuple

import numpy as np

from snake_env.core.compile import rule
from snake_env.snake.rules import street_exits
from snake_env.snake.solver.floor import Floor

SQUARE_SYMMETRIES = 8
"""The turns and mirrors of a square. No more than these take one cell to the same image, even on a wrapped board."""
IDENTITY, NO_SYMMETRY = 0, -1


class Geometry(NamedTuple):
    neighbours: np.ndarray  # uint32 (cells, 4); the wall has the number after the last cell
    exits: np.ndarray  # `neighbours`, with a wall for each move that the snake does not have
    directions: np.ndarray  # uint8 (cells, cells + 1): the first direction that leads from a cell to its neighbour
    images: np.ndarray  # uint8 (symmetries, cells)
    inverses: np.ndarray  # uint8 (symmetries, cells): the cell that has this image
    to_least: np.ndarray  # int32 (cells, 8): the symmetries that take a cell to its least image, then NO_SYMMETRY
    roots: np.ndarray  # int32 (cells,): the node of the body that is that least image alone
    has_fatal_tail: bool


def geometry_of(floor: Floor, streets: bool = False) -> Geometry:
    cells, neighbours = floor.size, floor.neighbours
    exits = neighbours
    if streets:
        exits = np.where(street_exits(floor.width, floor.height)[floor.cells], neighbours, np.uint32(cells))
    directions = np.zeros((cells, cells + 1), np.uint8)
    for direction in reversed(range(4)):
        directions[np.arange(cells), neighbours[:, direction]] = direction
    images = np.array([image for image in _floor_symmetries(floor) if _keeps_the_moves(image, exits)])
    inverses = images.argsort(axis=1).astype(np.uint8)
    least = images.min(axis=0)
    to_least = np.full((cells, SQUARE_SYMMETRIES), NO_SYMMETRY, np.int32)
    for cell in range(cells):
        chosen = np.flatnonzero(images[:, cell] == least[cell])
        to_least[cell, : len(chosen)] = chosen
    roots = np.unique(least, return_inverse=True)[1].astype(np.int32)
    return Geometry(neighbours, exits, directions, images, inverses, to_least, roots, floor.has_fatal_tail)


def _floor_symmetries(floor: Floor) -> np.ndarray:
    """The images under each turn or mirror, and shift, that takes every open cell to an open one.

    So a square room has all eight, wherever the board's edges are. They are sorted, so the identity is first.
    """
    sides = floor.height, floor.width
    places = np.array(floor.places(range(floor.size)))
    can_swap_sides = floor.width == floor.height or not floor.wrap
    layouts = [places, places[:, ::-1]] if can_swap_sides else [places]
    found = []
    for layout, signs in product(layouts, product((1, -1), repeat=2)):
        # The first open cell must land on an open one, which leaves so few shifts to try.
        shifted = (layout - layout[0]) * signs + places[:, None]
        if floor.wrap:
            shifted %= sides
        on_board = ((shifted >= 0) & (shifted < sides)).all(axis=(1, 2))
        images = floor.numbers_or_walls(shifted[on_board] @ (floor.width, 1))
        found.append(images[(images < floor.size).all(axis=1)])
    return np.unique(np.concatenate(found), axis=0).astype(np.uint8)


def _keeps_the_moves(image: np.ndarray, exits: np.ndarray) -> bool:
    """A mirror is no symmetry of one-way streets, since it turns them round."""
    cells = len(image)
    leads = np.zeros((cells, cells + 1), np.bool_)
    leads[np.arange(cells)[:, None], exits] = True
    return np.array_equal(leads[np.ix_(image, image)], leads[:, :cells])


@rule
def is_wall(geometry: Geometry, cell: int) -> bool:
    return cell == len(geometry.neighbours)


@rule
def least_symmetry(geometry: Geometry, body: np.ndarray) -> int:
    """The first symmetry that gives the least image of `body`; IDENTITY if it is least already."""
    best = geometry.to_least[body[0], 0]
    for symmetry in geometry.to_least[body[0], 1:]:
        if symmetry == NO_SYMMETRY:
            break
        for cell in body:
            if geometry.images[symmetry, cell] != geometry.images[best, cell]:
                if geometry.images[symmetry, cell] < geometry.images[best, cell]:
                    best = symmetry
                break
    return best
