"""The table of a solved board: how its policy is packed, and the cost of a move that is read from it."""

import math
from typing import NamedTuple

import numpy as np

from snake_env.core.compile import kernel, routine, rule
from snake_env.snake.rules import tail_blocks
from snake_env.snake.solver.bodies import BITBOARD_CELLS, Trie, find_node
from snake_env.snake.solver.geometry import Geometry, is_wall

DIRECTION_BITS = 2
DIRECTION_MASK = (1 << DIRECTION_BITS) - 1
DIRECTIONS_PER_BYTE = 8 // DIRECTION_BITS
NO_POSITION = -1


class PolicyTable(NamedTuple):
    geometry: Geometry
    trie: Trie
    values: np.ndarray  # float32 (nodes,): expected moves to a win, before the food is placed
    policy: np.ndarray  # uint8 (nodes, cells / 4): the best direction for each food cell, packed


def empty_policy(nodes: int, cells: int) -> np.ndarray:
    return np.zeros((nodes, math.ceil(cells / DIRECTIONS_PER_BYTE)), np.uint8)


@rule
def _packed_at(food: int) -> tuple[int, int]:
    """The byte that holds the direction for this food cell, and its lowest bit there."""
    return food // DIRECTIONS_PER_BYTE, food % DIRECTIONS_PER_BYTE * DIRECTION_BITS


@rule
def get_direction(policy: np.ndarray, node: int, food: int) -> int:
    byte, shift = _packed_at(food)
    return (policy[node, byte] >> shift) & DIRECTION_MASK


@rule
def set_direction(policy: np.ndarray, node: int, food: int, direction: int) -> None:
    byte, shift = _packed_at(food)
    others = policy[node, byte] & ~(DIRECTION_MASK << shift)
    policy[node, byte] = others | (direction << shift)


@rule
def _position_number(node: int, food: int) -> int:
    return node * BITBOARD_CELLS + food


@rule
def _is_power_of_two(number: int) -> bool:
    return number & (number - 1) == 0


@rule
def _check_cycle(checkpoint: int, position: int, moves: int) -> tuple[bool, int]:
    """Brent's cycle check: whether the walk is back at its checkpoint, and the next checkpoint.

    The checkpoint is the position after 1, 2, 4, 8, … moves. So it comes to lie on any cycle, and stays for a lap.
    """
    return position == checkpoint, position if _is_power_of_two(moves) else checkpoint


@rule
def _is_fatal(geometry: Geometry, grown: np.ndarray) -> bool:
    """Whether `grown[0]` is a wall or the body, on a move that does not eat."""
    if is_wall(geometry, grown[0]):
        return True
    last_in_the_way = len(grown) - (1 if tail_blocks(geometry.has_fatal_tail, False) else 2)
    for k in range(last_in_the_way, 0, -1):  # noqa: SIM110 (Numba cannot compile a generator here)
        if grown[k] == grown[0]:
            return True
    return False


@routine
def cost_of(table: PolicyTable, grown: np.ndarray, food: int) -> tuple[float, int]:
    """Expected moves to a win if the body `grown[1:]` moves to `grown[0]`, and the policy's moves to the meal."""
    geometry = table.geometry
    moves, checkpoint = 1, NO_POSITION
    while grown[0] != food:
        if _is_fatal(geometry, grown):
            return np.inf, moves
        for k in range(len(grown) - 1, 0, -1):
            grown[k] = grown[k - 1]
        node, symmetry = find_node(geometry, table.trie, grown[1:])
        head_image, food_image = geometry.images[symmetry, grown[1]], geometry.images[symmetry, food]
        # A doomed position has no policy, and may lead in a circle.
        circles, checkpoint = _check_cycle(checkpoint, _position_number(node, food_image), moves)
        if circles:
            return np.inf, moves
        target = geometry.exits[head_image, get_direction(table.policy, node, food_image)]
        grown[0] = target if is_wall(geometry, target) else geometry.inverses[symmetry, target]
        moves += 1
    node, _ = find_node(geometry, table.trie, grown)
    return moves + np.float64(table.values[node]), moves


@kernel
def action_costs(
    table: PolicyTable,
    bodies: np.ndarray,
    lengths: np.ndarray,
    foods: np.ndarray,
    grown: np.ndarray,
    out: np.ndarray,
    routes: np.ndarray,
) -> None:
    """Fill `out` with the cost of each direction in each position, and `routes` with its moves to the meal.

    `grown` is room to work in.
    """
    for i in range(len(out)):
        for direction in range(4):
            for k in range(lengths[i]):
                grown[k + 1] = bodies[i, k]
            grown[0] = table.geometry.exits[bodies[i, 0], direction]
            out[i, direction], routes[i, direction] = cost_of(table, grown[: lengths[i] + 1], foods[i])
