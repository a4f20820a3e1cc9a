"""The entry points that environment specs of versions 0.2.0 and 0.3.0 name.

A spec holds its board as the user wrote it. Those versions began on square 1 if it gave no start, whatever its ladders.
"""

from collections.abc import Callable
from typing import Any

from snake_env.ladders import env_v1
from snake_env.ladders.board import as_board


def _starting_on_square_1(env_class: Any) -> Callable[..., Any]:
    def make(board: Any = None, **kwargs: Any) -> Any:
        return env_class(board=as_board(board, default_start=1), **kwargs)

    make.metadata = env_class.metadata  # type: ignore[attr-defined]  # Gymnasium looks here for the render modes.
    return make


LaddersEnvV1 = _starting_on_square_1(env_v1.LaddersEnvV1)
LaddersVectorEnvV1 = _starting_on_square_1(env_v1.LaddersVectorEnvV1)
DiceLaddersEnvV1 = _starting_on_square_1(env_v1.DiceLaddersEnvV1)
DiceLaddersVectorEnvV1 = _starting_on_square_1(env_v1.DiceLaddersVectorEnvV1)
RandomLaddersEnvV1 = env_v1.RandomLaddersEnvV1
RandomLaddersVectorEnvV1 = env_v1.RandomLaddersVectorEnvV1
