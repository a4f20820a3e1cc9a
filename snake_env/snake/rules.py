"""The compiled rules of Snake.

A cell is `row * width + col`. The grid is the snake: each body cell holds the direction of the next
cell towards the head, so the tail finds its own way and a move is O(1) at one byte a cell. One
more cell, past the last, stands for the outer wall. A wall inside the board is a cell that holds BLOCK.
"""

from typing import Any, NamedTuple

import numpy as np

from snake_env.core.compile import int64, rule, uint32
from snake_env.core.loop import EPISODE, SELF, STARVED, WALL, WIN, count_move, record
from snake_env.core.stream import draw

UP, RIGHT, DOWN, LEFT = range(4)
EMPTY, BODY, HEAD = 0, 1, 5  # A direction is added to BODY and to HEAD.
BLOCK = 18  # The first code past those that the "grid" observation gives to the snake and its food.
NO_FOOD, NO_CELL = -1, 2**31

# An action is a number of right turns from a frame, which each mode chooses in `frame`.
ABSOLUTE, RELATIVE, STREETS = range(3)
MOST_ACTIONS = 4
ACTION_MODES = {
    "absolute": (ABSOLUTE, (0, 1, 2, 3)),
    "arrows": (ABSOLUTE, (0, 1, 2, 3)),
    "relative": (RELATIVE, (0, 1, 3)),
    "streets": (STREETS, (0, 3)),
    "two-way": (STREETS, (0, 3, 1, 2)),
}

GAME = record([*EPISODE, ("heading", "u1"), ("head", "u4"), ("tail", "u4"), ("food", "i4"), ("hunger", "i4")])
SETUP = record(
    [
        *[
            (name, "i8")
            for name in ("width", "height", "cells", "open_cells", "actions", "frame", "patience", "window")
        ],
        *[(name, "i8") for name in ("start", "start_tail", "start_length", "start_heading")],
        *[(name, "i8") for name in ("first_level", "level_count")],  # Only mazes have levels.
        *[(name, "f8") for name in ("food_reward", "death_reward", "win_reward", "step_reward")],
        ("turns", "u1", MOST_ACTIONS),
        *[(name, "?") for name in ("wrap", "has_fatal_tail", "ignores_reversal")],
    ]
)


class World(NamedTuple):
    setup: Any  # one SETUP
    games: np.ndarray  # GAME (n,); `points` is the food eaten
    grid: np.ndarray  # uint8 (n, cells + 1); a maze keeps its level in further columns
    neighbours: np.ndarray  # uint32 (cells, 4)
    listed: np.ndarray  # int32, the cells of the food list; empty for random food
    trail: np.ndarray  # (n, sheets, size), which trail.py keeps for the window. With other views it has no rows
    clocks: np.ndarray  # int32, for each row of the trail: the time at which the head entered its cell


def neighbour_table(width: int, height: int, wrap: bool) -> np.ndarray:
    """The cell in each direction from each cell, with `width * height` for the outer wall."""
    cells = np.arange(width * height, dtype=np.uint32).reshape(height, width)
    edged = np.pad(cells, 1, "wrap") if wrap else np.pad(cells, 1, constant_values=cells.size)
    sides = edged[:-2, 1:-1], edged[1:-1, 2:], edged[2:, 1:-1], edged[1:-1, :-2]
    return np.stack(sides, axis=-1).reshape(-1, 4)


def street_exits(width: int, height: int) -> np.ndarray:
    """bool (cells, 4): the two directions in which the one-way streets leave each cell."""
    clockwise = round_the_block(np.arange(width * height)[:, None], width)  # type: ignore[arg-type]
    return np.isin((np.arange(4) - clockwise) % 4, ACTION_MODES["streets"][1])


@rule
def opposite(direction: int) -> int:
    return direction ^ 2


@rule
def round_the_block(cell: int, width: int) -> int:
    """The clockwise direction inside the 2 × 2 block that holds `cell`."""
    row, col = cell // width % 2, cell % width % 2
    return (RIGHT + (2 * row + (col ^ row))) % 4


