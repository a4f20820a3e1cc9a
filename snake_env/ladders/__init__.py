"""The three Snakes and Ladders games: their boards, rules, environments and exact solvers.

These names are what `snake_agents` may use. They are no promise to other programs.
"""

from snake_env.ladders.batch import DiceBatch, LaddersBatch, RandomLaddersBatch
from snake_env.ladders.board import Board, as_board
from snake_env.ladders.rules import FINISHES, MAX_ROLL, landing
from snake_env.ladders.solver.chance import (
    NEGLIGIBLE,
    expected_rolls,
    fewest_roll_costs,
    game_length,
    occupancy,
    optimal_costs,
    policy_from,
    squares_in_reach,
    squares_with_a_move,
)
from snake_env.ladders.solver.model import CHOSEN_ROLLS, D6, EFRON, Model
from snake_env.ladders.solver.route import route_with
from snake_env.ladders.text import layout, place
