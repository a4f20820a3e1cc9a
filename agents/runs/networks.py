"""The network that a recipe describes."""

import math
import pkgutil
from typing import Any

import torch
from gymnasium import spaces
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.preprocessing import is_image_space
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from stable_baselines3.dqn.policies import DQNPolicy
from torch import nn

from snake_agents.games.catalogue import spec_classes
from snake_agents.games.recipe import LEAN, Recipe
from snake_agents.games.spec import GameSpec
from snake_agents.games.training import Training

MAX_NUMBERS = 100_000_000
MAX_BUFFER_BYTES = 8 * 2**30
STREET_PRIOR_INPUT = -4
"""The stored weights of a run with a street prior pass this input, the share of the board that is filled, on."""


class Mlp(BaseFeaturesExtractor):
    """The usual trunk, of ReLU layers. SB3 puts linear heads on it, for the policy and the value, or for Q.

    The input numbered `passed`, if any, also reaches the heads, as their last.
    """

    def __init__(self, space: spaces.Space, layers: tuple[int, ...], passed: int | None = None) -> None:
        sizes = [spaces.flatdim(space), *layers]
        super().__init__(space, sizes[-1] + (passed is not None))
        self.passed = passed
        self.layers = nn.Sequential(nn.Flatten())
        for k in range(len(layers)):
            self.layers.extend([nn.Linear(sizes[k], sizes[k + 1]), nn.ReLU(inplace=True)])

    def forward(self, observation: torch.Tensor) -> torch.Tensor:
        features = self.layers(observation)
        return features if self.passed is None else torch.cat([features, observation[:, self.passed, None]], 1)


def check_recipe(recipe: Recipe, spec: GameSpec) -> None:
    """Refuse a recipe that does not suit the game, or that would not fit in memory."""
    owners = [each.name for each in spec_classes() if recipe.network in Training.class_for(each).networks]
    if owners and spec.name not in owners:
        raise ValueError(f"the {recipe.network} network is for {' and '.join(owners)} only")
    if recipe.algorithm == LEAN and not Training.of(spec).loses_if_cut_off:
        raise ValueError(f"{LEAN} counts an episode that is cut off as lost, which does not suit {spec.name}")
    if recipe.street_prior and (recipe.network, spec.kwargs.get("observation")) != ("mlp", "window"):
        raise ValueError('the weights of a run with a street_prior need the mlp and observation="window"')
    if is_image_space(spec.sample.observation_space):
        raise ValueError('no recipe has a network for pictures; train on them with SB3\'s own PPO("CnnPolicy", env)')
    inputs = spaces.flatdim(spec.sample.observation_space)
    if inputs * max(*recipe.layers[:1], recipe.batch, recipe.games) > MAX_NUMBERS:
        raise ValueError(f"{inputs:,} inputs are too many: a layer or a batch holds {MAX_NUMBERS:,} numbers at most")
    itemsize = torch.float32.itemsize if recipe.algorithm == LEAN else spec.sample.dtype.itemsize
    if buffered(recipe) * math.prod(spec.sample.shape) * itemsize > MAX_BUFFER_BYTES:
        raise ValueError(f"{buffered(recipe):,} observations are past the limit of 8 GB; lower games or replay")


def buffered(recipe: Recipe) -> int:
    if recipe.algorithm == "dqn":
        return 2 * max(min(recipe.replay, recipe.steps), recipe.games)
    return recipe.games * recipe.rollout


def policy_arguments(recipe: Recipe, spec: GameSpec) -> dict[str, Any]:
    check_recipe(recipe, spec)
    trunk: dict[str, Any] = {"layers": () if recipe.network == "table" else recipe.layers}
    if recipe.street_prior:
        trunk["passed"] = STREET_PRIOR_INPUT
    own_trunk = Training.of(spec).networks.get(recipe.network)
    return {
        "features_extractor_class": pkgutil.resolve_name(own_trunk) if own_trunk else Mlp,
        "features_extractor_kwargs": trunk,
        "net_arch": [],
        "optimizer_kwargs": {"eps": 1e-5, "fused": True},
    }


def build_network(recipe: Recipe, spec: GameSpec, first_weights: int | None = None) -> Any:
    """The network alone. PPO's policy and MaskablePPO's have the same weights.

    `first_weights` is the seed of a network that will be trained. Without it the weights are about to be
    replaced, so they are not made orthogonal, which takes minutes in a large network.
    """
    kind: Any = DQNPolicy if recipe.algorithm == "dqn" else MaskableActorCriticPolicy
    arguments = policy_arguments(recipe, spec)
    if kind is not DQNPolicy:
        arguments["ortho_init"] = first_weights is not None
    with torch.random.fork_rng(devices=[]):  # The caller's random numbers are left alone.
        torch.default_generator.manual_seed(first_weights or 0)
        return kind(spec.sample.observation_space, spec.sample.action_space, lambda _: 0.0, **arguments)


def action_scores(network: Any, observation: Any) -> torch.Tensor:
    """Logits, or Q values: (n, actions)."""
    if isinstance(network.observation_space, spaces.Discrete):
        return _scores_of_squares(network, observation)
    if isinstance(network, DQNPolicy):
        return network.q_net(observation)
    return network.action_net(network.extract_features(observation))


def _scores_of_squares(network: Any, squares: torch.Tensor) -> torch.Tensor:
    """A one-hot input only picks a column of the first layer, so pick it: the one-hot is as wide as the board."""
    if isinstance(network, DQNPolicy):
        trunk, head = network.q_net.features_extractor, network.q_net.q_net[0]
    else:
        trunk, head = network.features_extractor, network.action_net
    layers: list[Any] = [*trunk.get_submodule("layers").children(), head]
    _flatten, first, *others = layers
    values = first.weight.T[squares.long().flatten()] + first.bias
    for layer in others:
        values = layer(values)
    return values
