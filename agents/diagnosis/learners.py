"""Turns any learner into a command, so that it trains in other processes, and a crash loses no other puzzle."""

import importlib.util
import inspect
import io
import os
import shlex
import shutil
import sys
from functools import partial
from importlib.machinery import PathFinder
from pathlib import Path, PurePath
from typing import Any, NamedTuple

import cloudpickle
import gymnasium as gym

from snake_agents.diagnosis.workspace import Workspace
from snake_env.core import brief, needs

WORKER = "snake_agents.diagnosis.worker"
SCRIPTS = (".py", ".sh")


class NamedFunction(NamedTuple):
    """`module:name` or `file.py:name`. Only the worker imports it, since an import can write files too."""

    where: str
    attribute: str


class Request(NamedTuple):
    """One training, as a worker is asked for it."""

    env_id: str
    steps: int
    seed: int
    root: str
    """Of the copy of the user's folders."""
    working_folder: str
    imports: list[str]
    answers: str
    """The file to write them in."""


class Command:
    """The user's own command, with {env_id}, {steps} and {seed} yet to be filled in."""

    is_function = False

    def __init__(self, words: list[str], scratch: Path) -> None:
        program = shutil.which(words[0])
        if program is None:
            raise ValueError(f"there is no program {words[0]}, so nothing played. For a script, begin with python")
        self._words = [os.path.abspath(program), *map(_with_whole_path, words[1:])]
        scripts = [Path(word).resolve() for word in self._words if _is_script(word)]
        imports = [Path(folder) for folder in os.environ.get("PYTHONPATH", "").split(os.pathsep) if folder]
        self.workspace = Workspace([*(script.parent for script in scripts), *imports], scratch)
        self.can_play = any("{env_id}" in word for word in words)
        """A command that is not told the puzzle would only run its own usual training."""

    def words(self, env_id: str, steps: int, seed: int, root: Path) -> list[str]:
        program, *words = self._words
        if self.workspace.has_copy_of(program):
            program = self.workspace.moved(program, root)
        for gap, value in {"{env_id}": env_id, "{steps}": steps, "{seed}": seed}.items():
            words = [word.replace(gap, str(value)) for word in words]  # A command may have braces of its own.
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

    is_function = can_play = True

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


def learner_for(learner: Any, scratch: Path) -> Learner:
    if isinstance(learner, NamedFunction):
        return Function(learner._replace(where=_with_whole_path(learner.where)), scratch)
    if isinstance(learner, str):
        words = shlex.split(learner)
        is_name = len(words) == 1 and learner.replace("-", "").isalnum()
        learner = needs("snake_agents.training.algorithms", "train").Algorithm(learner, {}) if is_name else words
    elif hasattr(learner, "policy_aliases"):
        if not isinstance(learner, type):
            raise TypeError("diagnose trains afresh on each puzzle, so give it a train function, and not a model")
        learner = partial(_train_with_defaults, learner)
    if isinstance(learner, list | tuple) and learner:
        return Command([os.fspath(word) if isinstance(word, os.PathLike) else str(word) for word in learner], scratch)
    check_is_train_function(learner)
    return Function(learner, scratch)


def check_is_train_function(learner: Any) -> None:
    if not callable(learner):
        raise TypeError(
            f"a learner is a function train(env_id, steps, seed), an algorithm or a command, not {brief(learner)}"
        )
    try:
        inspect.signature(learner).bind("env_id", "steps", "seed")
    except TypeError as error:
        raise TypeError(f"the function must be callable as train(env_id, steps, seed): {error}") from None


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


def _train_with_defaults(algorithm: Any, env_id: str, steps: int, seed: int) -> Any:
    usual_policy = next(iter(algorithm.policy_aliases))
    return algorithm(usual_policy, gym.make(env_id), seed=seed, device="cpu").learn(steps)
