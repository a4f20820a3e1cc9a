"""A record of what was really played, whatever wrappers stood between the agent and the game."""

from typing import Any, NamedTuple

import numpy as np


class Recording(NamedTuple):
    """Enough to play a game again: its stream before the reset, and its actions."""

    stream: int
    actions: np.ndarray


class Tape:
    """Records the first game in each slot of a batch."""

    def __init__(self, count: int) -> None:
        self._streams = np.zeros(count, np.uint64)
        self._lengths = np.zeros(count, np.int64)
        self._steps: list[Any] = []

    def before_restart(self, games: np.ndarray) -> None:
        if not self._steps:
            self._streams = games["stream"].copy()

    def before_step(self, games: np.ndarray, actions: Any) -> None:
        # A slot that has restarted since the tape began has made fewer moves than the tape holds.
        self._lengths += (games["moves"] == len(self._steps)) & ~games["over"]
        self._steps.append(np.array(actions, np.uint8, ndmin=1))

    def recordings(self) -> list[Recording]:
        steps = np.array(self._steps, np.uint8).reshape(-1, len(self._lengths))
        return [
            Recording(int(stream), steps[:length, i].copy())
            for i, (stream, length) in enumerate(zip(self._streams, self._lengths, strict=True))
        ]
