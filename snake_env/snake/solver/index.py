"""A hash table from the keys of `NumberedStates` to their numbers, to number a batch's games as fast as they move."""

from typing import NamedTuple

import numpy as np

from snake_env.core.compile import int64, kernel, rule, uint32, uint64
from snake_env.core.states import ODD_MULTIPLIER
from snake_env.snake.rules import NO_FOOD, World, length_of, towards_head
from snake_env.snake.solver.floor import Floor
from snake_env.snake.solver.states import DIRECTION_BITS, NumberedStates

NO_STATE = -1
KEY, NUMBER = 0, 1
PLACES_A_STATE = 2


class StateIndex(NamedTuple):
    table: np.ndarray  # int64 (a power of 2, 2): a KEY and its NUMBER, or NO_STATE twice
    cell_numbers: np.ndarray  # uint8: the floor's number for each cell of the board
    direction_to: np.ndarray  # as in NumberedStates
    has_heading: bool


def index_of(states: NumberedStates, floor: Floor) -> StateIndex:
    table = np.full((1 << (PLACES_A_STATE * len(states.keys)).bit_length(), 2), NO_STATE, np.int64)
    _fill(table, states.keys.astype(np.int64))
    cell_numbers = floor.numbers_or_walls(np.arange(floor.width * floor.height)).astype(np.uint8)
    return StateIndex(table, cell_numbers, states.direction_to, bool(states.has_heading))


@rule
def _place_of(table: np.ndarray, key: int) -> int:
    """The row that holds the key, or else the empty one where it belongs."""
    last = uint64(len(table) - 1)
    place = (uint64(key) * uint64(ODD_MULTIPLIER) >> uint64(32)) & last
    while table[place, KEY] != key and table[place, KEY] != NO_STATE:
        place = (place + uint64(1)) & last
    return place


@kernel
def _fill(table: np.ndarray, keys: np.ndarray) -> None:
    for number in range(len(keys)):
        place = _place_of(table, keys[number])
        table[place, KEY], table[place, NUMBER] = keys[number], number


@rule
def _key_of(index: StateIndex, world: World, i: int) -> int:
    """`NumberedStates._keys_of`, read straight from the grid."""
    game, cells, numbers = world.games[i], len(index.direction_to), index.cell_numbers
    cell, length, directions = game.tail, length_of(world, i), 0
    for _ in range(length - 1):
        following = towards_head(world, i, cell)
        directions = (directions + index.direction_to[numbers[cell], numbers[following]]) << DIRECTION_BITS
        cell = following
    start = (length * cells + int64(numbers[game.head])) << (DIRECTION_BITS * cells)
    return (start + directions + int64(game.heading) * index.has_heading) * cells + int64(numbers[game.food])


@kernel
def look_up(index: StateIndex, world: World, numbers: np.ndarray) -> None:
    """In two passes, so that the waits for the table's memory overlap."""
    for i in range(len(numbers)):
        numbers[i] = NO_STATE if world.games[i].food == NO_FOOD else _key_of(index, world, uint32(i))
    for i in range(len(numbers)):
        numbers[i] = index.table[_place_of(index.table, numbers[i]), NUMBER]
