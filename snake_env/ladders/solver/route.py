"""The fewest rolls when the player chooses them, by breadth-first search."""

from typing import Any, NamedTuple

import numpy as np

from snake_env.core.compile import kernel, routine
from snake_env.ladders.board import Board, as_board, jump_table
from snake_env.ladders.rules import FINISHES, MAX_ROLL, NEVER, World, advance
from snake_env.ladders.solver.model import D6, Dice, checked_dice, distinct_rolls


class Route(NamedTuple):
    """A way from the start to the last square."""

    rolls: tuple[int, ...]
    squares: tuple[int, ...]
    """The start, then where the token rests after each roll."""


def shortest_route(board: Board) -> Route | None:
    """A route of the fewest rolls from 1 to 6, or None if the end cannot be reached. O(squares).

    The route has `rolls`, and `squares`: the start, then where the token rests after each roll.
    """
    return route_with(as_board(board), D6)


def route_with(board: Board, dice: Dice) -> Route | None:
    """A route of the fewest rolls, each of which is a face of one of the dice."""
    rolls = distinct_rolls(board, checked_dice(dice))
    came_from, rolled, _ = tree = np.empty((3, board.size + 1), np.int32)
    _search(jump_table(board), FINISHES.index(board.finish), board.start, rolls, tree)
    if came_from[board.size] == NEVER:
        return None
    squares = [board.size]
    while squares[-1] != board.start:
        squares.append(came_from.item(squares[-1]))
    squares.reverse()
    return Route(tuple(rolled[squares[1:]].tolist()), tuple(squares))


def fewest_rolls(board: Board) -> int:
    """The fewest rolls from 1 to 6 that finish `board`, or -1 if there is none."""
    route = shortest_route(board)
    return -1 if route is None else len(route.rolls)


def snakes_and_ladders(snakes: Any, ladders: Any, board_size: int) -> int:
    """The fewest rolls from square 1 to square `board_size`, or -1 if it cannot be reached.

    `snakes` and `ladders` are each {from: to} or (from, to) pairs. A ladder on square 1 is not climbed at the start.
    """
    return fewest_rolls(Board(board_size, snakes, ladders, start=1))


@routine
def search(jumps: np.ndarray, finish: int, start: int, rolls: np.ndarray, tree: np.ndarray) -> None:
    """Fill the rows of `tree`: the square that each one is first reached from, by which roll, and a queue."""
    came_from, rolled, queue = tree[0], tree[1], tree[2]
    came_from[:] = NEVER
    came_from[start], queue[0] = start, start
    taken, added = 0, 1
    while taken < added and came_from[-1] == NEVER:
        square = queue[taken]
        taken += 1
        for roll in rolls[::-1]:
            rest = advance(jumps, finish, square, roll)
            if came_from[rest] == NEVER:
                came_from[rest], rolled[rest], queue[added] = square, roll, rest
                added += 1


@kernel
def _search(jumps: np.ndarray, finish: int, start: int, rolls: np.ndarray, tree: np.ndarray) -> None:
    search(jumps, finish, start, rolls, tree)


@kernel
def roll_costs(world: World, chosen: np.ndarray, tree: np.ndarray, costs: np.ndarray) -> None:
    """The fewest rolls to the end that begin with each roll, for games that each have their own board."""
    rolls = world.dice[:, 0]  # Each action is a die of one face.
    for row, i in enumerate(chosen):
        jumps, finish = world.jumps[i], world.setup.finish
        for action in range(MAX_ROLL):
            rest = advance(jumps, finish, world.games[i].square, action + 1)
            search(jumps, finish, rest, rolls, tree)
            square, costs[row, action] = world.setup.end, 1
            while square != rest:  # A dealt board can be finished from every square.
                square = tree[0, square]
                costs[row, action] += 1
