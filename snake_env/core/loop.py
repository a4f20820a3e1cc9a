"""The episode loop that every game shares, compiled around that game's rules.

A *world* is a named tuple of arrays that holds n games. `world.games` has a record for each, which
starts with `EPISODE`, and `world.setup` is one record of settings, which includes `actions`.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from snake_env.core.compile import int64, kernel, routine, rule, uint32
from snake_env.core.handle import handle_kernel
from snake_env.core.threads import build_thread_kernels

# The endings from STARVED on are truncations.
PLAYING, WIN, WALL, SELF, STARVED, STALLED = range(6)
ENDINGS = ("", "win", "wall", "self", "starved", "stalled")

RESTART = -1
EPISODE = [("stream", "u8"), ("moves", "i8"), ("points", "i4"), ("ending", "u1"), ("over", "?")]
"""The fields that every game's record starts with.

stream    the state of the game's random numbers
moves     the moves made in this episode
points    a count that the game reports in `info`: in Snake the food eaten, and in the ladders games always 0
ending    PLAYING, or how the game ended
over      whether it has ended, or has reached `max_episode_steps`
"""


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
    look: Callable[..., None]
    look_one: Callable[..., None]
    play_along: Callable[..., None]
    step_on_threads: Callable[..., bool]
    run_worker: Callable[..., int]


def record(fields: list[Any]) -> np.dtype:
    """A dtype whose fields read as attributes, in Python as in a kernel."""
    return np.dtype((np.record, np.dtype(fields, align=True)))


@rule
def is_terminal(ending: int) -> bool:
    return (ending > PLAYING) & (ending < STARVED)


@rule
def is_sound_episode(game: Any) -> bool:
    """Whether play could have left these numbers in the fields of `EPISODE`."""
    are_counts = game.moves >= 0 and game.points >= 0
    return are_counts and game.ending <= STALLED and (game.over or game.ending == PLAYING)


@rule
def _open(game: Any) -> None:
    game.moves, game.points, game.ending, game.over = 0, 0, PLAYING, False


@rule
def count_move(game: Any, limit: int) -> None:
    game.moves += 1
    game.over = (game.ending != PLAYING) | (game.moves == limit)


@rule
def _report(game: Any, out: Outcome, i: int) -> None:
    ending, points = game.ending, game.points
    out.success[i], out.ending[i], out.points[i] = ending == WIN, ending, points


@rule
def _are_actions(world: Any, actions: np.ndarray) -> bool:
    bad = False
    for i in range(len(actions)):
        bad |= (actions[i] < 0) | (actions[i] >= world.setup.actions)
    return not bad


def build(begin: Callable, play: Callable, allow: Callable, show: Callable) -> Kernels:
    """Kernels for the game whose rules are given.

    begin(world, i)                sets game i up
    play(world, i, action)         makes a move, sets any ending, and returns the reward
    allow(world, i, mask)          writes row i of the action masks
    show(world, i, observation)    writes row i of the observations
    """

    @routine
    def move(world: Any, actions: np.ndarray, limit: int, out: Outcome, first: int, last: int) -> None:
        """Move games first..last-1, or restart those that are over."""
        for k in range(first, last):
            i = uint32(k)  # Numba spends instructions on any index that might be negative.
            game = world.games[i]
            if game.over:
                _open(game)
                begin(world, i)
                reward = 0.0
            else:
                reward = play(world, i, np.uint8(actions[i]))
                count_move(game, limit)
            ending, timed_out = game.ending, game.moves == limit
            out.reward[i], out.terminated[i] = reward, is_terminal(ending)
            out.truncated[i] = (ending >= STARVED) | timed_out
            _report(game, out, i)
        for k in range(first, last):
            allow(world, uint32(k), out.mask)
            show(world, uint32(k), out.observation)

    def step(world: Any, actions: np.ndarray, limit: int, out: Outcome) -> bool:
        """False, with no game changed, if any action is bad."""
        if not _are_actions(world, actions):
            return False
        move(world, actions, limit, out, int64(0), len(actions))
        return True

    def step_one(handle: Any, action: int) -> tuple[float, int, int]:
        """Make a move in the only game, or restart it if `action` is RESTART."""
        (world, observation, mask), i, reward = handle.contents, uint32(0), 0.0
        game = world.games[i]
        if action == RESTART:
            _open(game)
            begin(world, i)
        else:
            reward = play(world, i, np.uint8(action))
            count_move(game, -1)
        allow(world, i, mask)
        show(world, i, observation)
        return reward, game.ending, game.points

    def restart(world: Any, chosen: np.ndarray, out: Outcome) -> None:
        """Restart the chosen games, and describe all of them."""
        for k in range(len(chosen)):
            i = uint32(k)
            if chosen[i]:
                _open(world.games[i])
                begin(world, i)
            _report(world.games[i], out, i)
            allow(world, i, out.mask)
            show(world, i, out.observation)

    def look(world: Any, observation: np.ndarray, mask: np.ndarray) -> None:
        """Write the masks, and as many observations as there is room for."""
        for i in range(len(mask)):
            allow(world, uint32(i), mask)
        for i in range(len(observation)):
            show(world, uint32(i), observation)

    def look_one(handle: Any) -> None:
        """`look`, for the only game."""
        world, observation, mask = handle.contents
        allow(world, uint32(0), mask)
        show(world, uint32(0), observation)

    def play_along(world: Any, slots: np.ndarray, routes: np.ndarray, counts: np.ndarray, log: np.ndarray) -> None:
        """Play the first so many actions of each row in its game, for as long as that goes on.

        `log` takes the game's record after each action. It is empty, unless there is only one row.
        """
        for row in range(len(slots)):
            i = uint32(slots[row])
            for k in range(counts[row]):
                if not world.games[i].over:
                    play(world, i, routes[row, k])
                    count_move(world.games[i], -1)
                if len(log):
                    log[k] = world.games[i]

    return Kernels(
        kernel(step),
        handle_kernel(step_one),
        kernel(restart),
        kernel(look),
        handle_kernel(look_one),
        kernel(play_along),
        *build_thread_kernels(_are_actions, move),
    )
