"""The names that users have stored, inside pickled boards and environment specs, and that have since moved.

A spec holds a ladders board as the user wrote it. The specs that name these modules are from versions up to 0.3.0,
which began on square 1 if the board gave no start, whatever its ladders.
"""

import sys
from collections.abc import Callable
from typing import Any

from snake_env import ladders, snake
from snake_env.ladders import environments
from snake_env.ladders.board import as_board
from snake_env.snake import env


def _starting_on_square_1(env_class: Any) -> Callable[..., Any]:
    def make(board: Any = None, **kwargs: Any) -> Any:
        return env_class(board=as_board(board, default_start=1), **kwargs)

    make.metadata = env_class.metadata  # type: ignore[attr-defined]  # Gymnasium looks here for the render modes.
    return make


SnakeEnvV1, SnakeVectorEnvV1 = env.SnakeEnv, env.SnakeVectorEnv
LaddersEnv = LaddersEnvV1 = _starting_on_square_1(environments.LaddersEnv)
LaddersVectorEnv = LaddersVectorEnvV1 = _starting_on_square_1(environments.LaddersVectorEnv)
DiceLaddersEnv = DiceLaddersEnvV1 = _starting_on_square_1(environments.DiceLaddersEnv)
DiceLaddersVectorEnv = DiceLaddersVectorEnvV1 = _starting_on_square_1(environments.DiceLaddersVectorEnv)
RandomLaddersEnv = RandomLaddersEnvV1 = environments.RandomLaddersEnv
RandomLaddersVectorEnv = RandomLaddersVectorEnvV1 = environments.RandomLaddersVectorEnv

_THIS_MODULE = sys.modules[__name__]
MOVED = {
    "snake_env._ladders": ladders,
    "snake_env._ladders.board": ladders.board,
    "snake_env._ladders.env": _THIS_MODULE,
    "snake_env.ladders.env": _THIS_MODULE,
    "snake_env.ladders.v1": _THIS_MODULE,
    "snake_env._snake": snake,
    "snake_env._snake.env": env,
    "snake_env.snake.v1": _THIS_MODULE,
}


def install() -> None:
    """Importing any of them imports `snake_env` first, and then finds the name here."""
    sys.modules.update(MOVED)
