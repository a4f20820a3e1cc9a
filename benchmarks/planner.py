"""The planner's tables in docs/planner.md, on seeds that it was neither fitted nor tuned on.

With the argument `plain`, `walls` or `fatal`, it prints only that table.
"""

import itertools
import os
import sys
import tempfile
import time

import numpy as np

from snake_agents import game_seeds
from snake_agents.games.catalogue import spec_for
from snake_agents.games.results import Results
from snake_agents.games.spec import GameSpec
from snake_agents.playing.baselines import play_baseline
from snake_env import solve_snake
from snake_env.core import stream_of

SEED = 2026
SOLVED = [(3, 3), (4, 4), (4, 5), (5, 5), (5, 6), (6, 6), (4, 4, True), (5, 5, True)]
GAMES_ON_SOLVED = 2000
# The side, the games to play, and the mean moves of the cell tree, `cell-variant` of twanvl/snake.
LARGER = [(10, 500, 1032), (12, 100, 1898), (16, 60, 5124), (20, 40, 11_287), (24, 20, 21_516), (30, 16, 46_631)]
SOLVED_FATAL = [(4, 4), (4, 5)]
SOLVED_WALLS = {
    "4 × 4, a corner block walled": ["....", "....", "..##", "..##"],
    "6 × 6, three blocks walled": ["....##", "....##", "......", "......", "##..##", "##..##"],
}
# The side, the share of wall, and the games to play.
MAZES = [(8, 0.25, 500), (12, 0.1, 100), (12, 0.25, 300), (12, 0.4, 100), (20, 0.25, 20)]


def plain(width: int, height: int, wrap: bool = False) -> GameSpec:
    return spec_for("snake", {"width": width, "height": height, "wrap": wrap})


def play(spec: GameSpec, count: int, player: str = "planner") -> tuple[Results, float]:
    """The results, and the milliseconds of CPU that a game took."""
    start = time.process_time()
    results = play_baseline(spec, player, [stream_of(seed) for seed in game_seeds(SEED, count)])
    return results, 1000 * (time.process_time() - start) / count


def row(name: str, spec: GameSpec, count: int, other: str, other_moves: float) -> None:
    results, milliseconds = play(spec, count)
    mean, margin = results.moves.mean(), 1.96 * results.moves.std(ddof=1) / np.sqrt(count)
    digits = 1 if mean < 2000 else 0
    cells = [name, f"{results.won.sum():,} of {count:,}", f"{mean:,.{digits}f} ± {margin:.{digits}f}"]
    cells += [f"{milliseconds:,.0f}", other, f"{mean / other_moves - 1:+.1%}"]
    print("|", " | ".join(cells), "|", flush=True)


def plain_boards() -> None:
    for board in SOLVED:
        name, optimum = f"{board[0]} × {board[1]}{' wrapped' * (len(board) > 2)}", solve_snake(*board).expected_moves
        row(name, plain(*board), GAMES_ON_SOLVED, f"optimum, {optimum:.6f}", optimum)
    for side, count, cell_tree in LARGER:
        row(f"{side} × {side}", plain(side, side), count, f"cell tree, {cell_tree:,}", cell_tree)
    shapes, each = list(itertools.product(range(2, 13), range(2, 13), (False, True))), 4
    wins = sum(play(plain(*shape), each)[0].won.sum() for shape in shapes)
    print(f"On {len(shapes)} shapes it won {wins:,} of {each * len(shapes):,} games.")


def walls_and_mazes() -> None:
    for name, walls in SOLVED_WALLS.items():
        spec = spec_for("snake", {"walls": walls})
        optimum = solve_snake(len(walls[0]), len(walls), walls=walls).expected_moves
        row(name, spec, GAMES_ON_SOLVED, f"optimum, {optimum:.6f}", optimum)
    for side, share, count in MAZES:
        spec = spec_for("snake-maze", {"width": side, "height": side, "wall_share": share})
        cycle = play(spec, count, "cycle")[0].moves.mean()
        row(f"{side} × {side} mazes, {share:.0%} wall", spec, count, f"`cycle`, {cycle:,.0f}", cycle)


def fatal_tails() -> None:
    for width, height in SOLVED_FATAL:
        spec = spec_for("snake", {"width": width, "height": height, "tail": "fatal"})
        optimum = solve_snake(width, height, tail="fatal").expected_moves
        row(f"{width} × {height}", spec, 1000, f"optimum, {optimum:.6f}", optimum)
    side, count, cell_tree = LARGER[0]
    spec = spec_for("snake", {"width": side, "height": side, "tail": "fatal"})
    row(f"{side} × {side}", spec, count, f"cell tree, {cell_tree:,}", cell_tree)


TABLES = {"plain": plain_boards, "walls": walls_and_mazes, "fatal": fatal_tails}

with tempfile.TemporaryDirectory() as empty_cache:
    os.environ["SNAKE_ENV_CACHE"] = empty_cache
    play(plain(2, 2), 1)  # Compiles.
    for table in sys.argv[1:] or TABLES:
        print("| Board | Won | Moves | ms of CPU a game | Beside | Difference |\n|---|---|---|---|---|---|")
        TABLES[table]()
