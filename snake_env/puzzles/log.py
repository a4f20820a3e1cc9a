"""What the puzzles tell `diagnose`, written at once, so that it outlives a script that is never closed or that dies."""

from __future__ import annotations

import json
import os
import struct
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np

VARIABLE = "SNAKE_ENV_PUZZLE"
NO_CHOICE = -1
STEP = np.dtype(
    [
        ("origin", "<u4"),  # Where in the learner's code the environment was made.
        ("right", "<f4"),  # The probability that the action took the right option.
        ("copy", "i1"),  # Of the choice, or NO_CHOICE.
        ("outcome", "u1"),
        ("is_past_an_end", "?"),
        ("is_continuous", "?"),
    ]
)
_PACKED_STEP = struct.Struct("<" + "".join(STEP[name].char for name in STEP.names or ()))


class Folder(NamedTuple):
    """Of one training. Every puzzle in every process of it writes here."""

    path: Path

    @property
    def steps(self) -> Path:
        """It exists once an environment has been made."""
        return self.path / "steps"

    @property
    def refusal(self) -> Path:
        """Says why no puzzle can stand in for an environment."""
        return self.path / "refusal.txt"


class Assignment(NamedTuple):
    puzzle: str
    seed: int
    stands_in: bool
    """Whether the puzzle takes the place of every other environment. Otherwise the learner is told its id."""
    folder: Folder

    def as_variables(self) -> dict[str, str]:
        return {VARIABLE: json.dumps([self.puzzle, self.seed, self.stands_in, str(self.folder.path)])}


def present_assignment() -> Assignment | None:
    """None outside a diagnosis."""
    if VARIABLE not in os.environ:
        return None
    puzzle, seed, stands_in, path = json.loads(os.environ[VARIABLE])
    return Assignment(puzzle, seed, stands_in, Folder(Path(path)))


@lru_cache(maxsize=1)
def opened(folder: Folder) -> BinaryIO:
    return open(folder.steps, "ab", buffering=0)


def log_step(folder: Folder, *fields: float) -> None:
    """The fields are those of `STEP`."""
    opened(folder).write(_PACKED_STEP.pack(*fields))


def read_steps(folder: Folder) -> np.ndarray:
    """The steps of the training, in order.

    A script may make other environments to evaluate in. Training is where it explored, and made the most steps.
    """
    data = folder.steps.read_bytes() if folder.steps.exists() else b""
    steps = np.frombuffer(data, STEP, len(data) // STEP.itemsize)
    if (steps["origin"] == steps["origin"][:1]).all():
        return steps
    by_origin = [steps[steps["origin"] == origin] for origin in np.unique(steps["origin"])]
    return max(by_origin, key=lambda each: (tries_both_options(each), len(each)))


def tries_both_options(steps: np.ndarray) -> bool:
    """Whether its action ever varies within a copy of the choice. That of a fixed, greedy policy does not."""
    copies = np.unique(steps["copy"][steps["copy"] != NO_CHOICE])
    return any(np.ptp(steps["right"][steps["copy"] == copy]) > 0 for copy in copies)
