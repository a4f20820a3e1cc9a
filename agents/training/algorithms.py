"""Stable-Baselines3's algorithms as `train` functions, with its own defaults."""

import inspect
from typing import Any

import gymnasium as gym
from sb3_contrib import MaskablePPO
from stable_baselines3 import A2C, DQN, PPO

from snake_agents.training.torch_use import torch_for_training
from snake_env.core import one_of

ALGORITHMS: dict[str, Any] = {"ppo": PPO, "a2c": A2C, "dqn": DQN, "maskable-ppo": MaskablePPO}
SET_FOR_THEM = ("policy", "env", "seed", "_init_setup_model")


class Algorithm:
    """`settings` are keywords for its constructor."""

    def __init__(self, algorithm: str, settings: dict[str, Any]) -> None:
        self._kind = ALGORITHMS[one_of("algorithm", algorithm, ALGORITHMS)]
        known = [key for key in inspect.signature(self._kind).parameters if key not in SET_FOR_THEM]
        for key in settings:
            if key not in known:
                raise ValueError(f"{algorithm} has no setting {key!r}; it has {', '.join(known)}")
        self._settings = settings
        self.name = " ".join([algorithm, *(f"{key}={value}" for key, value in sorted(settings.items()))])

    def __call__(self, env_id: str, steps: int, seed: int) -> Any:
        with torch_for_training(threads=1):
            settings = {"device": "cpu", **self._settings}
            return self._kind("MlpPolicy", gym.make(env_id), seed=seed, **settings).learn(steps)
