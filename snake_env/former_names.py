"""The names that users have stored, inside pickled boards and environment specs, and that have since moved.

A spec holds a ladders board as the user wrote it. The specs that name these modules are from versions up to 0.3.0,
which began on square 1 if the board gave no start, whatever its ladders.
"""

import sys
from collections.abc import Callable
from importlib import import_module
from types import ModuleType
from typing import Any

MOVED = ("_ladders", "_ladders.board", "_ladders.env", "ladders.env", "ladders.v1", "_snake", "_snake.env", "snake.v1")


def install() -> None:
    """Importing any of them imports `snake_env` first, and then finds the name here."""
    for name in MOVED:
        module = sys.modules[f"snake_env.{name}"] = ModuleType(f"snake_env.{name}")
        module.__getattr__ = _present  # type: ignore[method-assign]


def _present(name: str) -> Any:
    if name == "Jumps":
        return import_module("snake_env.ladders.board").Jumps
    package, public_name = import_module("snake_env"), name.removesuffix("V1")
    if public_name not in package.__all__:
        raise AttributeError(name)
    found = getattr(package, public_name)
    return _starting_on_square_1(found) if public_name.startswith(("Ladders", "DiceLadders")) else found


def _starting_on_square_1(env_class: Any) -> Callable[..., Any]:
    from snake_env.ladders.board import as_board

    def make(board: Any = None, **kwargs: Any) -> Any:
        return env_class(board=as_board(board, default_start=1), **kwargs)

    make.metadata = env_class.metadata  # type: ignore[attr-defined]  # Gymnasium looks here for the render modes.
    return make
