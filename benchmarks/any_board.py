"""The shipped snake-any on boards of each size, and in mazes that it has not seen. Usage: any_board.py [AGENT]"""

import sys

import gymnasium as gym
import torch

import snake_agents
import snake_env  # noqa: F401
from snake_agents.suite.tasks import UNSEEN_LEVELS

AGENT, GAMES, SEED = sys.argv[1] if len(sys.argv) > 1 else "snake-any", 200, 1
SIZES = (6, 6), (8, 8), (12, 12), (14, 14), (16, 16), (16, 6), (8, 14)
BOARDS = {
    f"{width} × {height}": gym.make("snake_env/Snake-v1", width=width, height=height) for width, height in SIZES
} | {"unseen 12 × 12 mazes": gym.make("snake_env/SnakeMaze-v0", levels=UNSEEN_LEVELS)}

torch.set_num_threads(1)
print("| Board | Won | Moves per win | Score (95% interval) |\n|---|---|---|---|")
for name, env in BOARDS.items():
    card = snake_agents.evaluate(AGENT, env, GAMES, SEED, baselines=[])
    low, high = card.intervals["score"]
    figures = f"{card.win_rate:.1%} | {card.mean_moves:,.0f} | {card.score:.3f} ({low:.3f} to {high:.3f})"
    print(f"| {name} | {figures} |", flush=True)
