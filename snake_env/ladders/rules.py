"""The compiled rules of Snakes and Ladders.

A board is an array `jumps` of size + 1 squares: where a token that lands on each one comes to rest.
"""

from typing import Any, NamedTuple

import numpy as np

from snake_env.core.compile import routine, rule
from snake_env.core.loop import EPISODE, STALLED, WIN, record
from snake_env.core.stream import draw

EXACT, BOUNCE, OVERSHOOT = range(3)
FINISHES = ("exact", "bounce", "overshoot")
MAX_ROLL = 6
NEVER = -1

GAME = record([*EPISODE, ("square", "i4"), ("previous", "i4"), ("roll", "i4")])
SETUP = record([(name, "i8") for name in ("end", "start", "finish", "actions", "patience", "snakes", "ladders")])


class World(NamedTuple):
    setup: Any  # one SETUP
    games: np.ndarray  # GAME (n,)
    jumps: np.ndarray  # int32 (n, size + 1) where each game has its own board, else (1, size + 1)
    dice: np.ndarray  # int32 (actions, most faces); choosing the roll is choosing a die of one face
    faces: np.ndarray  # int32 (actions,)


@rule
def landing(size: int, finish: int, square: int, roll: int) -> int:
    """Where a roll puts the token before any jump, or NEVER if it takes no jump there."""
    target = square + roll
    if roll == 0 or (target > size and finish != BOUNCE):
        return NEVER
    return target if target <= size else max(2 * size - target, 1)


@rule
def advance(jumps: np.ndarray, finish: int, square: int, roll: int) -> int:
    """Where the token rests after a roll."""
    size = len(jumps) - 1
    target = landing(size, finish, square, roll)
    if target != NEVER:
        return jumps[target]
    return size if roll > 0 and finish == OVERSHOOT else square


@routine
def deal(game: Any, jumps: np.ndarray, snakes: int, ladders: int) -> None:
    """Fill `jumps` with a random board that can be finished from every square.

    One long ladder rises from the first two fifths to the last tenth. The other jumps are short, so
    a player who takes every ladder is often carried past the foot of the long one.
    """
    size = len(jumps) - 1
    for square in range(size + 1):
        jumps[square] = square
    if ladders:
        jumps[2 + size // 16 + draw(game, size // 3)] = size - draw(game, size // 10 + 1)
    for k in range(min(ladders, 1), ladders + snakes):
        while True:
            square = 2 + draw(game, size - 2)
            if jumps[square] == square and leaves_a_way(jumps, square):
                break
        length = 1 + size // 25 + draw(game, size * 3 // 20 + 1)
        jumps[square] = min(square + length, size) if k < ladders else max(square - length, 1)


@rule
def leaves_a_way(jumps: np.ndarray, square: int) -> bool:
    """Whether a jump on `square` leaves a plain square among any six in a row, so the end stays in reach."""
    low, high = square, square
    while jumps[low - 1] != low - 1:
        low -= 1
    while jumps[high + 1] != high + 1:
        high += 1
    return high - low + 1 < MAX_ROLL


@rule
def begin(world: World, i: int) -> None:
    game = world.games[i]
    game.square, game.previous, game.roll = world.setup.start, world.setup.start, NEVER


@rule
def begin_on_new_board(world: World, i: int) -> None:
    deal(world.games[i], world.jumps[i], world.setup.snakes, world.setup.ladders)
    begin(world, i)


@rule
def play(world: World, i: int, action: int) -> float:
    setup, game = world.setup, world.games[i]
    game.roll = world.dice[action, draw(game, world.faces[action])]
    game.previous = game.square
    jumps = world.jumps[min(i, len(world.jumps) - 1)]
    game.square = advance(jumps, setup.finish, game.square, game.roll)
    if game.square == setup.end:
        game.ending = WIN
    elif game.moves + 1 >= setup.patience:
        game.ending = STALLED
    return -1.0


@rule
def allow(world: World, i: int, mask: np.ndarray) -> None:
    for action in range(world.setup.actions):
        mask[i, action] = True


@rule
def show_square(world: World, i: int, out: np.ndarray) -> None:
    out[i] = world.games[i].square


@rule
def show_board(world: World, i: int, out: np.ndarray) -> None:
    """The board, with the token's square in the place of square 0, on which nothing lands."""
    for square in range(out.shape[1]):
        out[i, square] = world.jumps[i, square]
    out[i, 0] = world.games[i].square
