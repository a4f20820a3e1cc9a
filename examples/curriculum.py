"""Q-learning on a 4 × 3 board, with and without a curriculum from long snakes. Usage: curriculum.py [STEPS] [SEEDS]"""

import sys
from collections import defaultdict
from collections.abc import Callable

import gymnasium as gym
import numpy as np

import snake_agents
import snake_env  # noqa: F401

steps = int(sys.argv[1]) if len(sys.argv) > 1 else 300_000
seeds = int(sys.argv[2]) if len(sys.argv) > 2 else 5
ENV_ID, BOARD = "snake_env/Snake-v1", {"width": 4, "height": 3, "observation": "grid"}
LONGEST, ACTIONS = 11, 3
DISCOUNT, RATE, EXPLORATION = 0.95, 0.3, 0.05


def usual_start(progress: float) -> None:
    return None


def long_snakes_first(progress: float) -> dict | None:
    """The first snakes are a meal from winning. They shrink until half way, and then games start as usual."""
    length = round(LONGEST * (1 - 2 * progress))
    return {"length": length} if length > 1 else None


def train(options_at: Callable, seed: int) -> Callable:
    env, rng = gym.make(ENV_ID, **BOARD), np.random.default_rng(seed)
    q = defaultdict(lambda: np.zeros(ACTIONS))
    grid, _ = env.reset(seed=seed, options=options_at(0))
    for step in range(steps):
        values = q[grid.tobytes()]
        action = rng.integers(ACTIONS) if rng.random() < EXPLORATION else values.argmax()
        grid, reward, terminated, truncated, _ = env.step(action)
        target = reward + (0 if terminated else DISCOUNT * q[grid.tobytes()].max())
        values[action] += RATE * (target - values[action])
        if terminated or truncated:
            grid, _ = env.reset(options=options_at(step / steps))
    return lambda grid: q[grid.tobytes()].argmax()


for options_at in usual_start, long_snakes_first:
    # Every agent is scored on whole games, from the usual start.
    cards = [snake_agents.evaluate(train(options_at, seed), gym.make(ENV_ID, **BOARD), 200) for seed in range(seeds)]
    wins = [card.win_rate for card in cards]
    print(
        f"{options_at.__name__.replace('_', ' ')}: {np.mean(wins):.0%} won ({min(wins):.0%} to {max(wins):.0%}),",
        f"{np.mean([card.mean_food for card in cards]):.1f} food of {LONGEST}",
    )
