"""Turns any learner into a command, so that it trains in other processes, and a crash loses no other puzzle."""

import base64
import importlib.util
import io
import os
import re
import shlex
import shutil
import sys
from functools import partial
from importlib.machinery import PathFinder
from pathlib import Path, PurePath
from typing import Any

import cloudpickle

from snake_agents.diagnosis.request import NamedFunction, check_is_train_function
from snake_agents.diagnosis.workspace import Workspace
from snake_env.core import needs
from snake_env.puzzles import Form

WORKER = "snake_agents.diagnosis.worker"
SCRIPTS = (".py", ".sh")
GAPS = ("env_id", "steps", "seed")
ALGORITHMS = "snake_agents.training.algorithms"


class Command:
    """The user's own command, with any {env_id}, {steps} and {seed} yet to be filled in."""

    def __init__(self, words: list[str], scratch: Path) -> None:
        words = _as_typed(words)
        if words[0].endswith(".py"):
            if not os.path.isfile(words[0]):
                raise ValueError(f"there is no file {words[0]}")
            words = [sys.executable, *words]
        program = shutil.which(words[0])
        if program is None:
            raise ValueError(f"there is no program {words[0]}, so nothing played")
        self._words = [os.path.abspath(program), *map(_with_whole_path, words[1:])]
        scripts = [Path(word).resolve() for word in self._words if _is_script(word)]
        imports = [Path(folder) for folder in os.environ.get("PYTHONPATH", "").split(os.pathsep) if folder]
        self.workspace = Workspace([*(script.parent for script in scripts), *imports], scratch)
        self.is_stood_in_for = not any("{env_id}" in word for word in words)
        """Whether a puzzle takes the place of the environment that it asks for."""
        self.takes_steps = any("{steps}" in word for word in words)

    def words(self, env_id: str, steps: int, seed: int, root: Path) -> list[str]:
        program, *words = self._words
        if self.workspace.has_copy_of(program):
            program = self.workspace.moved(program, root)
        for gap, value in zip(GAPS, (env_id, steps, seed), strict=True):
            words = [word.replace(f"{{{gap}}}", str(value)) for word in words]  # It may have braces of its own.
        return [program, *(self._moved_argument(word, root) for word in words)]

    def _moved_argument(self, word: str, root: Path) -> str:
        option, equals, value = word.partition("=")
        if equals and not os.path.isabs(word):
            return f"{option}={self.workspace.moved(value, root)}"
        return self.workspace.moved(word, root)

    def import_path(self, root: Path) -> list[str]:
        folders = os.environ.get("PYTHONPATH", "").split(os.pathsep)
        return [self.workspace.moved(folder, root) for folder in folders if folder]


class Function:
    """A function `train(env_id, steps, seed)`, which a worker runs."""

    is_stood_in_for = False

    def __init__(self, train: Any, scratch: Path) -> None:
        self._home = _home_of(train)
        self._imports = [os.path.abspath(folder) for folder in sys.path]
        self.workspace = Workspace([*self._home, *map(Path, self._imports)], scratch)
        self._file = scratch / "train.pkl"
        self._file.write_bytes(_pickled(train, self.workspace))

    def words(self, env_id: str, steps: int, seed: int, root: Path) -> list[str]:
        return [sys.executable, "-P", "-m", WORKER, str(self._file)]

    def import_path(self, root: Path) -> list[str]:
        """A function must find the modules that it found here."""
        return self._imports

    def copied_imports(self, root: Path) -> list[str]:
        """The worker looks in these first, so that a module which saves beside itself saves in the copy."""
        folders = [*self._imports, *map(str, self._home)]
        return [self.workspace.moved(folder, root) for folder in folders if self.workspace.holds(folder)]


Learner = Command | Function


def learner_for(given: Any, form: Form, scratch: Path) -> tuple[Learner, Form]:
    """The learner, and the form of puzzle that it needs."""
    if isinstance(given, NamedFunction):
        return Function(given._replace(where=_with_whole_path(given.where)), scratch), form
    if isinstance(given, os.PathLike) or (isinstance(given, str) and os.path.isfile(given)):
        given = [given]
    elif isinstance(given, str):
        is_name = given.replace("-", "").isalnum()
        given = needs(ALGORITHMS, "train").Algorithm(given, {}) if is_name else split_command(given)
    elif hasattr(given, "policy_aliases"):
        if not isinstance(given, type):
            raise TypeError("diagnose trains afresh on each puzzle, so give it a train function, and not a model")
        given = needs(ALGORITHMS, "train").Algorithm(given, {})
    if isinstance(given, list | tuple) and given:
        command = Command([os.fspath(word) if isinstance(word, os.PathLike) else str(word) for word in given], scratch)
        if command.is_stood_in_for and form != Form():
            raise ValueError("a script's puzzles have its own environment's spaces: leave out discrete and continuous")
        return command, form
    check_is_train_function(given)
    if hasattr(given, "plays_continuous"):
        return Function(given.train, scratch), form._replace(continuous=given.plays_continuous(form.continuous))
    return Function(given, scratch), form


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


def _is_script(word: str) -> bool:
    return word.endswith(SCRIPTS) and os.path.isfile(word)


def _with_whole_path(word: str) -> str:
    return os.path.realpath(word) if _is_script(word) else word


def _home_of(train: Any) -> list[Path]:
    """The folder from which the function's module is imported, if it has a file."""
    while isinstance(train, partial):
        train = train.func
    if isinstance(train, NamedFunction):
        if _is_script(train.where):
            return [Path(train.where).parent]
        module = train.where
    else:
        module = getattr(train, "__module__", None) or "__main__"
    top = module.partition(".")[0]
    if top in sys.modules:
        file = getattr(sys.modules[top], "__file__", None)
    elif top.isidentifier():
        found = PathFinder.find_spec(top, [os.getcwd()]) or importlib.util.find_spec(top)
        file = found and found.origin
    else:
        file = None
    if not file or top == "snake_agents":
        return []
    path = Path(file).resolve()
    return [path.parent.parent if path.name == "__init__.py" else path.parent]


def _pickled(train: Any, workspace: Workspace) -> bytes:
    """Paths in the user's folders, such as a script's `__file__`, are left for the worker to move into its copy."""

    class Pickler(cloudpickle.Pickler):
        def persistent_id(self, value: Any) -> Any:
            if isinstance(value, str | PurePath) and workspace.holds(str(value)):
                return isinstance(value, PurePath), os.fsencode(value)
            return None

    stream = io.BytesIO()
    try:
        Pickler(stream).dump(train)
    except Exception as error:
        raise ValueError(
            f"train cannot be sent to another process: {error}. Make that object inside the function"
        ) from error
    return stream.getvalue()
