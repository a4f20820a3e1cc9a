"""A board's moves and symmetries. A symmetry takes each cell to its *image*, and keeps every move legal."""

from typing import NamedTuple

import numpy as np

from snake_env.core.compile import rule
from snake_env.snake.rules import neighbour_table, street_exits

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


def geometry_of(width: int, height: int, wrap: bool, streets: bool = False) -> Geometry:
    cells, neighbours = width * height, neighbour_table(width, height, wrap)
    exits = np.where(street_exits(width, height), neighbours, np.uint32(cells)) if streets else neighbours
    directions = np.zeros((cells, cells + 1), np.uint8)
    for direction in reversed(range(4)):
        directions[np.arange(cells), neighbours[:, direction]] = direction
    images = np.array([image for image in _board_symmetries(width, height, wrap) if _keeps_the_moves(image, exits)])
    inverses = images.argsort(axis=1).astype(np.uint8)
    least = images.min(axis=0)
    to_least = np.full((cells, SQUARE_SYMMETRIES), NO_SYMMETRY, np.int32)
    for cell in range(cells):
        chosen = np.flatnonzero(images[:, cell] == least[cell])
        to_least[cell, : len(chosen)] = chosen
    roots = np.unique(least, return_inverse=True)[1].astype(np.int32)
    return Geometry(neighbours, exits, directions, images, inverses, to_least, roots)


def _board_symmetries(width: int, height: int, wrap: bool) -> np.ndarray:
    """The images under each turn, mirror and, with `wrap`, shift. They are sorted, so the identity is first."""
    grid = np.arange(width * height, dtype=np.uint8).reshape(height, width)
    grids = [grid, grid[::-1], grid[:, ::-1], grid[::-1, ::-1]]
    if width == height:
        grids += [each.T for each in grids]
    if wrap:
        grids = [np.roll(each, shift, (0, 1)) for each in grids for shift in np.ndindex(height, width)]
    return np.unique([each.ravel() for each in grids], axis=0)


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
