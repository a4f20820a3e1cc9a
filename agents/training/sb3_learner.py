"""Takes a Stable-Baselines3 model through a recipe's steps, a stretch at a time."""

import math
from collections.abc import Callable
from typing import Any

import gymnasium as gym
import numpy as np
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.utils import ConstantSchedule

from snake_agents.games.recipe import Recipe
from snake_agents.games.spec import GameSpec
from snake_agents.games.training import Training
from snake_agents.playing.environment import Environment
from snake_agents.playing.networks.mlp import PASSED
from snake_agents.training.models import action_heads, build_model
from snake_agents.training.stages import Kind, Stage, stage_at
from snake_agents.training.torch_use import check_finite, seed_at
from snake_agents.training.vec_env import BatchVecEnv


class Sb3Learner:
    def __init__(self, spec: GameSpec, recipe: Recipe, seed: int, done: int = 0) -> None:
        self.recipe, self._seed, self._learning_rate = recipe, seed, recipe.learning_rate
        self.env: Any = BatchVecEnv(gym.spec(spec.env_id), recipe.games, **spec.kwargs)
        self.model = build_model(recipe, spec, self.env, seed_at(seed, done), lambda _: self._learning_rate)
        self.model.num_timesteps = done
        self.model.set_logger(Logger(None, []))
        self.network = self.model.policy
        self.optimizers = [self.network.optimizer]
        self._training = Training.of(spec)
        self._is_careful = False

    @property
    def done(self) -> int:
        return self.model.num_timesteps

    @property
    def batch(self) -> Any:
        """The games that the model is playing."""
        return Environment(self.env).ask("_peek")[0]

    def learn(self, until: int, teacher: Callable[[], np.ndarray] | None, tick: Callable[[int], None]) -> None:
        """Train to at least `until` steps, a rollout at a time."""
        recipe = self.recipe
        while self.done < until:
            stage = stage_at(recipe, self.done)
            if stage.kind is Kind.CAREFUL and not self._is_careful:
                self._become_careful(stage)
            self._set_schedules(stage)
            self.model.teacher = teacher if stage.kind is Kind.IMITATION else None
            self.model.learn(recipe.games * recipe.rollout, reset_num_timesteps=False, log_interval=None)
            check_finite(self.network, self.done)
            if self._is_careful and self.done >= recipe.steps:
                self._raise_prior()
            tick(self.done)

    def _set_schedules(self, stage: Stage) -> None:
        """Rates fall to zero in a straight line over each stage. DQN's exploration falls three times as fast."""
        recipe, model, left = self.recipe, self.model, stage.share_left(self.done)
        self._learning_rate = left * stage.first_rate
        model.ent_coef = 0.0 if stage.kind is Kind.CAREFUL else left * recipe.entropy
        model.n_epochs = recipe.imitation_epochs if stage.kind is Kind.IMITATION else recipe.epochs
        model.exploration_schedule = ConstantSchedule(max(recipe.exploration, 1 - 3 * (1 - left)))

    def _become_careful(self, stage: Stage) -> None:
        """With other rewards, the games under way and the optimizer's averages no longer apply."""
        recipe, model = self.recipe, self.model
        self._is_careful = True
        self._training.make_careful(self.batch, recipe.caution)
        model._last_obs = None  # SB3 then starts new games.
        model.set_random_seed(seed_at(self._seed, self.done))
        model.policy.optimizer.state.clear()
        model.max_grad_norm = math.inf  # Clipping would shrink just the rare batches that hold a loss.
        is_resumed = self.done - stage.first_step >= recipe.games * recipe.rollout
        if not is_resumed:
            self._raise_prior()

    def _raise_prior(self) -> None:
        """PPO wears the prior down, as the gain from a short cut shows at once and the loss only later."""
        if prior := self._training.prior(self.recipe):
            for head in action_heads(self.model):
                head.weight.data[prior.actions, PASSED] -= self.recipe.careful_prior
