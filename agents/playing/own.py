"""The user's own agents and functions, by the names that the shell gives them. Loading one runs its code."""

import importlib
import importlib.util
import os
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

from snake_agents.support.blame import call_users
from snake_env.core import needs


def is_own(name: str) -> bool:
    """Whether this is a model's file, `module:name` or `file.py:name`. An existing path wins over a colon."""
    if os.path.exists(name):
        return _is_model_file(name)
    where, _, attribute = name.rpartition(":")
    return bool(where) and all(part.isidentifier() for part in attribute.split("."))


def load_own(name: str) -> Any:
    _search_first(Path.cwd())  # A saved model may need the user's modules too.
    if _is_model_file(name):
        return needs("snake_agents.playing.sb3_files", "train").load_model(name)
    return named_object(name)


def named_object(name: str) -> Any:
    """What `module:name` or `file.py:name` stands for. The current folder is searched too."""
    where, _, attribute = name.rpartition(":")
    if not where or not attribute:
        raise ValueError(f"{name!r} must be written module:name or file.py:name")
    _search_first(Path.cwd())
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


def call_named(name: str, *arguments: Any) -> Any:
    """With `partial`, a function that another process can load as this one did."""
    return named_object(name)(*arguments)


def _is_model_file(name: str) -> bool:
    return name.lower().endswith(".zip") and os.path.isfile(name)


def _search_first(folder: Path) -> None:
    if str(folder) not in sys.path:
        sys.path.insert(0, str(folder))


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
    """As when a script is run, it may import the files beside it. It replaces no module that has its name."""
    if not path.is_file():
        raise ValueError(f"there is no file {path}")
    path, name = path.resolve(), path.stem
    while name in sys.modules:
        if getattr(sys.modules[name], "__file__", None) == str(path):
            return sys.modules[name]
        name += "_"
    _search_first(path.parent)
    found = importlib.util.spec_from_file_location(name, path)
    assert found is not None and found.loader is not None
    module = sys.modules[name] = importlib.util.module_from_spec(found)
    try:
        call_users(found.loader.exec_module, module)
    except BaseException:
        del sys.modules[name]
        raise
    return module
