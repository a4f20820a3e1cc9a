"""The planner's table in docs/planner.md, on seeds that it was neither fitted nor tuned on."""

import itertools
import os
import tempfile
import time

import numpy as np

from snake_agents import game_seeds
from snake_agents.catalogue import spec_for
from snake_agents.oracles.baselines import play_baseline
from snake_agents.oracles.replay import Results
from snake_env import solve_snake
from snake_env.core import stream_of

SEED = 2026
SOLVED = [(3, 3), (4, 4), (4, 5), (5, 5), (5, 6), (6, 6), (4, 4, True), (5, 5, True)]
GAMES_ON_SOLVED = 2000
# The side, the games to play, and the mean moves of the cell tree, `cell-variant` of twanvl/snake.
LARGER = [(10, 500, 1032), (12, 100, 1898), (16, 60, 5124), (20, 40, 11_287), (24, 20, 21_516), (30, 16, 46_631)]


def play(count: int, width: int, height: int, wrap: bool = False) -> tuple[Results, float]:
    """The results, and the milliseconds of CPU that a game took."""
    spec, start = spec_for("snake", {"width": width, "height": height, "wrap": wrap}), time.process_time()
    results = play_baseline(spec, "planner", [stream_of(seed) for seed in game_seeds(SEED, count)])
    return results, 1000 * (time.process_time() - start) / count


def row(board: tuple, count: int, other: str, other_moves: float) -> None:
    results, milliseconds = play(count, *board)
    name = f"{board[0]} × {board[1]}{' wrapped' * (len(board) > 2)}"
    mean, margin = results.moves.mean(), 1.96 * results.moves.std(ddof=1) / np.sqrt(count)
    digits = 1 if mean < 2000 else 0
    cells = [name, f"{results.won.sum():,} of {count:,}", f"{mean:,.{digits}f} ± {margin:.{digits}f}"]
    cells += [f"{milliseconds:,.0f}", other, f"{mean / other_moves - 1:+.1%}"]
    print("|", " | ".join(cells), "|", flush=True)


with tempfile.TemporaryDirectory() as os.environ["SNAKE_ENV_CACHE"]:
    play(1, 2, 2)  # Compiles.
    print("| Board | Won | Moves | ms of CPU a game | Beside | Difference |\n|---|---|---|---|---|---|")
    for board in SOLVED:
        optimum = solve_snake(*board).expected_moves
        row(board, GAMES_ON_SOLVED, f"optimum, {optimum:.6f}", optimum)
    for side, count, cell_tree in LARGER:
        row((side, side), count, f"cell tree, {cell_tree:,}", cell_tree)
    shapes, each = list(itertools.product(range(2, 13), range(2, 13), (False, True))), 4
    wins = sum(play(each, *shape)[0].won.sum() for shape in shapes)
    print(f"On {len(shapes)} shapes it won {wins:,} of {each * len(shapes):,} games.")
