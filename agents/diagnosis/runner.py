"""Trains a learner on a puzzle, in another process, and collects what that shows."""

import json
import os
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from snake_agents.diagnosis.learners import Command
from snake_env.puzzles import CHOICE, LOG_VARIABLE, ORDERS, PUZZLES, env_id_of, read_log

LAST_SHARE = 0.1
"""Without an agent, the choices in this last share of the play count."""
FEWEST_CHOICES = 5
"""In each order, for the play to be judged."""
ERROR_LINES = 8


class Evidence(NamedTuple):
    steps: np.ndarray | None
    """What the puzzle saw, or None if it was never made."""
    options: list[int] | None
    """The option that the learner prefers in each order, or None if it played too little to tell."""
    is_from_agent: bool
    values: list[float] | None
    """The critic's value of each observation."""
    error: str | None
    """The end of what a learner that failed printed."""
    agent_note: str | None
    """What could not be asked of the agent that came back, and why."""

    @property
    def played(self) -> int:
        return 0 if self.steps is None else len(self.steps)


class Runner:
    """Runs one training at a time. A function's process is kept, since importing torch takes longer than training."""

    def __init__(self, command: Command, discrete: bool, seed: int, folder: Path) -> None:
        self._command, self._is_discrete, self._seed, self._parent = command, discrete, seed, folder
        self._process: subprocess.Popen | None = None
        self.puzzle, self.steps = "", 0

    def start(self, puzzle: str, steps: int) -> None:
        self.puzzle, self.steps = puzzle, steps
        env_id = f"snake_env:{env_id_of(puzzle, self._is_discrete)}"
        if self._process is None or self._process.poll() is not None:
            self.stop()
            self._process = self._launch(self._command.filled(env_id, steps, self._seed))
        if requests := self._process.stdin:
            self._log.write_bytes(b"")
            self._answers.unlink(missing_ok=True)
            requests.write(json.dumps([env_id, steps, self._seed, str(self._answers)]).encode() + b"\n")

    def _launch(self, words: list[str]) -> subprocess.Popen:
        folder = Path(tempfile.mkdtemp(dir=self._parent))
        self._log, self._answers, self._errors = folder / "log", folder / "answers.json", folder / "errors.txt"
        variables = {**self._command.variables(), LOG_VARIABLE: str(self._log)}
        stdin = subprocess.PIPE if self._command.is_function else subprocess.DEVNULL
        with self._errors.open("wb") as errors:
            return subprocess.Popen(
                words,
                bufsize=0,
                env=variables,
                stdin=stdin,
                stdout=subprocess.DEVNULL,
                stderr=errors,
                start_new_session=True,
            )

    def is_running(self) -> bool:
        return self._process is not None and self._process.poll() is None and not self._answers.exists()

    def played(self) -> int:
        steps = read_log(self._log)
        return 0 if steps is None else len(steps)

    def stop(self) -> None:
        if self._process is not None:
            with self._process, suppress(ProcessLookupError, PermissionError):
                self._process.kill()
                if sys.platform != "win32":  # Under a launcher such as `uv run`, the training is another process.
                    os.killpg(self._process.pid, signal.SIGKILL)
            self._process = None

    def evidence(self) -> Evidence:
        steps, error = read_log(self._log), None
        if self._process and (status := self._process.returncode):
            lines = self._errors.read_text("utf-8", "replace").splitlines()[-ERROR_LINES:]
            error = "\n".join(lines).rstrip() or f"It ended with the status {status}."
        answers = json.loads(self._answers.read_text()) if self._answers.exists() else {}
        views = [PUZZLES[self.puzzle].view(CHOICE, order) for order in range(len(ORDERS))]
        if "actions" in answers:
            options = [order[answers["actions"][view]] for order, view in zip(ORDERS, views, strict=True)]
            return Evidence(steps, options, True, answers.get("values"), error, answers.get("note"))
        return Evidence(steps, _most_played(steps, views), False, None, error, answers.get("note"))


def _most_played(steps: np.ndarray | None, views: list[int]) -> list[int] | None:
    if steps is None:
        return None
    last = steps[int(len(steps) * (1 - LAST_SHARE)) :]
    counts = [np.bincount(last["option"][last["view"] == view]) for view in views]
    if min(each.sum() for each in counts) < FEWEST_CHOICES:
        return None
    return [int(each.argmax()) for each in counts]
