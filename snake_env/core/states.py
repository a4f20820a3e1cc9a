"""Saved states: a row of bytes for each game. docs/formats.md gives the layout."""

import hashlib
import json
from typing import Any

import numpy as np

from snake_env.core.batch import Batch
from snake_env.core.checks import brief
from snake_env.core.compile import kernel

FORMAT = 1
NAME = b"state\0\0"
WORD = 8
ODD_MULTIPLIER = 0x9E3779B97F4A7C15
MARK, IDENTITY, CHECKSUM, HEADER_WORDS = range(4)
"""The words that a state begins with: NAME and FORMAT, a hash of the game and its board, and a hash of the rest."""


class States:
    """Saves and restores the games of a batch. States wait in rows of its own until all have been checked."""

    def __init__(self, batch: Batch) -> None:
        self._batch = batch
        games, boards = batch.world.games, batch.boards()
        first_record = HEADER_WORDS * WORD
        first_board = first_record + games.itemsize
        end = first_board + boards[0].nbytes
        self._rows = np.zeros((batch.count, end + -end % WORD), np.uint8)
        self._words = self._rows.view(np.uint64)
        self._padding = self._rows[:, end:]

        # NumPy copies records field by field, and bytes all at once.
        self._record_bytes = self._rows[:, first_record:first_board]
        self._live_record_bytes = games.view(np.uint8).reshape(batch.count, -1)
        self._games = self._record_bytes.view(games.dtype)[:, 0]
        self._boards, self._live_boards = self._rows[:, first_board:end].view(boards.dtype), boards

        identity = json.dumps([batch.env_id.rpartition("-v")[0], batch.identity()], sort_keys=True)
        digest = hashlib.blake2b(identity.encode(), digest_size=WORD).digest()
        self._header = np.frombuffer(NAME + bytes([FORMAT]) + digest, np.uint64)

    def save(self) -> np.ndarray:
        self._record_bytes[...] = self._live_record_bytes
        self._boards[...] = self._live_boards
        self._padding.fill(0)
        if self._batch.tape is not None:
            self._games["stream"] = self._batch.tape.unrelated_streams()
        _seal(self._words, self._header)
        return self._rows.copy()

    def restore(self, states: Any, is_single: bool) -> None:
        """Put each game in its state, or raise and change none."""
        self._check_form(states, self._rows.shape[1:] if is_single else self._rows.shape)
        self._rows[...] = states
        row = _first_unsealed(self._words, self._header)
        if row is None:
            row = self._batch.first_impossible(self._games, self._boards)
        if row is not None:
            raise ValueError(f"{'the state' if is_single else f'state {row}'} {self._fault(self._rows[row])}")
        if self._batch.tape is not None:
            self._batch.tape.before_jump(True)
        self._live_record_bytes[...] = self._record_bytes
        self._live_boards[...] = self._boards
        self._batch.after_restore()

    def _check_form(self, states: Any, shape: tuple[int, ...]) -> None:
        if type(states) is np.ndarray and states.shape == shape and states.dtype == np.uint8:
            return
        given = np.asarray(states, object if isinstance(states, tuple) and hasattr(states, "_fields") else None)
        if given.dtype != np.uint8 or given.ndim == 0:
            raise TypeError(f"a state is an array of uint8, as get_state() gives it, not {brief(states)}")
        if given.shape[:-1] != shape[:-1]:
            wanted = f"a row for each of the {shape[0]} games" if len(shape) > 1 else "one state"
            raise ValueError(f"set_state takes {wanted}, in the shape {shape}, not {given.shape}")
        if given.shape != shape:
            first = given[0] if given.ndim > 1 else given
            raise ValueError(f"the state has {len(first)} bytes, not {shape[-1]}: it {self._fault(first)}")

    def _fault(self, state: np.ndarray) -> str:
        """What is wrong with a state that was refused."""
        header = state[: CHECKSUM * WORD].tobytes()
        if len(header) < CHECKSUM * WORD or not header.startswith(NAME):
            return "is damaged, or did not come from get_state()"
        if (version := header[len(NAME)]) > FORMAT:
            return f"has format {version}, and this release reads up to {FORMAT}; upgrade gymnasium-snakes"
        if version == FORMAT and header != self._header.tobytes():
            return "is from another game or board"
        return "is damaged"


@kernel
def _checksum(words: np.ndarray) -> Any:
    """Each step can be undone, so a change to any one word is sure to change the result."""
    total = np.uint64(len(words))
    for k in range(HEADER_WORDS, len(words)):
        total = (total ^ words[k]) * np.uint64(ODD_MULTIPLIER)
        total ^= total >> np.uint64(32)
    return total


@kernel
def _seal(rows: np.ndarray, header: np.ndarray) -> None:
    for i in range(len(rows)):
        words = rows[i]
        words[MARK], words[IDENTITY], words[CHECKSUM] = header[MARK], header[IDENTITY], _checksum(words)


@kernel
def _first_unsealed(rows: np.ndarray, header: np.ndarray) -> int | None:
    for i in range(len(rows)):
        words = rows[i]
        if words[MARK] != header[MARK] or words[IDENTITY] != header[IDENTITY] or words[CHECKSUM] != _checksum(words):
            return i
    return None
