"""Turns any learner into a command, so that it trains in other processes, and a crash loses no other puzzle."""

import base64
import os
import re
import shlex
import shutil
import sys
from pathlib import Path
from typing import Any, NamedTuple

import cloudpickle

from snake_agents.diagnosis import worker
from snake_agents.diagnosis.inside import notebook
from snake_agents.policies.user_code import is_code
from snake_env.core import needs
from snake_env.puzzles import Form

GAPS = ("env_id", "steps", "seed")
ALGORITHMS = "snake_agents.training.algorithms"
SCRIPT, NOTEBOOK = ".py", ".ipynb"


class Learner(NamedTuple):
    words: list[str]
    """Its command, with any {env_id}, {steps} and {seed} yet to be filled in."""
    import_path: list[str]
    is_function: bool = False
    """Whether the command is our worker, which runs a function `train(env_id, steps, seed)` whenever it is asked."""

    @property
    def is_stood_in_for(self) -> bool:
        """Whether a puzzle takes the place of the environment that it asks for."""
        return not self.is_function and not any("{env_id}" in word for word in self.words)

    @property
    def takes_steps(self) -> bool:
        return self.is_function or any("{steps}" in word for word in self.words)

    def filled_in(self, env_id: str, steps: int, seed: int) -> list[str]:
        words = self.words
        for gap, value in zip(GAPS, (env_id, steps, seed), strict=True):
            words = [word.replace(f"{{{gap}}}", str(value)) for word in words]  # It may have braces of its own.
        return words


def learner_for(given: Any, form: Form, scratch: Path) -> tuple[Learner, Form]:
    """The learner, and the form of puzzle that it needs. Only this function asks what kind it was given."""
    if isinstance(given, os.PathLike) or (isinstance(given, str) and os.path.isfile(given)):
        given = [given]
    elif isinstance(given, str) and is_code(given) and shutil.which(split_command(given)[0]) is None:
        return _function(given, scratch), form  # Only the worker imports it, since an import can write files too.
    elif isinstance(given, str):
        is_name = given.replace("-", "").isalnum() and shutil.which(given) is None
        given = needs(ALGORITHMS, "train").Algorithm(given, {}) if is_name else split_command(given)
    elif hasattr(given, "policy_aliases"):
        if not isinstance(given, type):
            raise TypeError("diagnose trains afresh on each puzzle, so give it a train function, and not a model")
        given = needs(ALGORITHMS, "train").Algorithm(given, {})
    if isinstance(given, list | tuple) and given:
        command = _command([os.fspath(word) if isinstance(word, os.PathLike) else str(word) for word in given])
        if command.is_stood_in_for and form != Form():
            raise ValueError("a script's puzzles have its own environment's spaces: leave out discrete and continuous")
        return command, form
    worker.check_is_train_function(given)
    if hasattr(given, "plays_continuous"):
        return _function(given.train, scratch), form._replace(continuous=given.plays_continuous(form.continuous))
    return _function(given, scratch), form


def _command(words: list[str]) -> Learner:
    words = _as_typed(words)
    if words[0].lower().endswith((SCRIPT, NOTEBOOK)):
        if not os.path.isfile(words[0]):
            raise ValueError(f"there is no file {words[0]}")
        words = [sys.executable, *words]
    program, *arguments = words
    found = shutil.which(program)
    if found is None:
        raise ValueError(f"there is no program {program}, so nothing played")
    if arguments and arguments[0].lower().endswith(NOTEBOOK) and Path(program).name.lower().startswith("python"):
        notebook.cells_of(arguments[0])  # A damaged one is refused now.
        arguments.insert(0, notebook.__file__)
    import_path = [folder for folder in os.environ.get("PYTHONPATH", "").split(os.pathsep) if folder]
    return Learner([os.path.abspath(found), *arguments], import_path)


def _function(train: Any, scratch: Path) -> Learner:
    """It must find the modules that it found here."""
    try:
        pickled = cloudpickle.dumps(train)
    except Exception as error:
        raise ValueError(
            f"train cannot be sent to another process: {error}. Make that object inside the function"
        ) from error
    file = scratch / "train.pkl"
    file.write_bytes(pickled)
    words = [sys.executable, "-P", "-m", worker.__name__, str(file)]
    return Learner(words, [os.path.abspath(folder) for folder in sys.path], is_function=True)


def split_command(command: str, is_windows: bool = os.name == "nt") -> list[str]:
    """On Windows a backslash is part of a path, and not an escape."""
    return shlex.split(command.replace("\\", "\\\\") if is_windows else command)


def _as_typed(words: list[str]) -> list[str]:
    """PowerShell takes an unquoted {env_id} for code, encodes it, and adds some options of its own."""
    joined = original = "\0".join(words)
    for gap in GAPS:
        encoded = base64.b64encode(gap.encode("utf-16-le")).decode()
        joined = joined.replace(f"-encodedCommand\0{encoded}", f"{{{gap}}}")
    if joined != original:
        joined = re.sub("\0-(input|output)Format\0(xml|text)", "", joined)
    return joined.split("\0")