@rule
def row_and_col(world: World, cell: int) -> tuple[int, int]:
    width = world.setup.width
    row = int64(uint32(cell) // uint32(width))  # Division is quicker where nothing can be negative.
    return row, cell - row * width


@rule
def offset_from_head(world: World, i: int, cell: int) -> tuple[int, int]:
    """Rows down and columns right, without crossing an edge."""
    row, col = row_and_col(world, cell)
    head_row, head_col = row_and_col(world, world.games[i].head)
    return row - head_row, col - head_col


@rule
def food_offset(world: World, i: int) -> tuple[int, int]:
    """Rows down and columns right from the head to the food, by the short way where edges join."""
    setup, game = world.setup, world.games[i]
    if game.food == NO_FOOD:
        return 0, 0
    down, right = offset_from_head(world, i, game.food)
    if setup.wrap:
        down = (down + setup.height // 2) % setup.height - setup.height // 2
        right = (right + setup.width // 2) % setup.width - setup.width // 2
    return down, right


@rule
def frame(world: World, i: int) -> int:
    """The direction that counts as straight ahead, for actions and for the window."""
    if world.setup.frame == ABSOLUTE:
        return UP
    if world.setup.frame == RELATIVE:
        return world.games[i].heading
    return round_the_block(world.games[i].head, world.setup.width)


@rule
def direction_of(world: World, i: int, action: int) -> Any:
    direction = np.uint8((frame(world, i) + world.setup.turns[action]) & 3)
    if world.setup.ignores_reversal and direction == opposite(world.games[i].heading):
        return world.games[i].heading
    return direction


@rule
def length_of(world: World, i: int) -> int:
    return world.games[i].points + world.setup.start_length


@rule
def towards_head(world: World, i: int, cell: int) -> int:
    """The body cell after `cell`."""
    return world.neighbours[cell, (world.grid[i, cell] - BODY) & 3]


@rule
def has_walls(world: World) -> bool:
    return world.setup.open_cells < world.setup.cells


@rule
def tail_blocks(has_fatal_tail: bool, eats: bool) -> bool:
    """Whether a head that enters the tail's cell crashes. A safe tail moves first, but not on a move that eats."""
    return has_fatal_tail | eats


@rule
def cell_giving_way(world: World, i: int) -> Any:
    """The tail's, if the head may enter it."""
    game = world.games[i]
    return uint32(NO_CELL) if tail_blocks(world.setup.has_fatal_tail, game.tail == game.food) else game.tail


@rule
def is_free_beside(world: World, i: int, cell: int, giving_way: int) -> bool:
    return (world.grid[i, cell] == EMPTY) | (cell == giving_way)


@rule
def is_free(world: World, i: int, cell: int) -> bool:
    return is_free_beside(world, i, cell, cell_giving_way(world, i))


@rule
def place_food(world: World, i: int) -> None:
    """Drawing until a cell is free takes ln(cells) draws a meal, averaged over a whole game."""
    game = world.games[i]
    if len(world.listed):
        game.food = world.listed[game.points]
        return
    cell = draw(game, world.setup.cells)
    while world.grid[i, cell] != EMPTY:
        cell = draw(game, world.setup.cells)
    game.food = cell


@rule
def begin(world: World, i: int) -> None:
    game = world.games[i]
    cell = game.tail
    while cell != game.head:
        following = towards_head(world, i, cell)
        world.grid[i, cell] = EMPTY
        cell = following
    world.grid[i, game.head] = EMPTY
    put_at_start(world, i)


@rule
def put_at_start(world: World, i: int) -> None:
    """The grid has no snake on it."""
    game, start, heading = world.games[i], uint32(world.setup.start), world.setup.start_heading
    cell = uint32(world.setup.start_tail)
    game.head, game.tail, game.heading, game.hunger = start, cell, heading, 0
    while cell != start:
        world.grid[i, cell] = BODY + heading
        cell = world.neighbours[cell, heading]
    world.grid[i, start] = HEAD + heading
    place_food(world, i)


@rule
def play(world: World, i: int, action: int) -> float:
    """A fatal move leaves the snake where it was."""
    setup, game = world.setup, world.games[i]
    direction = direction_of(world, i, action)
    target = world.neighbours[game.head, direction]
    if not is_free(world, i, target):
        game.ending = WALL if target == setup.cells or world.grid[i, target] == BLOCK else SELF
        return setup.step_reward + setup.death_reward

    world.grid[i, game.head] = BODY + direction
    if target != game.food:
        tail = game.tail
        game.tail = towards_head(world, i, tail)
        world.grid[i, tail] = EMPTY
    world.grid[i, target] = HEAD + direction
    game.head, game.heading = target, direction
    if target == game.food:
        return setup.step_reward + eat(world, i)

    game.hunger += 1
    if game.hunger >= setup.patience:
        game.ending = STARVED
    return setup.step_reward


@rule
def make_move(world: World, i: int, action: int) -> None:
    """`Batch.advance` for compiled players. It keeps no trail, so it does not suit a batch that shows the window."""
    play(world, i, action)
    count_move(world.games[i], -1)


@rule
def eat(world: World, i: int) -> float:
    setup, game = world.setup, world.games[i]
    game.points += 1
    game.hunger = 0
    if length_of(world, i) == setup.open_cells or game.points == len(world.listed):
        game.ending, game.food = WIN, NO_FOOD
        return setup.food_reward + setup.win_reward
    place_food(world, i)
    return setup.food_reward


@rule
def allow(world: World, i: int, mask: np.ndarray) -> None:
    """A trapped snake is allowed everything, since a policy must have something to choose."""
    head, ahead, any_free = world.games[i].head, frame(world, i), False
    giving_way = cell_giving_way(world, i)
    for action in range(MOST_ACTIONS):  # The compiler writes out a loop of fixed length, which is then faster.
        if action < mask.shape[1]:
            free = is_free_beside(world, i, world.neighbours[head, (ahead + world.setup.turns[action]) & 3], giving_way)
            mask[i, action] = free
            any_free |= free
    if world.setup.ignores_reversal:  # The actions are then the four directions.
        heading = world.games[i].heading
        mask[i, opposite(heading)] = mask[i, heading]
        any_free = (mask[i, UP] | mask[i, RIGHT] | mask[i, DOWN] | mask[i, LEFT]) != 0
    if not any_free:
        for action in range(MOST_ACTIONS):
            if action < mask.shape[1]:
                mask[i, action] = True
