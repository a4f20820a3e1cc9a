"""Trains a learner on a puzzle, in another process, and collects what that shows."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from snake_agents.diagnosis import cleanup, inside
from snake_agents.diagnosis.inside import confine, overlay, startup
from snake_agents.diagnosis.learners import Learner
from snake_agents.diagnosis.worker import Request
from snake_env import puzzles
from snake_env.puzzles import Assignment, Folder, Form, env_id_of, read_steps

MAX_SEED = 2**32 - 1
"""NumPy's global generator takes no more."""
SILENCE_SECONDS = 60
MOST_SECONDS_TO_BEGIN, MOST_SILENCE_SECONDS = 120, 600
"""A learner is stopped if it takes so long to make an environment, or to make its next step."""
ERROR_BYTES = 2**16
ENTER_PRESSES = 100
"""For a script that waits for its user."""
DENIED = re.compile(r"^.*permission ?denied.*$", re.IGNORECASE | re.MULTILINE)
STOPPED = (
    "it was stopped as it tried to change a file from compiled code or another program, which we cannot send to a "
    "copy. Turn that saving off while you diagnose it."
)
QUIET = {
    "MPLBACKEND": "agg",
    "SDL_VIDEODRIVER": "dummy",
    "WANDB_MODE": "disabled",
    "PYTHONDONTWRITEBYTECODE": "1",
    "PYTHONIOENCODING": "utf-8",
    "PYTHON_COLORS": "0",
    "UV_NO_SYNC": "1",  # `uv run` may change neither the user's environment nor its own cache.
    "UV_NO_CACHE": "1",
}
"""A learner opens no window, uploads no run, and leaves no trace."""


class Evidence(NamedTuple):
    steps: np.ndarray
    has_begun: bool = True
    """Whether it has made an environment, or is a function that has been called."""
    has_ended: bool = False
    error: str | None = None
    """The end of what a learner that failed printed."""
    refusal: str | None = None
    """Why this training cannot be judged."""
    agent: list[float] | None = None
    """For each copy of the choice, the probability that the agent which came back takes the right option."""
    values: list[float] | None = None
    """The critic's value of each observation."""
    agent_note: str | None = None
    """What could not be asked of the agent that came back, and why."""

    @property
    def played(self) -> int:
        return len(self.steps)

    def has_used(self, budget: int) -> bool:
        """Whether it trained for about the steps that it was given. Some of those may only reset an environment."""
        return self.played >= budget / 2

    @property
    def is_continuous(self) -> bool:
        return bool(self.steps["is_continuous"][:1].any())


def write_startup_files(folder: Path) -> Path:
    """A folder for the learners' PYTHONPATH, so that their Python needs nothing of ours installed."""
    target = folder / "startup"
    for package, name in (puzzles, startup.PUZZLES_COPY), (inside, startup.OWN_COPY):
        shutil.copytree(package.__path__[0], target / name, copy_function=shutil.copyfile)
    for copied, _, _ in os.walk(target):
        os.chmod(copied, 0o700)  # The folders of a read-only install could not be deleted.
    (target / "sitecustomize.py").write_text(startup.SITECUSTOMIZE, encoding="utf-8")
    return target


