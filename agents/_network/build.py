"""The network that a recipe describes."""

import math
from typing import Any

import torch
from gymnasium import spaces
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.dqn.policies import DQNPolicy

from snake_agents._network.trunks import Graph, Mlp
from snake_agents._recipe import Recipe
from snake_env._core.games import Games
from snake_env._ladders.games import RandomGames

MAX_NUMBERS = 100_000_000
MAX_GRAPH = 256
MAX_BUFFER_BYTES = 8 * 2**30


def check_fits(recipe: Recipe, games: Games) -> None:
    """Refuse a recipe that does not suit the game, or that would not fit in memory."""
    if recipe.network == "graph" and not isinstance(games, RandomGames):
        raise ValueError("the graph network is for ladders-random only")
    if recipe.network == "graph" and max(recipe.layers) > MAX_GRAPH:
        raise ValueError(f"the graph network's width and rounds are {MAX_GRAPH} at most, not {recipe.layers}")
    view = games.kwargs.get("observation"), games.kwargs.get("actions")
    if recipe.street_prior and (view != ("window", "two-way") or recipe.network != "mlp"):
        raise ValueError('street_prior needs the mlp, observation="window" and actions="two-way"; set it to 0')
    if recipe.careful_steps and "death_reward" not in games.kwargs:
        raise ValueError("careful_steps are for snake, the only game that can be lost")
    inputs = spaces.flatdim(games.observation_space)
    if inputs * max(*recipe.layers[:1], recipe.batch, recipe.games) > MAX_NUMBERS:
        raise ValueError(f"{inputs:,} inputs are too many: a layer or a batch holds {MAX_NUMBERS:,} numbers at most")
    if buffered(recipe) * math.prod(games.shape) * games.dtype.itemsize > MAX_BUFFER_BYTES:
        raise ValueError(f"{buffered(recipe):,} observations are past the limit of 8 GB; lower games or replay")


def buffered(recipe: Recipe) -> int:
    if recipe.algorithm == "dqn":
        return 2 * max(min(recipe.replay, recipe.steps), recipe.games)
    return recipe.games * recipe.rollout


def policy_arguments(recipe: Recipe, games: Games) -> dict[str, Any]:
    check_fits(recipe, games)
    trunk: dict[str, Any] = {"layers": () if recipe.network == "table" else recipe.layers}
    if recipe.street_prior:
        trunk["pass_fill"] = True
    return {
        "features_extractor_class": Graph if recipe.network == "graph" else Mlp,
        "features_extractor_kwargs": trunk,
        "net_arch": [],
        "optimizer_kwargs": {"eps": 1e-5, "fused": True},
    }


def build_network(recipe: Recipe, games: Games) -> Any:
    """The network alone, for play. PPO's policy and MaskablePPO's have the same weights."""
    kind: Any = DQNPolicy if recipe.algorithm == "dqn" else MaskableActorCriticPolicy
    # The weights are about to be replaced, and orthogonal ones take minutes in a large network.
    arguments = policy_arguments(recipe, games) | ({} if kind is DQNPolicy else {"ortho_init": False})
    with torch.random.fork_rng(devices=[]):  # Loading an agent leaves the caller's random numbers alone.
        return kind(games.observation_space, games.action_space, lambda _: 0.0, **arguments)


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
