"""Timers that the benchmarks share. A *trial* is a function that does some steps and returns how many."""

import time
from collections.abc import Callable
from typing import Any

import gymnasium as gym
import numpy as np

import snake_env  # noqa: F401

Trial = Callable[[], int]
Clock = Callable[[], float]
SNAKE = "snake_env/Snake-v1"
GRID = {"observation": "grid", "actions": "absolute"}


def rate(trial: Trial, seconds: float = 0.25, clock: Clock = time.perf_counter) -> float:
    """Steps a second."""
    steps, start = 0, clock()
    while (elapsed := clock() - start) < seconds:
        steps += trial()
    return steps / elapsed


def alternate(trials: dict[str, Trial], rounds: int = 7, clock: Clock = time.perf_counter) -> dict[str, np.ndarray]:
    """Each trial's rate in each round, after a warm-up. Taking turns spreads the machine's noise over all."""
    for trial in trials.values():
        trial()
    rates = np.array([[rate(trial, clock=clock) for trial in trials.values()] for _ in range(rounds)])
    return dict(zip(trials, rates.T, strict=True))


def random_batch(env_id: str, count: int, steps: int = 100, **kwargs: Any) -> Trial:
    """Full steps of `gym.make_vec` with auto-reset. The random actions are drawn beforehand."""
    env = gym.make_vec(env_id, count, **kwargs)
    env.reset(seed=0)
    actions = list(np.random.default_rng(0).integers(env.single_action_space.n, size=(steps, count)))

    def trial() -> int:
        for each in actions:
            env.step(each)
        return steps * count

    return trial


def random_single(env: gym.Env, steps: int = 5000) -> Trial:
    env.reset(seed=0)
    actions = np.random.default_rng(0).integers(env.action_space.n, size=steps).tolist()

    def trial() -> int:
        for action in actions:
            _, _, terminated, truncated, _ = env.step(action)
            if terminated or truncated:
                env.reset()
        return steps

    return trial
