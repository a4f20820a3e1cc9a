"""Takes a Stable-Baselines3 model through a recipe's steps, a rollout at a time."""

from typing import Any

from stable_baselines3 import DQN, PPO
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.utils import ConstantSchedule

from snake_agents.games.environment import Environment
from snake_agents.games.recipe import Recipe
from snake_agents.games.spec import GameSpec
from snake_agents.runs.networks import buffered, policy_arguments
from snake_agents.training.imitation import ImitatingPPO, Teacher
from snake_agents.training.vec_env import BatchVecEnv
from snake_env.core import inspection


class Sb3Learner:
    def __init__(self, spec: GameSpec, recipe: Recipe, seed: int, done: int) -> None:
        self.recipe, self._learning_rate = recipe, recipe.learning_rate
        self.env: Any = BatchVecEnv(spec.env_id, recipe.games, **spec.kwargs)
        self.model = self._new_model(spec, seed)
        self.model.num_timesteps = done
        self.model.set_logger(Logger(None, []))
        self.network = self.model.policy
        self.optimizers = [self.network.optimizer]
        self._teacher = None
        if done < recipe.steps_of_imitation:
            self._teacher = Teacher(spec, Environment(self.env).visit(inspection.batch_of)[0])

    def learn(self, done: int) -> None:
        """Play one rollout, which begins at step `done`, and learn from it."""
        recipe, model = self.recipe, self.model
        imitates, left = done < recipe.steps_of_imitation, recipe.share_left(done)
        model.teacher = self._teacher if imitates else None
        model.n_epochs = recipe.imitation_epochs if imitates else recipe.epochs
        # Rates fall to zero in a straight line over each stage. DQN's exploration falls three times as fast.
        self._learning_rate = left * (recipe.imitation_rate if imitates else recipe.learning_rate)
        model.ent_coef = left * recipe.entropy
        model.exploration_schedule = ConstantSchedule(max(recipe.exploration, 1 - 3 * (1 - left)))
        model.learn(recipe.games * recipe.rollout, reset_num_timesteps=False, log_interval=None)

    def _new_model(self, spec: GameSpec, seed: int) -> Any:
        recipe = self.recipe
        common: dict[str, Any] = {
            "policy": "MlpPolicy",
            "env": self.env,
            "policy_kwargs": policy_arguments(recipe, spec),
            "learning_rate": lambda _: self._learning_rate,
            "batch_size": recipe.minibatch,
            "gamma": recipe.gamma,
            "max_grad_norm": recipe.max_grad_norm,
            "seed": seed,
            "device": "cpu",
        }
        model: Any
        if recipe.algorithm == "dqn":
            model = DQN(
                **common,
                buffer_size=buffered(recipe) // 2,
                learning_starts=recipe.batch,
                train_freq=recipe.rollout,
                gradient_steps=recipe.epochs,
                target_update_interval=max(recipe.target_interval, recipe.games),
            )
            heads = [model.q_net.q_net[0], model.q_net_target.q_net[0]]
        else:
            model = (PPO if recipe.algorithm == "ppo" else ImitatingPPO)(
                **common,
                n_steps=recipe.rollout,
                gae_lambda=recipe.gae_lambda,
                clip_range=recipe.clip,
                vf_coef=recipe.value_weight,
            )
            heads = [model.policy.action_net]
        if recipe.network == "table":
            # Every reward is negative, so zero is optimistic and leads the agent to what it has not tried.
            for head in heads:
                head.weight.data.zero_()
                head.bias.requires_grad_(False).zero_()
        return model
