"""The play that the puzzles saw, written at once, so that it outlives a script that is never closed or that dies."""

import os
import struct
from functools import cache
from pathlib import Path
from typing import BinaryIO

import numpy as np

LOG_VARIABLE = "SNAKE_ENV_PUZZLE_LOG"
"""Names a file, to which every puzzle in every process adds its steps. It lasts for one diagnosis."""
STEP = np.dtype([("view", "u1"), ("option", "u1"), ("outcome", "u1")])
_PACKED_STEP = struct.Struct("BBB")


def open_log() -> BinaryIO | None:
    path = os.environ.get(LOG_VARIABLE)
    return _opened(path) if path else None


@cache
def _opened(path: str) -> BinaryIO:
    return open(path, "ab", buffering=0)


def log_step(view: int, option: int, outcome: int) -> None:
    if log := open_log():
        log.write(_PACKED_STEP.pack(view, option, outcome))


def read_log(path: Path) -> np.ndarray | None:
    """The steps in order, or None if no puzzle was ever made."""
    if not path.exists():
        return None
    data = path.read_bytes()
    return np.frombuffer(data, STEP, len(data) // STEP.itemsize)
