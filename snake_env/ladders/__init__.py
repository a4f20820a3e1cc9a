"""The three Snakes and Ladders games: their boards, rules, environments and exact solvers.

`__all__` is what `snake_agents` may use. It is no promise to other programs.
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
    squares_in_reach,
)
from snake_env.ladders.solver.model import D6, EFRON
from snake_env.ladders.solver.route import route_with
from snake_env.ladders.text import layout, place

__all__ = [
    "D6",
    "EFRON",
    "FINISHES",
    "MAX_ROLL",
    "NEGLIGIBLE",
    "Board",
    "DiceBatch",
    "LaddersBatch",
    "RandomLaddersBatch",
    "as_board",
    "expected_rolls",
    "fewest_roll_costs",
    "game_length",
    "landing",
    "layout",
    "occupancy",
    "optimal_costs",
    "place",
    "route_with",
    "squares_in_reach",
]
