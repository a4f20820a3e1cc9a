"""Snake and Snakes and Ladders as Gymnasium environments. Importing this registers their ids."""

import gymnasium

from snake_env import former_names
from snake_env.core.ending import Ending
from snake_env.core.specs import RegisteredSpec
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
from snake_env.puzzles import PUZZLES, env_id_of
from snake_env.snake.bare_batch import Position
from snake_env.snake.env import SnakeEnv, SnakeVectorEnv
from snake_env.snake.game import SnakeGame
from snake_env.snake.maze_env import SnakeMazeEnv, SnakeMazeVectorEnv
from snake_env.snake.solver.solution import solve_snake

__version__ = "0.3.0"
__all__ = [
    "Board",
    "DiceLaddersEnv",
    "DiceLaddersVectorEnv",
    "Ending",
    "LaddersEnv",
    "LaddersVectorEnv",
    "Position",
    "RandomLaddersEnv",
    "RandomLaddersVectorEnv",
    "SnakeEnv",
    "SnakeGame",
    "SnakeMazeEnv",
    "SnakeMazeVectorEnv",
    "SnakeVectorEnv",
    "expected_rolls",
    "fewest_rolls",
    "game_length",
    "shortest_route",
    "snakes_and_ladders",
    "solve_snake",
]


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
_register("SnakeMaze-v0", "snake_env:SnakeMaze{}Env", solved_at=107.0)
_register("SnakesAndLadders-v1", "snake_env:Ladders{}Env", solved_at=-7.35)
_register("SnakesAndLaddersRandom-v1", "snake_env:RandomLadders{}Env", solved_at=-4.6)
_register("SnakesAndLaddersDice-v1", "snake_env:DiceLadders{}Env", solved_at=-10.8)

for _puzzle in PUZZLES:
    for _discrete in False, True:
        _name = env_id_of(_puzzle, _discrete).removeprefix("snake_env/")
        _register(_name, "snake_env.puzzles.env:Puzzle{}Env", puzzle=_puzzle, discrete=_discrete)

former_names.install()
