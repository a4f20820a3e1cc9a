"""A trained network: its tensors as bytes, and as a player."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import safetensors.torch
import torch

from snake_agents._catalogue import check_same_game, make_games
from snake_agents._network.build import action_scores, build_network
from snake_agents._player import Noise, Player, PlayerFactory
from snake_agents._run import Run
from snake_env._core.games import Games
from snake_env._snake.games import SnakeGames

MASKED = 1e30
VIEW = ("observation", "window", "actions")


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
    return partial(NetworkPlayer, name, network, trained_on)


class NetworkPlayer(Player):
    """The network sees the game as it did in training, whatever `observation` and `actions` it now has."""

    def __init__(self, name: str, network: Any, trained_on: Games, games: Games, seeds: Sequence[int]) -> None:
        check_same_game(name, trained_on, games)
        self._network, self._noise, self._samples = network, Noise(seeds), False
        self._own = make_games(trained_on.env_id, trained_on.kwargs, games.count)

    def sample(self, wanted: bool) -> None:
        self._samples = wanted

    def costs(self, games: Games, slots: np.ndarray) -> np.ndarray:
        own = self._own
        own.world = games.world._replace(setup=own.world.setup)
        observations, masks = own.look()
        costs = self._own_costs(observations[slots], masks[slots], slots)
        if not isinstance(own, SnakeGames) or not isinstance(games, SnakeGames):
            return costs
        by_direction = np.full((len(slots), 4), np.inf)
        np.put_along_axis(by_direction, own.directions()[slots], costs, axis=1)
        return games.by_action(slots, by_direction)

    def costs_seeing(self, games: Games, observations: np.ndarray, masks: np.ndarray | None) -> np.ndarray:
        as_trained = all(games.kwargs.get(key) == self._own.kwargs.get(key) for key in VIEW)
        if not as_trained:
            return super().costs_seeing(games, observations, masks)
        allowed = games.masks_from(observations) if masks is None else masks
        return self._own_costs(observations.astype(games.dtype), allowed, np.arange(games.count))

    def _own_costs(self, observations: np.ndarray, masks: np.ndarray, slots: np.ndarray) -> np.ndarray:
        costs = np.zeros(masks.shape)
        if len(slots):
            with torch.no_grad():
                costs -= action_scores(self._network, torch.as_tensor(observations)).numpy()
        if self._samples:  # Gumbel noise makes the best of them a sample from the policy.
            costs += np.log(-np.log(self._noise.draw(slots, masks.shape[1])))
        return np.where(masks, costs, MASKED)
