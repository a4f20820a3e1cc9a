"""Snake and Snakes and Ladders as Gymnasium environments. Importing this package registers their ids."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

import gymnasium

from snake_env import former_names
from snake_env.puzzles import IDS
from snake_env.specs import RegisteredSpec

if TYPE_CHECKING:
    from snake_env.core.ending import Ending
    from snake_env.ladders.board import Board
    from snake_env.ladders.environments import (
        DiceLaddersEnv,
        DiceLaddersVectorEnv,
        LaddersEnv,
        LaddersVectorEnv,
        RandomLaddersEnv,
        RandomLaddersVectorEnv,
    )
    from snake_env.ladders.solver.chance import expected_rolls, game_length
    from snake_env.ladders.solver.route import fewest_rolls, shortest_route, snakes_and_ladders
    from snake_env.snake.bare_batch import Position
    from snake_env.snake.env import SnakeEnv, SnakeVectorEnv
    from snake_env.snake.game import SnakeGame
    from snake_env.snake.maze_env import SnakeMazeEnv, SnakeMazeVectorEnv
    from snake_env.snake.solver.solution import solve_snake

__version__ = "0.5.0"
# Names are imported on first use, so that a program which needs only the ids, or a puzzle, does not wait for Numba.
_HOMES = {
    "Board": "ladders.board",
    "DiceLaddersEnv": "ladders.environments",
    "DiceLaddersVectorEnv": "ladders.environments",
    "Ending": "core.ending",
    "LaddersEnv": "ladders.environments",
    "LaddersVectorEnv": "ladders.environments",
    "Position": "snake.bare_batch",
    "RandomLaddersEnv": "ladders.environments",
    "RandomLaddersVectorEnv": "ladders.environments",
    "SnakeEnv": "snake.env",
    "SnakeGame": "snake.game",
    "SnakeMazeEnv": "snake.maze_env",
    "SnakeMazeVectorEnv": "snake.maze_env",
    "SnakeVectorEnv": "snake.env",
    "expected_rolls": "ladders.solver.chance",
    "fewest_rolls": "ladders.solver.route",
    "game_length": "ladders.solver.chance",
    "shortest_route": "ladders.solver.route",
    "snakes_and_ladders": "ladders.solver.route",
    "solve_snake": "snake.solver.solution",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


def _register(name: str, path: str, solved_at: float | None = None, **defaults: object) -> None:
    """`path` has a gap, where the name of the batch's class has "Vector"."""
    single, vector = path.format(""), path.format("Vector")
    env_id = f"snake_env/{name}"
    gymnasium.registry[env_id] = RegisteredSpec(
        env_id, entry_point=single, vector_entry_point=vector, reward_threshold=solved_at, kwargs=defaults
    )


# Snake is solved at a mean return of 1 less than a win pays, and ladders at about 5% more rolls than the oracle's.
_FROM_THE_HEAD = {"observation": "window", "actions": "relative"}
_register("Snake-v1", "snake_env:Snake{}Env", solved_at=99.0, **_FROM_THE_HEAD)
_register("Snake-6x6-v1", "snake_env:Snake{}Env", solved_at=35.0, width=6, height=6, **_FROM_THE_HEAD)
_register("Snake-4x4-v1", "snake_env:Snake{}Env", solved_at=15.0, width=4, height=4, **_FROM_THE_HEAD)
_TUTORIAL = {"width": 32, "height": 24, "start": "centre", "start_length": 3, "tail": "fatal"}
_TUTORIAL |= {"observation": "features", "actions": "relative"}
_register("SnakeTutorial-v1", "snake_env:Snake{}Env", solved_at=765.0, **_TUTORIAL)
_register("SnakeMaze-v0", "snake_env:SnakeMaze{}Env", solved_at=107.0)
_register("SnakesAndLadders-v1", "snake_env:Ladders{}Env", solved_at=-7.35)
_register("SnakesAndLaddersRandom-v1", "snake_env:RandomLadders{}Env", solved_at=-4.6)
_register("SnakesAndLaddersDice-v1", "snake_env:DiceLadders{}Env", solved_at=-10.8)

for _id, _arguments in IDS.items():
    _register(_id.removeprefix("snake_env/"), "snake_env.puzzles.env:Puzzle{}Env", **_arguments)

former_names.install()
