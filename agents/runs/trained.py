"""A trained network: its tensors as bytes, and as a player."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import safetensors.torch
import torch

from snake_agents.games.player import Noise, Player
from snake_agents.games.spec import GameSpec
from snake_agents.games.training import Training
from snake_agents.runs.networks import action_scores, build_network
from snake_agents.runs.run import Run
from snake_env.core import Batch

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


def dump_optimizers(optimizers: Sequence[torch.optim.Optimizer]) -> bytes:
    tensors = {}
    for number, (optimizer, weights) in enumerate(_numbered_weights(optimizers)):
        for name, value in optimizer.state.get(weights, {}).items():
            tensors[f"{number}.{name}"] = value
    return safetensors.torch.save(tensors)


def load_optimizers(optimizers: Sequence[torch.optim.Optimizer], data: bytes) -> None:
    numbered = _numbered_weights(optimizers)
    for key, value in _tensors(data).items():
        number, _, name = key.partition(".")
        if int(number) >= len(numbered):
            raise ValueError("the optimizer's tensors do not fit the network that the recipe describes")
        optimizer, weights = numbered[int(number)]
        optimizer.state[weights][name] = value


def _numbered_weights(optimizers: Sequence[torch.optim.Optimizer]) -> list[tuple[torch.optim.Optimizer, Any]]:
    return [(optimizer, weights) for optimizer in optimizers for weights in optimizer.param_groups[0]["params"]]


def _tensors(data: bytes) -> dict[str, torch.Tensor]:
    try:
        return safetensors.torch.load(data)
    except safetensors.SafetensorError as error:
        raise ValueError(f"the tensors are damaged: {error}") from None


def network_of(run: Run) -> Any:
    network = build_network(run.recipe, run.spec)
    load_weights(network, run.tensors["weights"])
    return network


class NetworkPlayer(Player):
    """The network sees the game with the `observation` and `actions` of its training, whatever the game now has."""

    def __init__(self, name: str, network: Any, trained_on: GameSpec, spec: GameSpec, seeds: Sequence[int]) -> None:
        training = Training.of(trained_on)
        training.check_fits(name, spec)
        self._network, self._noise, self._samples = network, Noise(seeds), False
        self._own = training.view_of(spec).batch(len(seeds))
        self._sees_as_trained = all(spec.kwargs.get(key) == trained_on.kwargs.get(key) for key in VIEW)

    def sample(self, wanted: bool) -> None:
        self._samples = wanted

    def costs(self, batch: Batch, slots: np.ndarray) -> np.ndarray:
        self._own.follow(batch)
        observations, masks = self._own.look()
        costs = self._own_costs(observations[slots], masks[slots], slots)
        if self._sees_as_trained:
            return costs
        moves, own_moves = batch.moves(slots), self._own.moves(slots)
        is_same_move = moves[:, :, None] == own_moves[:, None, :]
        return np.where(is_same_move, costs[:, None, :], np.inf).min(axis=2)

    def costs_seeing(self, batch: Batch, observations: np.ndarray, masks: np.ndarray | None) -> np.ndarray:
        if not self._sees_as_trained:
            return super().costs_seeing(batch, observations, masks)
        allowed = batch.masks_from(observations) if masks is None else masks
        return self._own_costs(observations.astype(batch.dtype), allowed, np.arange(batch.count))

    def _own_costs(self, observations: np.ndarray, masks: np.ndarray, slots: np.ndarray) -> np.ndarray:
        costs = np.zeros(masks.shape)
        has_choice = np.count_nonzero(masks, axis=1) > 1
        if has_choice.any():
            with torch.no_grad():
                costs[has_choice] = -action_scores(self._network, torch.as_tensor(observations[has_choice])).numpy()
        if self._samples:  # Gumbel noise makes the best of them a sample from the policy.
            costs += np.log(-np.log(self._noise.draw(slots, masks.shape[1])))
        return np.where(masks, costs, MASKED)
