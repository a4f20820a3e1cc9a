"""What every built-in agent is underneath: a cost for each action in each game of a batch."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from snake_env._core.compile import kernel
from snake_env._core.games import Games
from snake_env._core.loop import PLAYING, record
from snake_env._core.stream import draw, stream_of

HOPELESS = 1e15
"""The cost of an action that does not lose at once, but after which no win is sure."""
_STREAM = record([("stream", "u8")])


class Player(ABC):
    """Plays one batch. `seeds` has a number for each game, for players that use chance."""

    def __init__(self, games: Any, seeds: Sequence[int] = ()) -> None:  # noqa: B027
        """Get ready for these games, or raise ValueError if they do not suit."""

    @abstractmethod
    def costs(self, games: Any, slots: np.ndarray) -> np.ndarray:
        """(slots, actions): the cost of each action in each of these games. The lowest is played."""

    def costs_seeing(self, games: Any, observations: np.ndarray, masks: np.ndarray | None) -> np.ndarray:
        """The costs in the positions that `observations` show. `games` has a slot for each, and may be overwritten."""
        games.read(observations)
        slots = still_playing(games)
        costs = np.zeros((games.count, games.actions))
        costs[slots] = self.costs(games, slots)
        return costs

    def sample(self, wanted: bool) -> None:  # noqa: B027
        """Draw actions from the policy from now on, or stop doing so. Most players have only one way to play."""


PlayerFactory = Callable[[Any, Sequence[int]], Player]


def still_playing(games: Games) -> np.ndarray:
    return np.flatnonzero(games.world.games["ending"] == PLAYING)


class Noise:
    """Uniform numbers in (0, 1), from a stream for each game that is apart from the game's own."""

    def __init__(self, seeds: Sequence[int]) -> None:
        self._streams = np.zeros(len(seeds), _STREAM)
        self._streams["stream"] = np.array([stream_of(2**64 + seed) for seed in seeds], np.uint64)

    def draw(self, slots: np.ndarray, each: int) -> np.ndarray:
        numbers = np.empty((len(slots), each))
        _fill(self._streams, slots, numbers)
        return numbers


class RandomPlayer(Player):
    """Uniform over the actions that do not lose at once."""

    def __init__(self, games: Any, seeds: Sequence[int]) -> None:
        self._noise = Noise(seeds)

    def costs(self, games: Any, slots: np.ndarray) -> np.ndarray:
        return self._noise.draw(slots, games.actions) + ~games.masks()[slots]

    def costs_seeing(self, games: Any, observations: np.ndarray, masks: np.ndarray | None) -> np.ndarray:
        allowed = games.masks_from(observations) if masks is None else masks
        return self._noise.draw(np.arange(games.count), games.actions) + ~allowed


@kernel
def _fill(streams: np.ndarray, slots: np.ndarray, numbers: np.ndarray) -> None:
    for row, i in enumerate(slots):
        for k in range(numbers.shape[1]):
            numbers[row, k] = (draw(streams[i], 2**31) + 0.5) / 2**31
