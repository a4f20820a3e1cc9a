"""Gives each of the user's programs its own modules, though two of them may both have a `model.py`.

Python keeps one module of each name, and `import`, `pickle` and `torch.load` all look there. So the programs take
turns: a program's modules and folders are in place from when it runs until another does. Libraries are shared.
"""

import importlib.util
import sys
from collections.abc import Callable, Collection
from importlib.machinery import PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any, ClassVar

from snake_agents.support.libraries import file_of, is_library_file


class Program:
    """A file or a module that the user named, with all that it imports which is not installed."""

    _in_place: ClassVar["Program | None"] = None
    _shared: ClassVar[set[str]] = set()
    """The installed packages that were first imported in some program's turn."""

    def __init__(self, folders: list[Path]) -> None:
        self._folders = [str(folder) for folder in dict.fromkeys(folders)]
        self._modules: dict[str, ModuleType] = {}
        self._safe_globals: list[Any] = []
        # What its turn has changed, so that it can be undone.
        self._added: list[str] = []
        self._hidden: dict[str, ModuleType] = {}
        self._others: set[str] = set()

    def run(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        """Call `function` with this program's modules in place. The folders that it adds to the path are its own."""
        if Program._in_place is not self or not set(self._added) <= set(sys.path):
            if Program._in_place is not None:
                Program._in_place._leave()
            self._enter()
        path = list(sys.path)
        try:
            return function(*args, **kwargs)
        finally:
            if sys.path != path:
                added = [entry for entry in sys.path if entry not in path and not is_library_file(Path(entry, "_"))]
                self._folders = [entry for entry in sys.path if entry in added or entry in self._folders]
                self._added += added

    def _enter(self) -> None:
        self._hidden = _take_modules({name for name in Program._shared if self._has_its_own(name)})
        self._others = set(sys.modules)
        sys.modules.update(self._modules)
        self._added = list(self._folders)
        sys.path[:0] = self._added
        if self._safe_globals:
            sys.modules["torch"].serialization.add_safe_globals(self._safe_globals)
        Program._in_place = self

    def _leave(self) -> None:
        new = {name: file_of(module) for name, module in list(sys.modules.items()) if self._is_new_package(name)}
        for entry in self._added:
            if entry in sys.path:
                sys.path.remove(entry)
        own = {name for name, file in new.items() if file and not self._is_installed(name, file)}
        Program._shared |= new.keys() - own - sys.stdlib_module_names
        self._modules = _take_modules(own)
        self._safe_globals = _take_safe_globals(self._modules)
        sys.modules.update(self._hidden)
        Program._in_place = None

    def _is_new_package(self, name: str) -> bool:
        return "." not in name and name not in self._others

    def _has_its_own(self, name: str) -> bool:
        found = PathFinder.find_spec(name, self._folders)
        return found is not None and found.origin is not None

    def _is_installed(self, name: str, file: str) -> bool:
        """One that is installed as editable may lie anywhere, but is found without this program's folders."""
        if is_library_file(file):
            return True
        path = list(sys.path)
        sys.path[:] = [entry for entry in path if str(Path(entry).resolve()) not in self._folders]
        module = sys.modules.pop(name)
        try:
            found = importlib.util.find_spec(name)
        finally:
            sys.modules[name], sys.path[:] = module, path
        return found is not None and found.origin == file


def _take_modules(packages: set[str]) -> dict[str, ModuleType]:
    return {name: sys.modules.pop(name) for name in list(sys.modules) if name.partition(".")[0] in packages}


def _take_safe_globals(modules: Collection[str]) -> list[Any]:
    """`torch.load` looks up the classes that it was told are safe by name too, in a list of its own."""
    serialization = sys.modules.get("torch.serialization")
    if serialization is None:
        return []
    everyones = serialization.get_safe_globals()
    taken = [each for each in everyones if (each[0] if isinstance(each, tuple) else each).__module__ in modules]
    serialization.clear_safe_globals()
    serialization.add_safe_globals([each for each in everyones if each not in taken])
    return taken
