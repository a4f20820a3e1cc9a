"""The batch of mazes beside plain Snake's, with each view. Usage: mazes.py [SIDE]"""

import sys
import time

import numpy as np
from timing import alternate, random_batch

GAMES, ROUNDS = 1024, 21
VIEWS = "window", "grid", "planes", "features", "pixels"

side = int(sys.argv[1]) if len(sys.argv) > 1 else 12
print("| View | Mazes, M steps/s | Plain Snake | Ratio (range) |\n|---|---|---|---|")
for view in VIEWS:
    ids = "snake_env/SnakeMaze-v0", "snake_env/Snake-v1"
    trials = {each: random_batch(each, GAMES, width=side, height=side, observation=view) for each in ids}
    mazes, plain = alternate(trials, ROUNDS, time.process_time).values()
    ratios = mazes / plain
    rates = f"{np.median(mazes) / 1e6:.3g} | {np.median(plain) / 1e6:.3g}"
    print(f"| {view} | {rates} | {np.median(ratios):.2f} ({ratios.min():.2f} to {ratios.max():.2f}) |", flush=True)
