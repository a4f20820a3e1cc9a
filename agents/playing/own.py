"""The user's own agents and functions, by the names that the shell gives them. Loading one runs its code."""

import importlib
import importlib.util
import os
import sys
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

from snake_agents.playing.actors import is_model
from snake_agents.playing.agent import Agent
from snake_agents.playing.imports import Program
from snake_agents.playing.model_files import is_model_file
from snake_agents.support.blame import call_users


def is_own(name: str) -> bool:
    """Whether this is a model's file, `module:name` or `file.py:name`. An existing path wins over a colon."""
    if os.path.exists(name):
        return is_model_file(name)
    where, _, attribute = name.rpartition(":")
    return bool(where) and all(part.isidentifier() for part in attribute.split("."))


def load_own(name: str) -> Any:
    """The agent, which has its own modules whenever it plays, though others are loaded beside it."""
    agent = named_object(name)
    return _playing_in(_program_of(name.rpartition(":")[0]), agent)


def named_object(name: str) -> Any:
    """What `module:name` or `file.py:name` stands for. The current folder is searched too.

    The modules that it imports stay in place until another file or module is named.
    """
    where, _, attribute = name.rpartition(":")
    if not where or not attribute:
        raise ValueError(f"{name!r} must be written module:name or file.py:name")
    return _program_of(where).run(_find, where, attribute)


def _find(where: str, attribute: str) -> Any:
    try:
        found: Any = _from_file(Path(where)) if where.endswith(".py") else _from_module(where)
    except SystemExit:
        raise ValueError(
            f"{where} exited while it was imported. Put what reads its arguments, or runs it, "
            'under `if __name__ == "__main__":`'
        ) from None
    for part in attribute.split("."):
        if not hasattr(found, part):
            raise ValueError(
                f'{where} has no {attribute}. It must be made outside any `if __name__ == "__main__":`, '
                "since that part is not run"
            )
        found = getattr(found, part)
    return found


def _program_of(where: str) -> Program:
    return _program(Path(where).resolve() if where.endswith(".py") else where, Path.cwd())


@cache
def _program(source: Path | str, working_folder: Path) -> Program:
    """As when a script is run, a file may import those beside it."""
    return Program([source.parent, working_folder] if isinstance(source, Path) else [working_folder])


def _playing_in(program: Program, agent: Any) -> Any:
    """A model and a torch module are known by their classes, so they are changed and not wrapped."""
    if isinstance(agent, type | Agent):
        return agent
    if is_model(agent):
        agent.predict = program.running(agent.predict)
    elif hasattr(agent, "predict"):
        return _Predictor(program, agent)
    elif hasattr(agent, "register_forward_pre_hook"):
        agent.register_forward_pre_hook(program.running(lambda module, inputs: None), prepend=True)
    elif callable(agent):
        function: Any = program.running(agent)
        function.action_space = getattr(agent, "action_space", None)  # It is seeded for the games.
        return function
    return agent


class _Predictor:
    """Stands for an object with `predict`, which may not let that be replaced."""

    def __init__(self, program: Program, agent: Any) -> None:
        self._agent, self.predict = agent, program.running(agent.predict)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._agent, name)


def _from_module(name: str) -> ModuleType:
    if not all(part.isidentifier() for part in name.split(".")):
        raise ValueError(f"{name} is not the name of a module; for a file, write FILE.py:NAME")
    importlib.invalidate_caches()
    try:
        return call_users(importlib.import_module, name)
    except ModuleNotFoundError as error:
        if f"{name}.".startswith(f"{error.name}."):
            raise ValueError(f"there is no module {name}, in this folder or among those installed") from None
        raise


def _from_file(path: Path) -> ModuleType:
    """It replaces no module that has its name."""
    if not path.is_file():
        raise ValueError(f"there is no file {path}")
    path, name = path.resolve(), path.stem
    while name in sys.modules:
        if getattr(sys.modules[name], "__file__", None) == str(path):
            return sys.modules[name]
        name += "_"
    found = importlib.util.spec_from_file_location(name, path)
    assert found is not None and found.loader is not None
    module = sys.modules[name] = importlib.util.module_from_spec(found)
    try:
        call_users(found.loader.exec_module, module)
    except BaseException:
        del sys.modules[name]
        raise
    return module
