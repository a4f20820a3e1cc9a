"""Snake: its rules, observations, environments and exact solver.

`__all__` is what `snake_agents` may use. It is no promise to other programs.
"""

from snake_env.snake.batch import SnakeBatch, Snakes
from snake_env.snake.cycle import NO_SPARE, Cycle, cycle_between, cycle_of
from snake_env.snake.maze_batch import MazeBatch
from snake_env.snake.rules import (
    BLOCK,
    DOWN,
    EMPTY,
    LEFT,
    RIGHT,
    UP,
    World,
    is_free,
    make_move,
    neighbour_table,
    opposite,
    street_exits,
)
from snake_env.snake.solver.bodies import BIT_COUNT
from snake_env.snake.solver.forward import ForwardSolution
from snake_env.snake.solver.solution import SnakeSolution, is_solved, solve_on_streets, solve_snake
from snake_env.snake.walls import is_whole_blocks, wall_mask
from snake_env.snake.window import WINDOW_FILL

__all__ = [
    "BIT_COUNT",
    "BLOCK",
    "DOWN",
    "EMPTY",
    "LEFT",
    "NO_SPARE",
    "RIGHT",
    "UP",
    "WINDOW_FILL",
    "Cycle",
    "ForwardSolution",
    "MazeBatch",
    "SnakeBatch",
    "SnakeSolution",
    "Snakes",
    "World",
    "cycle_between",
    "cycle_of",
    "is_free",
    "is_solved",
    "is_whole_blocks",
    "make_move",
    "neighbour_table",
    "opposite",
    "solve_on_streets",
    "solve_snake",
    "street_exits",
    "wall_mask",
]
