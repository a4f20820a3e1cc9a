"""Takes a model through a recipe's steps, a stretch at a time."""

import math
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
from snake_agents._training.models import action_heads, build_model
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
    """A run has up to three stages: imitation, rewards, and a careful one in which death costs more."""

    def __init__(self, games: Games, recipe: Recipe, seed: int, done: int = 0, env: VecEnv | None = None) -> None:
        self.recipe, self._seed, self._learning_rate = recipe, seed, recipe.learning_rate
        self.env: Any = env or BatchVecEnv(games.env_id, recipe.games, **games.kwargs)
        self.model = build_model(recipe, games, self.env, self._seed_at(done), lambda _: self._learning_rate)
        self.model.num_timesteps = done
        self.model.set_logger(Logger(None, []))
        self._imitation = recipe.steps_of_imitation
        self._careful = False

    def _seed_at(self, done: int) -> int:
        """Hashed, so that runs with neighbouring seeds share no games. Scorecards use seeds from 2**62 up."""
        return int(np.random.SeedSequence([self._seed, done]).generate_state(1)[0])

    @property
    def done(self) -> int:
        return self.model.num_timesteps

    @property
    def imitating(self) -> bool:
        return self.done < self._imitation

    def _stage(self) -> tuple[int, int, float]:
        """Where the present stage begins and ends, and its first learning rate."""
        recipe, careful_from = self.recipe, self.recipe.steps - self.recipe.careful_steps
        if self.imitating:
            return 0, self._imitation, recipe.imitation_rate
        if self.done < careful_from:
            return self._imitation, careful_from, recipe.learning_rate
        if not self._careful:
            # With other rewards, the games under way and the optimizer's averages no longer apply.
            self._careful, self.model._last_obs = True, None
            self.env._batch._games.world.setup.death_reward *= recipe.caution
            self.model.policy.optimizer.state.clear()
            self.model.max_grad_norm = math.inf  # Clipping would shrink just the rare batches that hold a death.
            self.model.set_random_seed(self._seed_at(self.done))
            if self.done - careful_from < recipe.games * recipe.rollout:  # Not again on a resume.
                self._raise_street_prior()
        return careful_from, recipe.steps, recipe.careful_rate

    def learn(self, until: int, teacher: Callable[[], np.ndarray] | None, tick: Callable[[int], None]) -> None:
        """Train to at least `until` steps. Rates fall to zero in a straight line over each stage."""
        recipe, model = self.recipe, self.model
        while self.done < until:
            first, last, rate = self._stage()
            left = 1 - (self.done - first) / (last - first)
            self._learning_rate, model.ent_coef = left * rate, 0.0 if self._careful else left * recipe.entropy
            model.teacher = teacher if self.imitating else None
            model.n_epochs = recipe.imitation_epochs if self.imitating else recipe.epochs
            model.exploration_schedule = ConstantSchedule(max(recipe.exploration, 1 - 3 * (1 - left)))
            model.learn(recipe.games * recipe.rollout, reset_num_timesteps=False, log_interval=None)
            self._check_finite()
            if self._careful and self.done >= recipe.steps:
                self._raise_street_prior()
            tick(self.done)

    def _check_finite(self) -> None:
        if not all(weights.isfinite().all() for weights in self.model.policy.parameters()):
            raise RuntimeError(
                f"training diverged: by step {self.done:,} some weights were NaN or infinite, and they were not saved; "
                "try a lower learning_rate or smaller rewards"
            )

    def _raise_street_prior(self) -> None:
        """PPO wears the prior down, as the gain from a short cut shows at once and the death only later."""
        if self.recipe.street_prior:
            for head in action_heads(self.model):
                head.weight.data[2:, -1] -= self.recipe.careful_prior
