"""Checks on arguments. Kernels have no bounds checks, so everything passes through here first."""

import importlib
import math
import operator
import reprlib
from collections.abc import Collection, Iterable, Mapping
from types import ModuleType
from typing import Any

import numpy as np

brief = reprlib.repr


def whole(name: str, value: Any, low: int, high: float = math.inf) -> int:
    """`value` as an int, if it is of any integer type and lies from `low` to `high`."""
    try:
        if isinstance(value, bool | np.bool_):
            raise TypeError
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be a whole number, not {brief(value)}") from None
    if not low <= number <= high:
        bounds = f"at least {low}" if high == math.inf else f"from {low} to {high:,}"
        raise ValueError(f"{name} must be {bounds}, not {brief(number)}")
    return number


def real(name: str, value: Any, low: float = -math.inf, high: float = math.inf) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float | np.integer | np.floating):
        raise TypeError(f"{name} must be a number, not {brief(value)}")
    if not abs(value if isinstance(value, int) else float(value)) < 1e300:
        raise ValueError(f"{name} must be finite, not {brief(value)}")
    if not low <= float(value) <= high:
        raise ValueError(f"{name} must be from {low:g} to {high:g}, not {value}")
    return float(value)


def flag(name: str, value: Any) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise TypeError(f"{name} must be True or False, not {brief(value)}")
    return bool(value)


def one_of(name: str, value: Any, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(choices)}, not {brief(value)}")
    return value


def items(name: str, value: Any, count: int | None = None) -> list[Any]:
    """`value` as a list, if it is a sequence (of `count` things)."""
    if isinstance(value, str | bytes | Mapping) or not isinstance(value, Iterable):
        raise TypeError(f"{name} must be a list, not {brief(value)}")
    listed = list(value)
    if count is not None and len(listed) != count:
        raise ValueError(f"{name} must have {count} entries, not {len(listed)}: {brief(value)}")
    return listed


def needs(module: str, extra: str) -> ModuleType:
    """Import `module`, naming the extra that brings whatever is missing."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"{error.name} is missing: install gymnasium-snakes with the [{extra}] extra, "
            f'as in pip install ".[{extra}]" from a clone',
            name=error.name,
        ) from None
