"""Takes a model through a recipe's steps, a stretch at a time."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import RLock
from typing import Any

import numpy as np
import torch
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.utils import ConstantSchedule
from stable_baselines3.common.vec_env import VecEnv

from snake_agents._recipe import Recipe
from snake_agents._training.models import build_model
from snake_agents._vec_env import BatchVecEnv
from snake_env._core.games import Games

# SB3 draws from the process's own generators, so two runs in one process must take turns.
_ONE_AT_A_TIME = RLock()


@contextmanager
def torch_for_training(threads: int) -> Iterator[None]:
    with _ONE_AT_A_TIME:
        before = torch.get_num_threads(), torch.distributions.Distribution._validate_args
        torch.set_num_threads(threads)
        torch.distributions.Distribution.set_default_validate_args(False)
        torch.set_flush_denormal(True)  # The gradients of a sure policy are tiny, and denormals are slow.
        try:
            yield
        finally:
            torch.set_num_threads(before[0])
            torch.distributions.Distribution.set_default_validate_args(before[1])
            torch.set_flush_denormal(False)


class Learner:
    def __init__(self, games: Games, recipe: Recipe, seed: int, done: int = 0, env: VecEnv | None = None) -> None:
        self.recipe = recipe
        self.env: Any = env or BatchVecEnv(games.env_id, recipe.games, **games.kwargs)
        # Hashed, so that runs with neighbouring seeds share no games. Scorecards use seeds from 2**62 up.
        mixed = int(np.random.SeedSequence([seed, done]).generate_state(1)[0])
        self._learning_rate = recipe.learning_rate
        self.model = build_model(recipe, games, self.env, mixed, lambda _: self._learning_rate)
        self.model.num_timesteps = done
        self.model.set_logger(Logger(None, []))
        self._imitation = recipe.steps if recipe.algorithm == "imitate" else recipe.imitation_steps

    @property
    def done(self) -> int:
        return self.model.num_timesteps

    @property
    def imitating(self) -> bool:
        return self.done < self._imitation

    def learn(self, until: int, teacher: Callable[[], np.ndarray] | None, tick: Callable[[int], None]) -> None:
        """Train to at least `until` steps. Rates fall to zero in a straight line over each stage."""
        recipe, model = self.recipe, self.model
        while self.done < until:
            first, last = (0, self._imitation) if self.imitating else (self._imitation, recipe.steps)
            left = 1 - (self.done - first) / (last - first)
            self._learning_rate = left * (recipe.imitation_rate if self.imitating else recipe.learning_rate)
            model.ent_coef, model.teacher = left * recipe.entropy, teacher if self.imitating else None
            model.n_epochs = recipe.imitation_epochs if self.imitating else recipe.epochs
            model.exploration_schedule = ConstantSchedule(max(recipe.exploration, 1 - 3 * (1 - left)))
            model.learn(recipe.games * recipe.rollout, reset_num_timesteps=False, log_interval=None)
            tick(self.done)
