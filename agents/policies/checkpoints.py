"""A PyTorch checkpoint as an agent. Only loading one imports torch."""

import os
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium import spaces

from snake_agents.games.analysis import Provenance
from snake_agents.games.environment import Environment
from snake_agents.policies import fitting
from snake_agents.policies.kinds import Policy
from snake_env.core import PathLike, needs, one_of

SUFFIXES = (".pth", ".pt", ".ckpt", ".pth.tar")
ACTIVATIONS = ("relu", "tanh", "sigmoid", "leaky_relu", "elu", "selu", "gelu", "silu", "mish", "none")
"""But for the last, these are the names in `torch.nn.functional`."""
TUTORIAL_ID, TUTORIAL_LAYERS, TUTORIAL_ENDS = "SnakeTutorial-v1", ["linear1", "linear2"], (11, 3)


def is_checkpoint_file(name: PathLike) -> bool:
    return os.fspath(name).lower().endswith(SUFFIXES) and os.path.isfile(name)


def checkpoints_in(folder: Path) -> list[Path]:
    return sorted(filter(is_checkpoint_file, folder.glob("*")))


def _are_joined(before: str, after: str, names: list[str]) -> bool:
    """Whether the names of two layers show that nothing lies between them, as a `Sequential` numbers all its parts.

    A named container whose parts are all layers may be a `ModuleList`, whose activations are in its owner's code.
    """
    container, dot, number = before.rpartition(".")
    if not number.isdecimal() or after != f"{container}{dot}{int(number) + 1}":
        return False
    parts = [name for name in names if name.rpartition(".")[0] == container]
    return not container or parts != [f"{container}.{index}" for index in range(len(parts))]


class Checkpoint:
    """A stack of linear layers, which plays the action of its greatest output."""

    def __init__(self, path: str, activation: str | None) -> None:
        self.name = path
        self.observation_space: spaces.Space | None = None
        """That of the environment which it was last fitted to."""
        self._layers = needs("snake_agents.policies.checkpoint_files", "train").read_layers(path)
        self.sizes = [self._layers[0].weight.shape[1], *(len(layer.weight) for layer in self._layers)]
        self.inputs, self.outputs = self.sizes[0], self.sizes[-1]
        self.has_tutorials_ends = (self.inputs, self.outputs) == TUTORIAL_ENDS
        self.description = f"linear layers, {'-'.join(map(str, self.sizes))}"
        names = [layer.name for layer in self._layers]
        joined = [(before, after) for before, after in pairwise(names) if _are_joined(before, after, names)]
        self._activated = set(names[1:]) - {after for _, after in joined}
        """The layers that have an activation before them."""
        if activation is not None:
            self._activation = one_of("activation", str(activation).lower().replace("-", "_"), ACTIVATIONS)
            self.description += f", with the activation {self._activation}"
        elif self.has_tutorials_ends and names == TUTORIAL_LAYERS:
            self._activation = "relu"
            self.description += ", with ReLU between them, since they have the names of the tutorial's layers"
        elif self._activated:
            raise ValueError(
                f"{path} does not say what lies between its layers: give --activation, or activation= to load(). "
                f"It is one of {', '.join(ACTIVATIONS)}"
            )
        for before, after in joined:
            self.description += f", and nothing between layers {before} and {after}"

    def predict(self, observation: Any, **ignored: Any) -> tuple[Any, None]:
        """As in Stable-Baselines3: an action, or one for each of a batch of observations; and None."""
        import torch
        from torch.nn import functional

        space = self.observation_space
        given = np.asarray(observation)
        if isinstance(space, spaces.Discrete):
            rows = np.arange(self.inputs) == given.reshape(-1, 1) - space.start
        else:
            rows = given.reshape(-1, self.inputs)
        values = torch.tensor(rows, dtype=torch.float32)
        for layer in self._layers:
            if layer.name in self._activated and self._activation != "none":
                values = getattr(functional, self._activation)(values)
            values = functional.linear(values, layer.weight, layer.bias)
        actions = values.numpy().argmax(axis=1)
        is_one = given.shape == ((self.inputs,) if space is None else space.shape)
        return actions[0] if is_one else actions, None

    def fits(self, observations: spaces.Space, actions: spaces.Space) -> bool:
        """A `Box` is flattened, and a `Discrete` is made one-hot."""
        is_flat = isinstance(observations, spaces.Box | spaces.Discrete)
        return is_flat and spaces.flatdim(observations) == self.inputs and actions == spaces.Discrete(self.outputs)

    def is_trained(self) -> bool:
        """PyTorch starts a layer's weights within 1 ÷ √inputs of 0."""
        return any(layer.weight.abs().max() > layer.weight.shape[1] ** -0.5 for layer in self._layers)


class CheckpointPolicy(Policy):
    agent: Checkpoint
    uses_masks = False

    def __init__(self, checkpoint: Checkpoint) -> None:
        super().__init__(checkpoint)
        self.network = checkpoint.description
        self.origin = Provenance.CHECKPOINT if checkpoint.is_trained() else Provenance.UNTRAINED_CHECKPOINT
        self.likely_game = TUTORIAL_ID if checkpoint.has_tutorials_ends else None

    def needs_batch(self, environment: Environment) -> bool:
        return True

    def enter(self, environment: Environment) -> None:
        fitting.check_sizes_fit(self.agent, environment)
        super().enter(environment)
        self.agent.observation_space = environment.space("observation_space")

    def loaded(self, env: Any) -> Checkpoint:
        if env is not None:
            self.enter(Environment(env))
        return self.agent

    def act(self, observation: Any, playing: np.ndarray) -> Any:
        if self.playing_in.is_single:
            return self.agent.predict(observation)[0]
        actions = np.zeros(len(playing), np.int64)
        actions[playing], _ = self.agent.predict(np.asarray(observation)[playing])
        return actions
