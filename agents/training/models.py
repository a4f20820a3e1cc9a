"""Builds the Stable-Baselines3 model that a recipe describes."""

from collections.abc import Callable
from typing import Any

from stable_baselines3 import DQN, PPO
from stable_baselines3.common.vec_env import VecEnv

from snake_agents.games.recipe import Recipe
from snake_agents.games.spec import GameSpec
from snake_agents.games.training import Training
from snake_agents.playing.networks.build import buffered, policy_arguments
from snake_agents.playing.networks.mlp import PASSED
from snake_agents.training.imitation import ImitatingPPO


def build_model(recipe: Recipe, spec: GameSpec, env: VecEnv, seed: int, rate: Callable[[float], float]) -> Any:
    common: dict[str, Any] = {
        "policy": "MlpPolicy",
        "env": env,
        "policy_kwargs": policy_arguments(recipe, spec),
        "learning_rate": rate,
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
    else:
        model = (PPO if recipe.algorithm == "ppo" else ImitatingPPO)(
            **common,
            n_steps=recipe.rollout,
            n_epochs=recipe.epochs,
            gae_lambda=recipe.gae_lambda,
            clip_range=recipe.clip,
            ent_coef=recipe.entropy,
            vf_coef=recipe.value_weight,
        )
    for head in action_heads(model):
        if recipe.network == "table":
            # Every reward is negative, so zero is optimistic and leads the agent to what it has not tried.
            head.weight.data.zero_()
            head.bias.requires_grad_(False).zero_()
        if prior := Training.of(spec).prior(recipe):
            head.weight.data[prior.actions, PASSED] = -prior.strength
    return model


def action_heads(model: Any) -> list[Any]:
    """The linear layers that give each action its logit or Q value."""
    if isinstance(model, DQN):
        return [model.q_net.q_net[0], model.q_net_target.q_net[0]]
    return [model.policy.action_net]
