"""A trained network: its tensors as bytes, and as a player."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import safetensors.torch
import torch

from snake_agents._agent import Player, PlayerFactory
from snake_agents._baselines import noise
from snake_agents._catalogue import check_same_game, make_games
from snake_agents._network.build import action_scores, build_network
from snake_agents._run import Run
from snake_env._core.games import Games
from snake_env._snake.games import SnakeGames

MASKED = 1e30


def dump_weights(network: torch.nn.Module) -> bytes:
    # Parameters, not the state dict, which lists a trunk once for each head that shares it.
    return safetensors.torch.save({name: value.detach() for name, value in network.named_parameters()})


def load_weights(network: torch.nn.Module, data: bytes) -> None:
    tensors, wanted = _tensors(data), dict(network.named_parameters())
    if {name: each.shape for name, each in tensors.items()} != {name: each.shape for name, each in wanted.items()}:
        raise ValueError("the weights do not fit the network that the recipe and the environment describe")
    for name, value in wanted.items():
        value.data.copy_(tensors[name])


def dump_optimizer(optimizer: torch.optim.Optimizer) -> bytes:
    state = optimizer.state_dict()["state"]
    return safetensors.torch.save({f"{k}.{name}": value for k in state for name, value in state[k].items()})


def load_optimizer(optimizer: torch.optim.Optimizer, data: bytes) -> None:
    state: dict[int, dict[str, torch.Tensor]] = {}
    for key, value in _tensors(data).items():
        k, _, name = key.partition(".")
        state.setdefault(int(k), {})[name] = value
    optimizer.load_state_dict({**optimizer.state_dict(), "state": state})


def _tensors(data: bytes) -> dict[str, torch.Tensor]:
    try:
        return safetensors.torch.load(data)
    except safetensors.SafetensorError as error:
        raise ValueError(f"the tensors are damaged: {error}") from None


def network_of(run: Run) -> Any:
    network = build_network(run.recipe, run.games)
    load_weights(network, run.tensors["weights"])
    return network


def factory_for(name: str, network: Any, trained_on: Games) -> PlayerFactory:
    """The network sees the game as it did in training, whatever `observation` and `actions` it now has."""

    def factory(games: Games, seeds: Sequence[int], deterministic: bool) -> Player:
        check_same_game(name, trained_on, games)
        own = make_games(trained_on.env_id, trained_on.kwargs, games.count)
        setup, uniform = own.world.setup, noise(seeds)

        def costs(games: Games, slots: np.ndarray) -> np.ndarray:
            own.world = games.world._replace(setup=setup)
            observation, mask = own.look()
            found = np.zeros((len(slots), own.actions))
            if len(slots):
                with torch.no_grad():
                    found -= action_scores(network, torch.as_tensor(observation[slots])).numpy()
            if not deterministic:  # Gumbel noise makes the best of them a sample from the policy.
                found += np.log(-np.log(uniform(games, slots)[:, : own.actions]))
            found[mask[slots] == 0] = MASKED
            if not isinstance(own, SnakeGames):
                return found
            by_direction = np.full((len(slots), 4), np.inf)
            np.put_along_axis(by_direction, own.directions()[slots], found, axis=1)
            return by_direction

        return costs

    return factory
