"""A network for boards that it has never seen."""

from typing import Any

import torch
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from torch import nn

from snake_env.ladders import MAX_ROLL


class Graph(BaseFeaturesExtractor):
    """Passes learned messages back along a ladders board's own moves, with one set of weights for all rounds.

    `layers` is (numbers on each square, rounds). The output describes where each roll would lead.
    """

    def __init__(self, space: Any, layers: tuple[int, ...]) -> None:
        width, self.rounds = layers[:2]
        super().__init__(space, MAX_ROLL * width)
        self.embed, self.update = nn.Linear(2, width), nn.Linear(width, width)

    def forward(self, observation: torch.Tensor) -> torch.Tensor:
        jumps, size = observation.long(), observation.shape[1] - 1
        games, squares = torch.arange(len(jumps))[:, None], torch.arange(size + 1)
        # Rolls past the end are shown the last square.
        landings = jumps[:, torch.arange(1, size + MAX_ROLL + 1).clamp(max=size)]
        own = self.embed(torch.stack([squares / size, (squares == size).float()], 1))
        state, rows = own.expand(len(jumps), -1, -1), (landings + games * (size + 1)).flatten()
        for _ in range(self.rounds):
            landed = state.flatten(0, 1).index_select(0, rows).view(len(jumps), -1, 1, own.shape[1])
            best = nn.functional.max_pool2d(landed.permute(0, 3, 1, 2), (MAX_ROLL, 1), 1).squeeze(3).mT
            state = best + torch.tanh(own + self.update(best))
        reached = landings.gather(1, jumps[:, :1] + torch.arange(MAX_ROLL))
        options = state[games, reached]
        return (options - options.mean(1, keepdim=True)).flatten(1)
