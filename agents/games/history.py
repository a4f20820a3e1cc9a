"""Recorded episodes, played again."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from snake_agents.games.results import CRASHES, ENDING_NAMES
from snake_agents.games.spec import GameSpec
from snake_env.core import Ending, Recording


def begun(spec: GameSpec, recordings: Sequence[Recording]) -> Any:
    """A batch with each of these episodes before its first move."""
    batch = spec.batch(len(recordings))
    batch.begin([recording.stream for recording in recordings])
    for slot, recording in enumerate(recordings):
        if recording.start is not None:
            batch.start_from({"position": recording.start})(slot)
        if len(recording.foods) and recording.foods[0, 0] == 0:
            batch.serve(slot, recording.foods[0, 1])
    return batch


def play(batch: Any, slot: int, recording: Recording, first: int, last: int) -> np.ndarray:
    """Go on from so many moves to so many. Returns the record as it stood, and after each move."""
    if not len(recording.foods):
        return batch.trace(slot, recording.actions[first:last])
    records = [batch.records[slot : slot + 1].copy()]
    moves = recording.foods[:, 0]
    for until, cell in recording.foods[moves.searchsorted(first, "right") : moves.searchsorted(last, "right")].tolist():
        records.append(batch.trace(slot, recording.actions[first:until])[1:])
        batch.serve(slot, cell)
        records[-1][-1:], first = batch.records[slot], until
    return np.concatenate([*records, batch.trace(slot, recording.actions[first:last])[1:]])


def records_of(spec: GameSpec, recording: Recording) -> np.ndarray:
    """An episode's record at its start and after each move."""
    return play(begun(spec, [recording]), 0, recording, 0, len(recording.actions))


def ending_of(spec: GameSpec, recording: Recording) -> str:
    if recording.ending is not None:
        return ENDING_NAMES[recording.ending]
    return ENDING_NAMES[Ending.INVALID_REPLIES if recording.is_forfeit else records_of(spec, recording)[-1]["ending"]]


def hides_last_move(recording: Recording) -> bool:
    return recording.ending in CRASHES


def frames(spec: GameSpec, recording: Recording, stride: int = 1) -> Iterator[Any]:
    """A batch of one game: at the episode's start, after every `stride` moves, and at its end."""
    batch = begun(spec, [recording])
    yield batch
    for first in range(0, len(recording.actions), stride):
        play(batch, 0, recording, first, first + stride)
        yield batch


def before_move(spec: GameSpec, recording: Recording, move: int) -> Any:
    """A batch of one game, as the episode stood before this move. The first move is 1."""
    batch = begun(spec, [recording])
    play(batch, 0, recording, 0, move - 1)
    return batch
