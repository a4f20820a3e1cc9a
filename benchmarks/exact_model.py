"""The cost of Snake's exact model. The boards come smallest first, so the peak of memory is each one's own."""

import resource
import sys
import time
from typing import Any

import gymnasium as gym
import numpy as np

import snake_env  # noqa: F401

DISCOUNT, GAMES = 0.99, 1024
BOARDS = [(3, 4, True), (4, 4, False), (4, 5, False)]
BYTES_A_UNIT = 1 if sys.platform == "darwin" else 1024


def numbering(model: Any, spec: Any) -> str:
    """The time of `numbers`, over that of a step, in games that are played at random among the safe moves."""
    envs, rng, stepping, looking = gym.make_vec(spec.id, GAMES, **spec.kwargs), np.random.default_rng(0), [], []
    _, info = envs.reset(seed=0)
    for _ in range(500):
        actions = (rng.random(info["action_mask"].shape) + info["action_mask"]).argmax(axis=1)
        start = time.perf_counter()
        *_, info = envs.step(actions)
        stepped = time.perf_counter()
        model.numbers(envs)
        stepping.append(stepped - start)
        looking.append(time.perf_counter() - stepped)
    return f"{np.median(looking) / np.median(stepping):.1f} steps"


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
    seconds.append(numbering(model, env.spec))
    return [f"{width} × {height}{' wrapped' * wrap}", f"{len(model.start):,}", *seconds, f"{peak / 2**30:.1f} GB"]


measure(2, 2, False)  # Compiles.
print("| Board | States | `exact_model` | `optimal_values` | `policy_values` | `numbers` | Peak memory |")
print("|---|---|---|---|---|---|---|")
for board in BOARDS:
    print("|", " | ".join(measure(*board)), "|", flush=True)
