"""Snake: its rules, observations, environments and exact solver.

These names are what `snake_agents` may use. They are no promise to other programs.
"""

from snake_env.snake.bare_batch import Snakes
from snake_env.snake.batch import SnakeBatch
from snake_env.snake.cycle import NO_SPARE, Cycle, cycle_along, cycle_among, cycle_of
from snake_env.snake.cycle_search import why_no_cycle
from snake_env.snake.maps import map_of
from snake_env.snake.maze_batch import MazeBatch
from snake_env.snake.observations import (
    DANGER,
    FEATURE_VIEWS,
    FEATURES,
    FOOD_LIES,
    HEADED,
    TURNS,
    show_features,
    show_flood,
)
from snake_env.snake.rules import (
    ACTION_MODES,
    BLOCK,
    DOWN,
    EMPTY,
    LEFT,
    RIGHT,
    UP,
    World,
    direction_of,
    is_free,
    make_move,
    neighbour_table,
    opposite,
    street_exits,
    tail_blocks,
)
from snake_env.snake.solver.floor import Floor
from snake_env.snake.solver.forward import ForwardSolution
from snake_env.snake.solver.solution import SnakeSolution, is_solved, solve_floor, solve_on_streets, solve_snake
from snake_env.snake.walls import TAILS, is_drawn, is_whole_blocks, site_of
