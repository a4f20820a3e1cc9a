"""The name of a `train` function, and a hash of all that it is made of. They say whether stored results are its own."""

import hashlib
import io
import pickle
import random
import re
import sys
import threading
from functools import cached_property, partial
from pathlib import Path
from types import CodeType, FunctionType, MappingProxyType, ModuleType
from typing import Any

import numpy as np

from snake_agents.suite.sources import check_is_traceable, code_of_files, files_imported_by, globals_in, names_in
from snake_agents.support.libraries import file_of, is_library_file

ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")
SCRIPTS = ("__main__", "__mp_main__")
OURS = ("snake_agents", "snake_env")
PLUMBING = (io.TextIOWrapper, type(threading.Lock()), type(threading.RLock()))
"""These cannot be pickled, and hold no setting."""
GLOBAL_GENERATORS = (random._inst, np.random.mtrand._rand)  # type: ignore[attr-defined]
"""Their functions, such as `choice`, would be pickled with a state that every run replaces by its seed's."""
BOOKKEEPING = {
    *("__dict__", "__weakref__", "__doc__", "__module__", "__slotnames__", "__firstlineno__", "_abc_impl"),
    *("__annotations__", "__annotations_cache__", "__annotate_func__", "__dataclass_fields__"),
}
"""What Python itself keeps in a class."""


def name_of(train: Any) -> str:
    """That of a `partial` includes its settings."""
    if isinstance(train, partial):
        keywords = [f"{key}={_spelt_out(value)}" for key, value in sorted(train.keywords.items())]
        return " ".join([name_of(train.func), *map(_spelt_out, train.args), *keywords])
    return getattr(train, "__name__", type(train).__name__)


def _spelt_out(setting: Any) -> str:
    """With no address, which the next process would not match."""
    if isinstance(setting, partial):
        return f"({name_of(setting)})"
    return getattr(setting, "__name__", None) or ADDRESS.sub("", repr(setting))


def digest_of(train: Any) -> str | None:
    """It covers the user's code that `train` can reach, and the values which that uses. None if some have no hash."""
    stream = io.BytesIO()
    try:
        pickler = _ValuePickler(stream, train)
        pickler.dump(train)
        pickler.dump(code_of_files(pickler.files))
    except Exception:  # An object may refuse to be pickled with any error.
        return None
    return hashlib.sha256(stream.getvalue()).hexdigest()


class _ValuePickler(pickle.Pickler):
    """Writes the same bytes for the same code and values in any process. They are never read back.

    A library's functions and classes are written by name, and the user's in full, but for their comments and layout.
    """

    def __init__(self, stream: io.BytesIO, train: Any) -> None:
        super().__init__(stream, protocol=4)
        self.fast = True  # Two equal values are then written alike, whether or not they are one object.
        self.files: list[Path] = []
        """Those of the user's modules that were met. A worker imports them afresh, whatever this process holds."""
        while isinstance(train, partial):
            train = train.func
        self._package = _package_of(getattr(train, "__module__", None))
        self._met: dict[int, tuple[int, Any]] = {}

    def persistent_id(self, value: Any) -> Any:
        if isinstance(value, FunctionType | type):
            if id(value) in self._met:  # It may refer to itself.
                return self._met[id(value)][0]
            self._met[id(value)] = len(self._met), value
            return self._class(value) if isinstance(value, type) else self._function(value)
        if isinstance(value, ModuleType):
            self._note_file(vars(value))
            return value.__name__
        return _parts_of(value)

    def _function(self, function: FunctionType) -> list[Any]:
        code, module = function.__code__, function.__globals__
        held = [cell.cell_contents for cell in function.__closure__ or ()]
        if not self._is_users(module.get("__name__"), code.co_filename):
            return [function.__module__, function.__qualname__, held]
        self._note_file(module)
        imported = code_of_files(files_imported_by(code, module.get("__file__")))
        for each in code, *imported:
            check_is_traceable(each)
        named = self._values_named(globals_in(code), module, names_in(code), [])
        return [code, held, function.__defaults__, function.__kwdefaults__, vars(function), named, imported]

    def _class(self, kind: type) -> list[Any]:
        module = sys.modules.get(kind.__module__)
        file = file_of(module) or file_of(sys.modules.get(_package_of(kind.__module__)))
        is_built_in = file is None and _package_of(kind.__module__) in sys.stdlib_module_names
        if is_built_in or not self._is_users(kind.__module__, file):
            return [kind.__module__, kind.__qualname__]
        self._note_file(getattr(module, "__dict__", {}))
        members = {name: member for name, member in vars(kind).items() if name not in BOOKKEEPING}
        return [kind.__qualname__, kind.__bases__, members]

    def _values_named(
        self, names: list[str], module: dict[str, Any], attributes: list[str], outer: list[ModuleType]
    ) -> list[Any]:
        """Where one is a module of the user's, as in `config.RATE`, its `attributes` count too."""
        found = [(name, module[name]) for name in names if name in module]
        for _, value in list(found):
            file = file_of(value) if isinstance(value, ModuleType) else None
            if file and value not in outer and self._is_users(value.__name__, file):
                found += self._values_named(attributes, vars(value), attributes, [*outer, value])
        return found

    def _note_file(self, module: dict[str, Any]) -> None:
        """Of a script, only what `train` reaches counts, since the rest holds the call, with its seeds."""
        name, file = module.get("__name__"), module.get("__file__")
        if file and name not in SCRIPTS and self._is_users(name, file):
            self.files.append(Path(file))

    def _is_users(self, module: str | None, file: str | None) -> bool:
        """The package of `train` itself is the user's, even if it is installed."""
        package = _package_of(module)
        if package in OURS:
            return False
        return package == self._package or file is None or not is_library_file(file)


def _package_of(module: str | None) -> str:
    return (module or "").partition(".")[0]


def _parts_of(value: Any) -> Any:
    """For what `pickle` refuses, writes by name alone or writes differently each time. For the rest, None."""
    if isinstance(value, partial):
        return value.func, value.args, sorted(value.keywords.items())
    if isinstance(value, CodeType):
        arguments = value.co_argcount, value.co_kwonlyargcount, value.co_varnames
        return value.co_code, value.co_exceptiontable, value.co_consts, value.co_names, arguments
    if isinstance(value, set | frozenset):
        return sorted(value, key=repr)
    if isinstance(value, MappingProxyType):
        return dict(value)
    if isinstance(value, property):
        return value.fget, value.fset
    if isinstance(value, cached_property):
        return [value.func]
    if isinstance(value, staticmethod | classmethod):
        return [value.__func__]
    if isinstance(value, PLUMBING) or any(value is each for each in GLOBAL_GENERATORS):
        return type(value).__name__
    if callable(value) and "__wrapped__" in getattr(value, "__dict__", ()):  # As `cache` and `numba.njit` return.
        file = file_of(sys.modules.get(type(value).__module__))
        if file and is_library_file(file):
            return type(value), value.__wrapped__
    if (torch := sys.modules.get("torch")) and isinstance(value, torch.Tensor):  # Its pickle holds an address.
        return [value.detach().cpu().numpy()]
    return None
