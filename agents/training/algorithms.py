"""Stable-Baselines3's algorithms as `train` functions, with its own defaults."""

import inspect
from functools import partial
from typing import Any

from sb3_contrib import QRDQN, TQC, CrossQ, MaskablePPO
from stable_baselines3 import A2C, DDPG, DQN, PPO, SAC, TD3

from snake_agents.training.jobs import turn_to_train
from snake_agents.training.torch_use import train_stock
from snake_env.core import one_of

ALGORITHMS: dict[str, Any] = {"ppo": PPO, "a2c": A2C, "dqn": DQN, "maskable-ppo": MaskablePPO}
CONTINUOUS_ALGORITHMS: dict[str, Any] = {"sac": SAC, "td3": TD3, "ddpg": DDPG}
SET_FOR_THEM = ("policy", "env", "seed", "_init_setup_model")


class Algorithm:
    """`algorithm` is a name or a class. `settings` are keywords for its constructor."""

    def __init__(self, algorithm: str | type, settings: dict[str, Any]) -> None:
        if isinstance(algorithm, str):
            by_name = ALGORITHMS | CONTINUOUS_ALGORITHMS
            self._kind, self._name = by_name[one_of("algorithm", algorithm, by_name)], algorithm
        else:
            self._kind, self._name = algorithm, algorithm.__name__
        known = [key for key in inspect.signature(self._kind).parameters if key not in SET_FOR_THEM]
        for key in settings:
            if key not in known:
                raise ValueError(f"{algorithm} has no setting {key!r}; it has {', '.join(known)}")
        self.train = partial(train_stock, self._kind, settings)
        self.name = " ".join([self._name, *(f"{key}={value}" for key, value in sorted(settings.items()))])

    def plays_continuous(self, is_asked_to: bool) -> bool:
        if is_asked_to and issubclass(self._kind, (DQN, QRDQN, MaskablePPO)):
            raise ValueError(f"{self._name} has only discrete actions, so leave out continuous")
        return is_asked_to or issubclass(self._kind, (SAC, TD3, TQC, CrossQ))

    def __call__(self, env_id: str, steps: int, seed: int) -> Any:
        with turn_to_train(threads=1):
            return self.train(env_id, steps, seed)
