"""What a `train` function is called, and whether a folder was made with the same settings."""

import hashlib
import io
import pickle
import re
from functools import partial
from types import CodeType, FunctionType, ModuleType
from typing import Any

ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")
LAMBDA = "<lambda>"
UNKNOWN = "unknown"
"""Is stored for settings that have no digest, and so equals none."""


def name_of(train: Any) -> str:
    """That of a `partial` includes its settings."""
    if isinstance(train, partial):
        keywords = [f"{key}={_spelt_out(value)}" for key, value in sorted(train.keywords.items())]
        return " ".join([name_of(train.func), *map(_spelt_out, train.args), *keywords])
    return getattr(train, "__name__", type(train).__name__)


def without_addresses(name: str) -> str:
    """The next process would not match them."""
    return ADDRESS.sub("", name)


def name_shows_settings(train: Any) -> bool:
    """Whether other settings of this `partial` would surely give it another name."""
    if not isinstance(train, partial):
        return True
    return all(map(_is_shown_whole, [*train.args, *train.keywords.values()]))


def digest_of(train: Any) -> str | None:
    """A hash of the values that `train` carries, such as a `partial`'s and a closure's. None if they have none."""
    stream = io.BytesIO()
    try:
        _ValuePickler(stream, train).dump(train)
    except (pickle.PicklingError, RecursionError, TypeError, ValueError, AttributeError):
        return None
    return hashlib.sha256(stream.getvalue()).hexdigest()


def _spelt_out(setting: Any) -> str:
    if isinstance(setting, partial):
        return f"({name_of(setting)})"
    return getattr(setting, "__name__", None) or without_addresses(repr(setting))


def _is_shown_whole(setting: Any) -> bool:
    if isinstance(setting, partial):
        return _is_shown_whole(setting.func) and name_shows_settings(setting)
    if isinstance(setting, FunctionType):
        return setting.__name__ != LAMBDA and "<locals>" not in setting.__qualname__
    return not ADDRESS.search(repr(setting)) and "..." not in repr(setting)


class _ValuePickler(pickle.Pickler):
    """Writes the same bytes for the same values in any process. They are never read back.

    The code of a named function is left out, so that a run can be resumed once a crash is mended.
    """

    def __init__(self, stream: io.BytesIO, train: Any) -> None:
        super().__init__(stream, protocol=4)
        self.fast = True  # Two equal values are then written alike, whether or not they are one object.
        while isinstance(train, partial):
            train = train.func
        self._train = train
        self._functions: list[FunctionType] = []

    def persistent_id(self, value: Any) -> Any:
        if isinstance(value, FunctionType):
            return self._function(value)
        if isinstance(value, partial):
            return value.func, value.args, sorted(value.keywords.items())
        if isinstance(value, CodeType):
            return value.co_code, value.co_consts, value.co_names
        if isinstance(value, set | frozenset):
            return sorted(map(repr, value))
        if isinstance(value, type | ModuleType):
            return value.__name__
        return None

    def _function(self, function: FunctionType) -> Any:
        if function in self._functions:  # It may call itself.
            return self._functions.index(function)
        self._functions.append(function)
        held = [cell.cell_contents for cell in function.__closure__ or ()]
        parts: list[Any] = [function.__name__, held, function.__defaults__, function.__kwdefaults__]
        if function.__name__ == LAMBDA:
            parts.append(function.__code__)
        if function.__name__ == LAMBDA or function is not self._train:
            named = [function.__globals__.get(name) for name in function.__code__.co_names]
            parts.append([value for value in named if not isinstance(value, FunctionType) or value.__closure__])
        return parts
