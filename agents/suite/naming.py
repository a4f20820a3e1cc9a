"""What a `train` function is called."""

import re
from functools import partial
from typing import Any

ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")


def name_of(train: Any) -> str:
    """That of a `partial` includes its settings."""
    if isinstance(train, partial):
        keywords = [f"{key}={_spelt_out(value)}" for key, value in sorted(train.keywords.items())]
        return " ".join([name_of(train.func), *map(_spelt_out, train.args), *keywords])
    return getattr(train, "__name__", type(train).__name__)


def without_addresses(name: str) -> str:
    """The next process would not match them."""
    return ADDRESS.sub("", name)


def _spelt_out(setting: Any) -> str:
    if isinstance(setting, partial):
        return f"({name_of(setting)})"
    return getattr(setting, "__name__", None) or without_addresses(repr(setting))
