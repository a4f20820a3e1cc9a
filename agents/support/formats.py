"""What the stored formats have in common. Each is declared once, as types that pydantic checks."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields
from typing import Any

from pydantic import ConfigDict, ValidationError

from snake_env.core import brief

STRICT = ConfigDict(strict=True, allow_inf_nan=False, extra="allow")
"""Nothing is converted, and keys that a later release has added are no fault."""
_KINDS = {
    "int_type": "a whole number",
    "float_type": "a number",
    "string_type": "text",
    "bool_type": "true or false",
    "dict_type": "an object",
    "list_type": "a list",
}
LOG_SUFFIXES = (".jsonl", ".jsonl.gz")
_WITHDRAWN = ("Snake", "SnakesAndLadders", "SnakesAndLaddersRandom", "SnakesAndLaddersDice")
"""Their -v0 ids were the same games as the -v1 ids, given the arguments that a run or a card stores."""


def is_log_file(name: object) -> bool:
    return str(name).lower().endswith(LOG_SUFFIXES)


def present_id(stored_id: str) -> str:
    return next((f"snake_env/{name}-v1" for name in _WITHDRAWN if stored_id == f"snake_env/{name}-v0"), stored_id)


def known_fields(kind: Any, found: dict[str, Any]) -> dict[str, Any]:
    """What a stored object has for the fields of this dataclass."""
    return {each.name: found[each.name] for each in fields(kind) if each.name in found}


@contextmanager
def explained(whole: str) -> Iterator[None]:
    """Turn pydantic's list of faults into one sentence about the first. `whole` names what is being read."""
    try:
        yield
    except ValidationError as error:
        raise ValueError(_sentence(whole, error.errors()[0])) from None


def _sentence(whole: str, fault: Any) -> str:
    keys = [f'"{key}"' for key in fault["loc"] if isinstance(key, str) and key not in ("int", "float")]
    if fault["type"] == "missing":
        return f"{' in '.join(reversed(keys[:-1])) or whole} needs {keys[-1]}"
    if fault["type"] == "value_error":
        return str(fault["ctx"]["error"])
    wanted = _KINDS.get(fault["type"], fault["msg"].removeprefix("Input should be "))
    return f"{' in '.join(reversed(keys)) or whole} must be {wanted}, not {brief(fault['input'])}"