class Runner:
    """Runs one training at a time. A function's process is kept, since importing torch takes longer than training."""

    def __init__(self, learner: Learner, form: Form, seed: int, scratch: Path, startup_folder: Path) -> None:
        self._learner, self.form, self._seed = learner, form, seed
        self._scratch, self._startup_folder = scratch, startup_folder
        self._own = Path(tempfile.mkdtemp(prefix="", dir=scratch))
        self._layout, self._errors = overlay.OverlayFolder(str(self._own)), self._own / "errors.txt"
        self._process: subprocess.Popen | None = None

    def start(self, puzzle: str, steps: int, retries: int = 0) -> None:
        """A training finds the user's files as they are, and never what the one before it saved."""
        # A server of subprocesses would go on giving them the last puzzle.
        if self._process and (self._process.poll() is not None or len(cleanup.processes_in(self._own)) > 1):
            self.stop()
        shutil.rmtree(self._layout.changes, ignore_errors=True)
        os.makedirs(self._layout.copy, exist_ok=True)
        self._training = puzzle, steps, retries
        self._folder = Folder(Path(tempfile.mkdtemp(prefix="", dir=self._layout.changes)))
        self._answers = self._folder.path / "answers.json"
        self._log_size, self._played_at = 0, time.monotonic()

        seed = (self._seed + retries) % (MAX_SEED + 1)
        env_id = f"snake_env:{env_id_of(puzzle, self.form)}"
        variables = Assignment(puzzle, seed, self._learner.is_stood_in_for, self._folder).as_variables()
        if self._process is None:
            self._process = self._launch(self._learner.filled_in(env_id, steps, seed), variables)
        if self._learner.is_function and (requests := self._process.stdin):
            request = Request(env_id, steps, seed, variables, str(self._answers))
            requests.write(json.dumps(request._asdict()).encode() + b"\n")

    def _launch(self, words: list[str], more_variables: dict[str, str]) -> subprocess.Popen:
        variables = {"OMP_NUM_THREADS": "1", **os.environ, **QUIET, **more_variables}  # Each core has a training.
        variables["PYTHONPATH"] = os.pathsep.join([str(self._startup_folder), *self._learner.import_path])
        variables |= dict.fromkeys((overlay.VARIABLE, cleanup.MARK), str(self._own))
        variables |= dict.fromkeys(("TMPDIR", "TEMP", "TMP"), tempfile.mkdtemp(prefix="", dir=self._scratch))
        if sys.platform == "linux":
            words = [sys.executable, "-I", "-S", confine.__file__, str(self._scratch), *words]
        with self._errors.open("wb") as errors:
            streams: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL, "stderr": errors}
            process = subprocess.Popen(words, bufsize=0, env=variables, **streams, **cleanup.APART)
        if not self._learner.is_function and process.stdin:
            with suppress(OSError), process.stdin:  # It may have ended already.
                process.stdin.write(b"\n" * ENTER_PRESSES)
        return process

    def stop(self) -> None:
        if self._process is not None:
            with self._process:
                cleanup.end_processes_in(self._own)
                self._process.kill()
            self._process = None

    @property
    def silent_seconds(self) -> float:
        return time.monotonic() - self._played_at

    def evidence(self) -> Evidence:
        assert self._process is not None
        status, has_answered = self._process.poll(), self._answers.exists()
        steps, has_made_one = read_steps(self._folder), self._folder.steps.exists()
        if has_made_one and (size := self._folder.steps.stat().st_size) != self._log_size:
            self._log_size, self._played_at = size, time.monotonic()
        if self._folder.refusal.exists() and (refusal := self._folder.refusal.read_text(encoding="utf-8")):
            return self._stopped(steps, f"{refusal}.")
        if has_answered:
            answers = json.loads(self._answers.read_text(encoding="utf-8"))
            if "bad_input" in answers:
                raise ValueError(answers["bad_input"])
            return Evidence(steps, has_made_one, has_ended=True, **answers)
        if status is not None:
            return self._after_exit(status, steps, has_made_one)
        if not has_made_one and self.silent_seconds > MOST_SECONDS_TO_BEGIN:
            return self._stopped(steps, "it made no environment in two minutes.")
        if self.silent_seconds > MOST_SILENCE_SECONDS:
            return self._stopped(steps, None if len(steps) else "it made no step for ten minutes.")
        return Evidence(steps, has_made_one)

    def _after_exit(self, status: int, steps: np.ndarray, has_made_one: bool) -> Evidence:
        printed = self._printed()
        has_failed = status != 0 or (not len(steps) and "Traceback" in printed)  # As in a thread or a subprocess.
        missed = self._last_missed()
        if missed and (not len(steps) or (has_failed and Path(missed).stem in printed)):
            Path(self._layout.in_sight(missed)).touch()
            self.start(*self._training)
            return Evidence(steps[:0], has_begun=False)
        if has_failed and (denials := DENIED.findall(printed)):
            return self._stopped(steps, f"{STOPPED}\n    {denials[-1].strip()}")
        error = (printed or f"It ended with the status {status}.") if has_failed else None
        has_begun = has_made_one or (error is not None and self._learner.is_function)
        return Evidence(steps, has_begun, has_ended=True, error=error)

    def _last_missed(self) -> str | None:
        """A saved agent that was kept from it."""
        note = Path(self._layout.last_missed)
        missed = os.fsdecode(note.read_bytes()) if note.exists() else None
        return None if missed is None or os.path.exists(self._layout.in_sight(missed)) else missed

    def _stopped(self, steps: np.ndarray, refusal: str | None) -> Evidence:
        self.stop()
        return Evidence(steps, has_ended=True, refusal=refusal)

    def _printed(self) -> str:
        """With the paths of the user's own files, in place of the copy's."""
        text = self._errors.read_bytes()[-ERROR_BYTES:].decode("utf-8", "replace")
        return text.replace("\r\n", "\n").replace(self._layout.copy, "").rstrip()
