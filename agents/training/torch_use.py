"""What all our training does around torch. It loads no Numba, so a trial of `diagnose` can use it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import gymnasium as gym
import numpy as np
import torch
from stable_baselines3 import TD3
from stable_baselines3.common.noise import NormalActionNoise

ACTION_NOISE = 0.2
"""TD3 and DDPG do not explore at all by default, so they are given this much."""


@contextmanager
def quick_torch() -> Iterator[None]:
    validated = torch.distributions.Distribution._validate_args
    torch.distributions.Distribution.set_default_validate_args(False)
    torch.set_flush_denormal(True)  # The gradients of a sure policy are tiny, and denormals are slow.
    try:
        yield
    finally:
        torch.distributions.Distribution.set_default_validate_args(validated)
        torch.set_flush_denormal(False)


def train_stock(algorithm: Any, settings: dict[str, Any], env_id: str, steps: int, seed: int) -> Any:
    """One of Stable-Baselines3's algorithms, with its own defaults but for `settings`."""
    env, settings = gym.make(env_id), {"device": "cpu", **settings}
    if issubclass(algorithm, TD3):
        zeros = np.zeros(env.action_space.shape or ())
        settings.setdefault("action_noise", NormalActionNoise(zeros, zeros + ACTION_NOISE))
    usual_policy = next(iter(algorithm.policy_aliases))
    with quick_torch():
        return algorithm(usual_policy, env, seed=seed, **settings).learn(steps)
