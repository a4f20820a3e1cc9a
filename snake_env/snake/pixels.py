"""The "pixels" observation: a small picture of the whole board, for a convolutional network."""

import numpy as np
from gymnasium import spaces

from snake_env.core.compile import routine, rule, uint32, uint64
from snake_env.snake.rules import BLOCK, DOWN, NO_FOOD, RIGHT, UP, World, has_walls, length_of, towards_head

# The usual three-layer CNN, which is SB3's default, sees every pixel of a side of 36 + 8k, and needs at least 36.
SHORTEST_SIDE, SIDE_STEP = 36, 8
LONGEST_SMALL_BOARD = 32
LARGE_CELL, SMALL_CELL = 4, 2

RED, GREEN, BLUE = range(3)
BRIGHT = 255
FLOOR, WALL_GREY, JOINED_EDGE_GREY = 0, 128, 48
TAIL_GREEN = 80


@rule
def cell_side(width: int, height: int) -> int:
    """In pixels. It is even, so that half of the head can show the heading."""
    return LARGE_CELL if max(width, height) <= LONGEST_SMALL_BOARD else SMALL_CELL


def pixel_space(width: int, height: int) -> spaces.Box:
    """Room for the board, and for a margin of at least half a cell all round."""
    sides = []
    for cells in height, width:
        side = max((cells + 1) * cell_side(width, height), SHORTEST_SIDE)
        sides.append(side + (SHORTEST_SIDE - side) % SIDE_STEP)
    return spaces.Box(0, BRIGHT, (*sides, 3), np.uint8)


@rule
def corner_of(world: World, cell: int, picture: np.ndarray) -> tuple[int, int]:
    """The row and the column of the cell's top left pixel. The board lies in the middle of the picture."""
    width, height = world.setup.width, world.setup.height
    side = cell_side(width, height)
    top, left = (picture.shape[0] - height * side) // 2, (picture.shape[1] - width * side) // 2
    return top + cell // width * side, left + cell % width * side


@routine
def paint(picture: np.ndarray, corner: tuple[int, int], size: tuple[int, int], channel: int, value: int) -> None:
    for row in range(corner[0], corner[0] + size[0]):
        for col in range(corner[1], corner[1] + size[1]):
            picture[uint32(row), uint32(col), uint32(channel)] = value


@routine
def paint_empty_board(world: World, picture: np.ndarray) -> None:
    setup = world.setup
    side = cell_side(setup.width, setup.height)
    top, left = corner_of(world, 0, picture)
    margin, values = JOINED_EDGE_GREY if setup.wrap else WALL_GREY, picture.flat
    for k in range(picture.size):
        values[uint32(k)] = margin
    for row in range(top, top + setup.height * side):
        first = 3 * (row * picture.shape[1] + left)
        for k in range(3 * setup.width * side):
            values[uint64(first + k)] = FLOOR


@rule
def paint_walls_of_side(world: World, i: int, side: int, picture: np.ndarray) -> None:
    width, height, grid, values = world.setup.width, world.setup.height, world.grid[i], picture.flat
    top, left = corner_of(world, 0, picture)
    stride = 3 * picture.shape[1]
    for row in range(height):
        for col in range(width):
            if grid[uint64(row * width + col)] == BLOCK:
                corner = (top + row * side) * stride + 3 * (left + col * side)
                for line in range(side):
                    for k in range(3 * side):
                        values[uint64(corner + line * stride + k)] = WALL_GREY


@routine
def paint_walls(world: World, i: int, picture: np.ndarray) -> None:
    """In each branch the side is a constant, which lets the compiler unroll the loops."""
    if cell_side(world.setup.width, world.setup.height) == LARGE_CELL:
        paint_walls_of_side(world, i, LARGE_CELL, picture)
    else:
        paint_walls_of_side(world, i, SMALL_CELL, picture)


@routine
def show_pixels(world: World, i: int, out: np.ndarray) -> None:
    """The food is red, and the body a green that brightens towards the head. The head is cyan, and white in front."""
    game, picture = world.games[i], out[i]
    side = cell_side(world.setup.width, world.setup.height)
    paint_empty_board(world, picture)
    if has_walls(world):
        paint_walls(world, i, picture)

    cell, length = game.tail, length_of(world, i)
    for age in range(1, length + 1):
        green = TAIL_GREEN + (BRIGHT - TAIL_GREEN) * age // length
        paint(picture, corner_of(world, cell, picture), (side, side), GREEN, green)
        cell = towards_head(world, i, cell)
    if game.food != NO_FOOD:
        paint(picture, corner_of(world, game.food, picture), (side, side), RED, BRIGHT)

    top, left = corner_of(world, game.head, picture)
    paint(picture, (top, left), (side, side), BLUE, BRIGHT)
    half = side // 2
    front = top + half * (game.heading == DOWN), left + half * (game.heading == RIGHT)
    if game.heading in (UP, DOWN):
        paint(picture, front, (half, side), RED, BRIGHT)
    else:
        paint(picture, front, (side, half), RED, BRIGHT)
