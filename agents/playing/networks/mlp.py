"""The usual trunk of a network. SB3 puts linear heads on it, for the policy and the value, or for Q."""

import torch
from gymnasium import spaces
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from torch import nn

PASSED = -1
"""Where the heads find the input that is passed on to them."""


class Mlp(BaseFeaturesExtractor):
    """ReLU layers. The input numbered `passed`, if any, also reaches the heads, as their last."""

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
