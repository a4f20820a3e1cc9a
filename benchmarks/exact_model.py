"""The table in docs/exact-model.md. The boards come smallest first, so the peak of memory is each one's own."""

import resource
import sys
import time

import gymnasium as gym
import numpy as np

import snake_env  # noqa: F401

DISCOUNT = 0.99
BOARDS = [(3, 4, True), (4, 4, False), (4, 5, False)]
BYTES_A_UNIT = 1 if sys.platform == "darwin" else 1024


def measure(width: int, height: int, wrap: bool) -> list[str]:
    env = gym.make("snake_env/Snake-v1", width=width, height=height, wrap=wrap, actions="absolute", observation="grid")
    clock = [time.process_time()]
    model = env.unwrapped.exact_model()
    clock.append(time.process_time())
    model.optimal_values(DISCOUNT)
    clock.append(time.process_time())
    model.policy_values(np.full(model.rewards.shape, 1 / env.action_space.n), DISCOUNT)
    clock.append(time.process_time())
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * BYTES_A_UNIT
    seconds = [f"{each:.1f} s" for each in np.diff(clock)]
    return [f"{width} × {height}{' wrapped' * wrap}", f"{len(model.start):,}", *seconds, f"{peak / 2**30:.1f} GB"]


measure(2, 2, False)  # Compiles.
print("| Board | States | `exact_model` | `optimal_values` | `policy_values` | Peak memory |")
print("|---|---|---|---|---|---|")
for board in BOARDS:
    print("|", " | ".join(measure(*board)), "|", flush=True)
