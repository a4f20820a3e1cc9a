"""What every built-in agent is underneath: a cost for each action in each game of a batch."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np

from snake_env.core import draw, kernel, record, rule, stream_of

HOPELESS = 1e15
"""The cost of an action that does not lose at once, but after which no win is sure."""
FIRST = np.zeros(1, np.int64)
"""The slots of a batch of one."""
_STREAM = record([("stream", "u8")])


class Player(ABC):
    """Plays one batch of a game. A slot is a game's place in that batch."""

    episodes_at_once = 1024
    """How many games it takes in one part of a baseline's row."""
    sees_observation = False
    """Whether the game's `observation` makes a difference to this baseline."""

    def __init__(self, sample: Any, seeds: Sequence[int]) -> None:  # noqa: B027
        """Get ready for a batch like `sample`, with a slot for each seed. Raise ValueError if it does not suit."""

    @abstractmethod
    def costs(self, batch: Any, slots: np.ndarray) -> np.ndarray:
        """(slots, actions): the cost of each action in each of these games. The lowest is played."""

    def costs_seeing(self, batch: Any, observations: np.ndarray, masks: np.ndarray | None) -> np.ndarray:
        """The costs in the positions that `observations` show. `batch` has a slot for each, and may be overwritten."""
        batch.read(observations)
        slots = batch.playing()
        costs = np.zeros((batch.count, batch.actions))
        costs[slots] = self.costs(batch, slots)
        return costs

    def play_on(self, batch: Any, slots: np.ndarray) -> None:
        """Make the moves that `costs` would choose in these games: at least one each, and none past the next meal.

        `batch` is of the game that `GameSpec.played_by` gives, and nobody else has moved in it.
        """
        batch.advance(slots, self.costs(batch, slots).argmin(axis=1))

    def sample(self, wanted: bool) -> None:  # noqa: B027
        """Draw actions from the policy from now on, or stop doing so. Most players have only one way to play."""


class Noise:
    """Uniform numbers in (0, 1), from a stream for each game that is apart from the game's own."""

    def __init__(self, seeds: Sequence[int]) -> None:
        self.streams = np.zeros(len(seeds), _STREAM)
        self.streams["stream"] = np.array([stream_of(2**64 + seed) for seed in seeds], np.uint64)

    def draw(self, slots: np.ndarray, each: int) -> np.ndarray:
        numbers = np.empty((len(slots), each))
        _fill(self.streams, slots, numbers)
        return numbers


class RandomPlayer(Player):
    """Uniform over the actions that do not lose at once."""

    def __init__(self, sample: Any, seeds: Sequence[int]) -> None:
        self._noise = Noise(seeds)

    def costs(self, batch: Any, slots: np.ndarray) -> np.ndarray:
        return self._noise.draw(slots, batch.actions) + ~batch.masks()[slots]

    def costs_seeing(self, batch: Any, observations: np.ndarray, masks: np.ndarray | None) -> np.ndarray:
        allowed = batch.masks_from(observations) if masks is None else masks
        return self._noise.draw(np.arange(batch.count), batch.actions) + ~allowed


@rule
def uniform(stream: Any) -> float:
    return (draw(stream, 2**31) + 0.5) / 2**31


@kernel
def _fill(streams: np.ndarray, slots: np.ndarray, numbers: np.ndarray) -> None:
    for row, i in enumerate(slots):
        for k in range(numbers.shape[1]):
            numbers[row, k] = uniform(streams[i])
