"""One recorded game, played again."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from snake_agents.games.player import FIRST
from snake_agents.games.results import ENDING_NAMES
from snake_agents.games.spec import GameSpec
from snake_env.core import Ending, Recording


def start_of(spec: GameSpec, recording: Recording) -> Any:
    """One batch of one game, before its first move."""
    batch = spec.batch(1)
    batch.begin([recording.stream])
    return batch


def records_of(spec: GameSpec, recording: Recording) -> np.ndarray:
    """A game's record at its start and after each move."""
    return start_of(spec, recording).trace(0, recording.actions)


def ending_of(spec: GameSpec, recording: Recording) -> str:
    return ENDING_NAMES[Ending.INVALID_REPLIES if recording.is_forfeit else records_of(spec, recording)[-1]["ending"]]


def frames(spec: GameSpec, recording: Recording, stride: int = 1) -> Iterator[Any]:
    """One batch of one game, at its start, after every `stride` moves, and at its end."""
    batch = start_of(spec, recording)
    yield batch
    for first in range(0, len(recording.actions), stride):
        _play(batch, recording.actions[first : first + stride])
        yield batch


def before_move(spec: GameSpec, recording: Recording, move: int) -> Any:
    """One batch of one game, as it stood before this move. The first move is 1."""
    batch = start_of(spec, recording)
    _play(batch, recording.actions[: move - 1])
    return batch


def _play(batch: Any, actions: np.ndarray) -> None:
    batch.advance_along(FIRST, actions[None], np.array([len(actions)], np.int64))
