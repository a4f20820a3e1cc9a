"""Puzzles: games of a few states, each of which pays a learner with one kind of bug to choose wrongly.

These names are what `snake_agents` may use. They are no promise to other programs.
"""

from snake_env.puzzles.env import PuzzleEnv, PuzzleVectorEnv, env_id_of
from snake_env.puzzles.log import LOG_VARIABLE, read_log
from snake_env.puzzles.rules import CHOICE, CUT_OFF, ORDERS, PUZZLES, RIGHT, Puzzle
