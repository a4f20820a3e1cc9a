"""Trains a learner on a puzzle, in another process, and collects what that shows."""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np

from snake_agents.diagnosis.keeper import Keeper
from snake_agents.diagnosis.learners import Function, Learner, Request
from snake_agents.diagnosis.workspace import under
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

    def __init__(self, learner: Learner, discrete: bool, seed: int, keeper: Keeper) -> None:
        self._learner, self._is_discrete, self._seed, self._keeper = learner, discrete, seed, keeper
        self._process: subprocess.Popen | None = None
        self._root: Path | None = None
        self.puzzle, self.steps = "", 0

    def start(self, puzzle: str, steps: int) -> None:
        self.puzzle, self.steps = puzzle, steps
        env_id = f"snake_env:{env_id_of(puzzle, self._is_discrete)}"
        root = self._fresh_copy()
        working_folder = under(root, self._learner.workspace.working_folder)
        if self._process is None or self._process.poll() is not None:
            self.stop()
            self._process = self._launch(self._learner.words(env_id, steps, self._seed, root), root, working_folder)
        if isinstance(self._learner, Function) and (requests := self._process.stdin):
            self._log.write_bytes(b"")
            self._answers.unlink(missing_ok=True)
            imports = self._learner.copied_imports(root)
            request = Request(env_id, steps, self._seed, str(root), str(working_folder), imports, str(self._answers))
            requests.write(json.dumps(request._asdict()).encode() + b"\n")

    def _fresh_copy(self) -> Path:
        """So no training finds what the one before it saved."""
        if self._root is not None:
            shutil.rmtree(self._root, ignore_errors=True)
        self._root = Path(tempfile.mkdtemp(prefix="", dir=self._keeper.folder))
        self._learner.workspace.lay_out(self._root)
        return self._root

    def _launch(self, words: list[str], root: Path, working_folder: Path) -> subprocess.Popen:
        folder = Path(tempfile.mkdtemp(prefix="", dir=self._keeper.folder))
        self._log, self._answers, self._errors = folder / "log", folder / "answers.json", folder / "errors.txt"
        variables = {
            "OMP_NUM_THREADS": "1",  # There is a training for each core.
            **os.environ,
            LOG_VARIABLE: str(self._log),
            "PWD": str(working_folder),
            "PYTHONPATH": os.pathsep.join(self._learner.import_path(root)),
            "PYTHONDONTWRITEBYTECODE": "1",
            "UV_NO_SYNC": "1",  # `uv run` would install the copy in the user's environment.
        }
        stdin = subprocess.PIPE if self._learner.is_function else subprocess.DEVNULL
        with self._errors.open("wb") as errors:
            return self._keeper.start(
                words,
                bufsize=0,
                cwd=working_folder,
                env=variables,
                stdin=stdin,
                stdout=subprocess.DEVNULL,
                stderr=errors,
            )

    def is_running(self) -> bool:
        return self._process is not None and self._process.poll() is None and not self._answers.exists()

    def played(self) -> int:
        steps = read_log(self._log)
        return 0 if steps is None else len(steps)

    def stop(self) -> None:
        if self._process is not None:
            self._keeper.stop(self._process)
            self._process = None

    def evidence(self) -> Evidence:
        steps, error = read_log(self._log), None
        if self._process and (status := self._process.returncode):
            lines = self._as_the_user_knows(self._errors.read_text("utf-8", "replace")).splitlines()[-ERROR_LINES:]
            error = "\n".join(lines).rstrip() or f"It ended with the status {status}."
        answers = json.loads(self._answers.read_text()) if self._answers.exists() else {}
        if "refusal" in answers:
            raise ValueError(self._as_the_user_knows(answers["refusal"]))
        views = [PUZZLES[self.puzzle].view(CHOICE, order) for order in range(len(ORDERS))]
        if "actions" in answers:
            options = [order[answers["actions"][view]] for order, view in zip(ORDERS, views, strict=True)]
            return Evidence(steps, options, True, answers.get("values"), error, answers.get("note"))
        return Evidence(steps, _most_played(steps, views), False, None, error, answers.get("note"))

    def _as_the_user_knows(self, text: str) -> str:
        """With the paths of their own files, in place of the copy's."""
        return text.replace(str(self._root), "")


def _most_played(steps: np.ndarray | None, views: list[int]) -> list[int] | None:
    if steps is None:
        return None
    last = steps[int(len(steps) * (1 - LAST_SHARE)) :]
    counts = [np.bincount(last["option"][last["view"] == view]) for view in views]
    if min(each.sum() for each in counts) < FEWEST_CHOICES:
        return None
    return [int(each.argmax()) for each in counts]
