"""Snake and Snakes and Ladders as Gymnasium environments. Importing this registers their ids."""

import gymnasium

from snake_env import former_names
from snake_env.ladders.board import Board
from snake_env.ladders.env import (
    DiceLaddersEnv,
    DiceLaddersVectorEnv,
    LaddersEnv,
    LaddersVectorEnv,
    RandomLaddersEnv,
    RandomLaddersVectorEnv,
)
from snake_env.ladders.solver.chance import expected_rolls, game_length
from snake_env.ladders.solver.route import fewest_rolls, shortest_route, snakes_and_ladders
from snake_env.snake.batch import Position
from snake_env.snake.env import SnakeEnv, SnakeVectorEnv
from snake_env.snake.game import SnakeGame
from snake_env.snake.solver.solution import solve_snake

__version__ = "0.1.0"
__all__ = [
    "Board",
    "DiceLaddersEnv",
    "DiceLaddersVectorEnv",
    "LaddersEnv",
    "LaddersVectorEnv",
    "Position",
    "RandomLaddersEnv",
    "RandomLaddersVectorEnv",
    "SnakeEnv",
    "SnakeGame",
    "SnakeVectorEnv",
    "expected_rolls",
    "fewest_rolls",
    "game_length",
    "shortest_route",
    "snakes_and_ladders",
    "solve_snake",
]

for _name, _path in {
    "Snake": "snake.env:Snake",
    "SnakesAndLadders": "ladders.env:Ladders",
    "SnakesAndLaddersRandom": "ladders.env:RandomLadders",
    "SnakesAndLaddersDice": "ladders.env:DiceLadders",
}.items():
    gymnasium.register(
        f"snake_env/{_name}-v0",
        entry_point=f"snake_env.{_path}Env",
        vector_entry_point=f"snake_env.{_path}VectorEnv",
    )

former_names.install()
