"""The user's own agents and functions, by the names that the shell gives them. Loading one runs its code."""

import importlib
import importlib.util
import os
import sys
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

from snake_agents.policies.imports import Program
from snake_agents.support.blame import call_users


def is_code(name: str) -> bool:
    """Whether this is `module:name` or `file.py:name`. An existing path wins over a colon."""
    where, _, attribute = name.rpartition(":")
    return bool(where) and all(part.isidentifier() for part in attribute.split(".")) and not os.path.exists(name)


def named_object(name: str) -> Any:
    """What `module:name` or `file.py:name` stands for. The current folder is searched too.

    The modules that it imports stay in place until another file or module is named.
    """
    where, _, attribute = name.rpartition(":")
    if not where or not attribute:
        raise ValueError(f"{name!r} must be written module:name or file.py:name")
    return program_of(where).run(_find, where, attribute)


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


def program_of(where: str) -> Program:
    return _program(Path(where).resolve() if where.endswith(".py") else where, Path.cwd())


@cache
def _program(source: Path | str, working_folder: Path) -> Program:
    """As when a script is run, a file may import those beside it."""
    return Program([source.parent, working_folder] if isinstance(source, Path) else [working_folder])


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
