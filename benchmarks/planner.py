"""The planner's figures in docs/scoring.md: 10 × 10, every shape, and its gap to the exact optimum."""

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
from snake_env.core.stream import stream_of

SEED = 2026
SOLVED = [(2, 2), (3, 3), (4, 4), (4, 5), (5, 5), (5, 6), (6, 6), (4, 4, True), (5, 5, True)]


def play(count: int, width: int, height: int, wrap: bool = False, name: str = "planner") -> Results:
    spec = spec_for("snake", {"width": width, "height": height, "wrap": wrap})
    return play_baseline(spec, name, [stream_of(seed) for seed in game_seeds(SEED, count)])


def summary(results: Results) -> str:
    margin = 1.96 * results.moves.std() / np.sqrt(len(results.moves))
    return f"{results.moves.mean():.1f} ± {margin:.1f} moves, won {results.won.sum():,} of {len(results.moves):,}"


with tempfile.TemporaryDirectory() as os.environ["SNAKE_ENV_CACHE"]:
    for board in SOLVED:
        start = time.perf_counter()
        optimum, took = solve_snake(*board).expected_moves, time.perf_counter() - start
        results = play(2000, *board)
        print(
            board,
            f"optimum {optimum:.6f} ({took:.1f} s);",
            summary(results),
            f"{results.moves.mean() / optimum - 1:+.1%}",
        )

    shapes = list(itertools.product(range(2, 13), range(2, 13), (False, True)))
    for name, count in ("planner", 100), ("cycle", 20):
        wins = sum(play(count, *shape, name).won.sum() for shape in shapes)
        print(f"{name} on {len(shapes)} shapes: won {wins:,} of {count * len(shapes):,}", flush=True)

    start = time.process_time()
    print("10 × 10:", summary(play(10_000, 10, 10)), f"at {(time.process_time() - start) / 10:.0f} ms of CPU a game")
