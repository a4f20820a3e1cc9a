"""The public names of the codes in `info["ending"]`."""

from enum import IntEnum

from snake_env.core import loop


class Ending(IntEnum):
    """How an episode ended. `info["ending"]` is a plain number that equals one of these.

    Attributes:
        PLAYING: The episode goes on, or `max_episode_steps` cut it off.
        WIN: The episode is won.
        WALL: The snake hit a wall.
        SELF: The snake bit itself.
        STARVED: The snake went `patience` moves without a meal.
        STALLED: The token made `patience` rolls without a win.
        INVALID_REPLIES: In `TextEnv`, three replies in a row named no move.
    """

    PLAYING = loop.PLAYING
    WIN = loop.WIN
    WALL = loop.WALL
    SELF = loop.SELF
    STARVED = loop.STARVED
    STALLED = loop.STALLED
    INVALID_REPLIES = len(loop.ENDINGS)
