"""The fewest rolls when the player chooses them, by breadth-first search."""

from typing import Any, NamedTuple

import numpy as np

from snake_env._core.compile import kernel
from snake_env._ladders.board import Board, as_board, jump_table
from snake_env._ladders.rules import FINISHES, MAX_ROLL, NEVER, advance


class Route(NamedTuple):
    rolls: tuple[int, ...]
    squares: tuple[int, ...]
    """The start, then where the token rests after each roll."""


def shortest_route(board: Board) -> Route | None:
    """A route of the fewest rolls from 1 to 6, or None if the end cannot be reached. O(squares)."""
    board = as_board(board)
    came_from, rolled, queue = np.full((3, board.size + 1), NEVER, np.int32)
    _search(jump_table(board), FINISHES.index(board.finish), board.start, came_from, rolled, queue)
    if came_from[board.size] == NEVER:
        return None
    squares = [board.size]
    while squares[-1] != board.start:
        squares.append(came_from.item(squares[-1]))
    squares.reverse()
    return Route(tuple(rolled[squares[1:]].tolist()), tuple(squares))


def fewest_rolls(board: Board) -> int:
    """The length of the shortest route, or -1 if there is none."""
    route = shortest_route(board)
    return -1 if route is None else len(route.rolls)


def snakes_and_ladders(snakes: Any, ladders: Any, board_size: int) -> int:
    """The fewest rolls from square 1, or -1. Jumps are {from: to} or (from, to) pairs."""
    return fewest_rolls(Board(board_size, snakes, ladders))


@kernel
def _search(
    jumps: np.ndarray, finish: int, start: int, came_from: np.ndarray, rolled: np.ndarray, queue: np.ndarray
) -> None:
    came_from[start], queue[0] = start, start
    taken, added = 0, 1
    while taken < added and came_from[-1] == NEVER:
        square = queue[taken]
        taken += 1
        for roll in range(MAX_ROLL, 0, -1):
            rest = advance(jumps, finish, square, roll)
            if came_from[rest] == NEVER:
                came_from[rest], rolled[rest], queue[added] = square, roll, rest
                added += 1
