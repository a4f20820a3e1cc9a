"""Trains a learner on a puzzle, in another process, and collects what that shows."""

import json
import os
import shutil
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from snake_agents.diagnosis import startup
from snake_agents.diagnosis.keeper import Keeper
from snake_agents.diagnosis.learners import Function, Learner
from snake_agents.diagnosis.request import Request
from snake_agents.diagnosis.workspace import as_the_user_knows, under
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
QUIET = {
    "MPLBACKEND": "agg",
    "SDL_VIDEODRIVER": "dummy",
    "WANDB_MODE": "disabled",
    "PYTHONDONTWRITEBYTECODE": "1",
    "PYTHONIOENCODING": "utf-8",
    "PYTHON_COLORS": "0",
    "UV_NO_SYNC": "1",  # `uv run` would install the copy in the user's environment.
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
    shutil.copytree(Path(puzzles.__file__).parent, target / startup.PUZZLES_COPY, copy_function=shutil.copyfile)
    for copied, _, _ in os.walk(target):
        os.chmod(copied, 0o700)  # The folders of a read-only install could not be deleted.
    shutil.copyfile(startup.__file__, target / "sitecustomize.py")
    return target


class Runner:
    """Runs one training at a time. A function's process is kept, since importing torch takes longer than training."""

    def __init__(self, learner: Learner, form: Form, seed: int, keeper: Keeper, startup_folder: Path) -> None:
        self._learner, self.form, self._seed = learner, form, seed
        self._keeper, self._startup_folder = keeper, startup_folder
        self._process: subprocess.Popen | None = None
        self._folder = Folder(keeper.folder / "none")

    def start(self, puzzle: str, steps: int, retries: int = 0) -> None:
        """Each training has a fresh copy of the user's folders, so it never finds what the one before it saved."""
        shutil.rmtree(self._folder.path, ignore_errors=True)
        self._folder = Folder(Path(tempfile.mkdtemp(prefix="", dir=self._keeper.folder)))
        self._root, self._answers = self._folder.path / "copy", self._folder.path / "answers.json"
        self._learner.workspace.lay_out(self._root)
        self._log_size, self._played_at = 0, time.monotonic()

        seed = (self._seed + retries) % (MAX_SEED + 1)
        env_id = f"snake_env:{env_id_of(puzzle, self.form)}"
        variables = Assignment(puzzle, seed, self._learner.is_stood_in_for, self._folder).as_variables()
        working_folder = str(under(self._root, self._learner.workspace.working_folder))
        if self._process is None or self._process.poll() is not None:
            self.stop()
            words = self._learner.words(env_id, steps, seed, self._root)
            self._process = self._launch(words, working_folder, variables)
        if isinstance(self._learner, Function) and (requests := self._process.stdin):
            imports, answers = self._learner.copied_imports(self._root), str(self._answers)
            request = Request(env_id, steps, seed, variables, str(self._root), working_folder, imports, answers)
            requests.write(json.dumps(request._asdict()).encode() + b"\n")

    def _launch(self, words: list[str], working_folder: str, more_variables: dict[str, str]) -> subprocess.Popen:
        imports = [str(self._startup_folder), *self._learner.import_path(self._root)]
        variables = {"OMP_NUM_THREADS": "1", **os.environ, **QUIET, **more_variables}  # Each core has a training.
        variables |= {"PWD": working_folder, "PYTHONPATH": os.pathsep.join(imports)}
        is_command = not isinstance(self._learner, Function)
        if is_command:
            variables[startup.COPY_VARIABLE] = str(self._root)
        with tempfile.NamedTemporaryFile(dir=self._keeper.folder, delete=False) as errors:
            self._errors = Path(errors.name)
            streams = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL, "stderr": errors}
            process = self._keeper.start(words, bufsize=0, cwd=working_folder, env=variables, **streams)
        if is_command and process.stdin:
            with suppress(OSError), process.stdin:  # It may have ended already.
                process.stdin.write(b"\n" * ENTER_PRESSES)
        return process

    def stop(self) -> None:
        if self._process is not None:
            self._keeper.stop(self._process)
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
                raise ValueError(as_the_user_knows(answers["bad_input"], self._root))
            return Evidence(steps, has_made_one, has_ended=True, **answers)
        if status is not None:
            printed = self._printed()
            has_failed = status != 0 or (not len(steps) and "Traceback" in printed)  # As in a thread or a subprocess.
            error = (printed or f"It ended with the status {status}.") if has_failed else None
            has_begun = has_made_one or (error is not None and isinstance(self._learner, Function))
            return Evidence(steps, has_begun, has_ended=True, error=error)
        if not has_made_one and self.silent_seconds > MOST_SECONDS_TO_BEGIN:
            return self._stopped(steps, "it made no environment with make() or make_vec() in two minutes.")
        if self.silent_seconds > MOST_SILENCE_SECONDS:
            return self._stopped(steps, None if len(steps) else "it made no step for ten minutes.")
        return Evidence(steps, has_made_one)

    def _stopped(self, steps: np.ndarray, refusal: str | None) -> Evidence:
        self.stop()
        return Evidence(steps, has_ended=True, refusal=refusal)

    def _printed(self) -> str:
        text = self._errors.read_bytes()[-ERROR_BYTES:].decode("utf-8", "replace")
        return as_the_user_knows(text.replace("\r\n", "\n"), self._root).rstrip()
