"""What a card needs to say why games were lost."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from snake_agents.games.results import Results
from snake_env.core import Recording


class LastMoves:
    """A `Watcher` that keeps the action masks of the position in which each game made its last move."""

    def __init__(self, recordings: Sequence[Recording], actions: int) -> None:
        self._moves_before = np.array([len(recording.actions) - 1 for recording in recordings])
        self.masks = np.ones((len(recordings), actions), np.bool_)

    def __call__(self, batch: Any, slots: np.ndarray, numbers: np.ndarray, actions: np.ndarray) -> None:
        is_last = batch.records["moves"][slots] == self._moves_before[numbers]
        if is_last.any():
            self.masks[numbers[is_last]] = batch.masks()[slots[is_last]]


def counted(causes: dict[str, np.ndarray], results: Results) -> dict[str, Any]:
    """A card's `causes` and `lost_at_length`, from which games each cause ended. The lists are equally long."""
    longest = results.food[~results.won].max(initial=-1) + 1
    by_length = {cause: np.bincount(results.food[games], minlength=longest) for cause, games in causes.items()}
    return {
        "causes": {cause: int(counts.sum()) for cause, counts in by_length.items()} or None,
        "lost_at_length": {cause: counts.tolist() for cause, counts in by_length.items()},
    }
