"""The episode loop that every game shares, compiled around that game's rules.

A *world* is a named tuple of arrays that holds n games. `world.games` has a record for each, which
starts with `EPISODE`, and `world.setup` is one record of settings, which includes `actions`.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from snake_env._core.compile import kernel, rule

# The endings from STARVED on are truncations.
PLAYING, WIN, WALL, SELF, STARVED, STALLED = range(6)
ENDINGS = ("", "win", "wall", "self", "starved", "stalled")
ENDING_NAMES = np.array(ENDINGS)

EPISODE = [("stream", "u8"), ("moves", "i8"), ("points", "i4"), ("ending", "u1"), ("over", "?")]


class Outcome(NamedTuple):
    """What a step returns, with a row for each game."""

    observation: np.ndarray
    mask: np.ndarray
    reward: np.ndarray
    terminated: np.ndarray
    truncated: np.ndarray
    success: np.ndarray
    ending: np.ndarray
    points: np.ndarray


class Kernels(NamedTuple):
    step: Callable[..., bool]
    step_one: Callable[..., tuple[float, int, int]]
    restart: Callable[..., None]
    restart_one: Callable[..., None]
    look: Callable[..., None]


def record(fields: list[Any]) -> np.dtype:
    """A dtype whose fields read as attributes, in Python as in a kernel."""
    return np.dtype((np.record, np.dtype(fields, align=True)))


@rule
def is_terminal(ending: int) -> bool:
    return (ending > PLAYING) & (ending < STARVED)


@rule
def _open(game: Any) -> None:
    game.moves, game.points, game.ending, game.over = 0, 0, PLAYING, False


@rule
def _count(game: Any, limit: int) -> None:
    game.moves += 1
    game.over = (game.ending != PLAYING) | (game.moves == limit)


@rule
def _report(game: Any, out: Outcome, i: int) -> None:
    out.success[i] = game.ending == WIN
    out.ending[i] = ENDING_NAMES[game.ending]
    out.points[i] = game.points


def build(begin: Callable, play: Callable, allow: Callable, show: Callable) -> Kernels:
    """Kernels for the game whose rules are given.

    begin(world, i)                sets game i up
    play(world, i, action)         makes a move, sets any ending, and returns the reward
    allow(world, i, mask)          writes row i of the action masks
    show(world, i, observation)    writes row i of the observations
    """

    def step(world: Any, actions: np.ndarray, limit: int, out: Outcome, first: int, last: int) -> bool:
        """Move games first..last-1, or restart those that are over. False if any action is bad."""
        bad = False
        for i in range(len(actions)):
            bad |= (actions[i] < 0) | (actions[i] >= world.setup.actions)
        if bad:
            return False
        for i in range(max(first, 0), last):
            game = world.games[i]
            if game.over:
                _open(game)
                begin(world, i)
                out.reward[i] = 0.0
            else:
                out.reward[i] = play(world, i, actions[i])
                _count(game, limit)
            out.terminated[i] = is_terminal(game.ending)
            out.truncated[i] = (game.ending >= STARVED) | (game.moves == limit)
            _report(game, out, i)
        for i in range(max(first, 0), last):
            allow(world, i, out.mask)
            show(world, i, out.observation)
        return True

    def step_one(world: Any, action: int, observation: np.ndarray, mask: np.ndarray) -> tuple[float, int, int]:
        game = world.games[0]
        reward = play(world, 0, action)
        _count(game, -1)
        allow(world, 0, mask)
        show(world, 0, observation)
        return reward, game.ending, game.points

    def restart(world: Any, chosen: np.ndarray, out: Outcome) -> None:
        """Restart the chosen games, and describe all of them."""
        for i in range(len(chosen)):
            if chosen[i]:
                _open(world.games[i])
                begin(world, i)
            _report(world.games[i], out, i)
            allow(world, i, out.mask)
            show(world, i, out.observation)

    def restart_one(world: Any, observation: np.ndarray, mask: np.ndarray) -> None:
        _open(world.games[0])
        begin(world, 0)
        allow(world, 0, mask)
        show(world, 0, observation)

    def look(world: Any, observation: np.ndarray, mask: np.ndarray) -> None:
        """Write the masks, and as many observations as there is room for."""
        for i in range(len(mask)):
            allow(world, i, mask)
        for i in range(len(observation)):
            show(world, i, observation)

    return Kernels(*(kernel(each, show.__name__) for each in (step, step_one, restart, restart_one, look)))
