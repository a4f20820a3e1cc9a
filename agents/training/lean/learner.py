"""PPO's updates, on the same network that Stable-Baselines3 would train."""

from collections.abc import Sequence
from typing import Any

import torch

from snake_agents.games.recipe import Recipe
from snake_agents.games.spec import GameSpec
from snake_agents.runs.networks import build_network
from snake_agents.training.lean.games import Games
from snake_agents.training.lean.muon import Muon
from snake_agents.training.lean.rollout import Choices, Rollouts, outputs

TINY = 1e-8
"""It keeps a spread or a weight above 0."""


def quickest_precision() -> torch.dtype:
    """bfloat16 where the processor multiplies it natively. Elsewhere it is far slower than float32."""
    has: dict[str, Any] = getattr(torch.cpu, "get_capabilities", dict)()
    return torch.bfloat16 if has.get("avx512_bf16") or has.get("amx_bf16") else torch.float32


class LeanLearner:
    """As `Sb3Learner`. `specs` are the run's own game, and then any others of its `mix`."""

    def __init__(self, specs: Sequence[GameSpec], recipe: Recipe, seed: int) -> None:
        self.recipe = recipe
        precision = quickest_precision() if recipe.bfloat16 else torch.float32
        self.network = build_network(recipe, specs[0], first_weights=seed)
        self._games = Games(specs, recipe, seed)
        self._rollouts = Rollouts(self._games, self.network, recipe, precision, seed)
        self._shuffler = torch.Generator().manual_seed(seed)

        hidden = [each for each in self.network.features_extractor.parameters() if each.ndim == 2]
        matrices = hidden if recipe.muon_factor else []
        others = [each for each in self.network.parameters() if all(each is not matrix for matrix in matrices)]
        self._adam, self._muon = torch.optim.Adam(others, eps=1e-5, fused=True), Muon(matrices, precision)
        self.optimizers: list[torch.optim.Optimizer] = [self._adam, self._muon]

    def learn(self, done: int) -> None:
        recipe, left = self.recipe, self.recipe.share_left(done)
        self._adam.param_groups[0]["lr"] = left * recipe.learning_rate
        self._muon.param_groups[0]["lr"] = left * recipe.learning_rate * recipe.muon_factor
        self._games.reach(1 - left)
        self._learn_from(self._rollouts.collect(), left * recipe.entropy)

    def _learn_from(self, choices: Choices, entropy_weight: float) -> None:
        """Minibatches are all of one size, so each epoch leaves out a few rows."""
        advantages = choices.advantages
        if len(advantages) < 2:
            return
        choices = choices._replace(advantages=(advantages - advantages.mean()) / (advantages.std() + TINY))
        sample = self._sample(choices.advantages)
        count, size = len(sample), min(self.recipe.batch, len(sample))
        weights = list(self.network.parameters())
        for _ in range(self.recipe.epochs):
            shuffled = sample[torch.randperm(count, generator=self._shuffler)]
            for rows in shuffled[: count - count % size].split(size):
                self.network.zero_grad()
                self._loss(choices.rows(rows), entropy_weight).backward()
                torch.nn.utils.clip_grad_norm_(weights, self.recipe.max_grad_norm)
                for optimizer in self.optimizers:
                    optimizer.step()

    def _sample(self, advantages: torch.Tensor) -> torch.Tensor:
        """The rows to learn from. Most moves turn out as expected and teach little, so surprises are drawn more often.

        That bias is not corrected. It makes a rare crash count for more, and importance weights won fewer episodes.
        """
        if self.recipe.sample_share == 1:
            return torch.arange(len(advantages))
        count = max(1, round(self.recipe.sample_share * len(advantages)))
        return torch.multinomial(advantages.abs() + TINY, count, generator=self._shuffler)

    def _loss(self, choices: Choices, entropy_weight: float) -> torch.Tensor:
        recipe = self.recipe
        log_chances, values = outputs(self.network, choices.observations, choices.allowed)
        ratios = (log_chances.gather(0, choices.actions[None])[0] - choices.log_chances).exp()
        clipped = ratios.clamp(1 - recipe.clip, 1 + recipe.clip)
        gain = torch.minimum(ratios * choices.advantages, clipped * choices.advantages).mean()
        value_error = (values - choices.returns).square().mean()
        entropy = -(log_chances.exp() * log_chances).sum(0).mean()
        return recipe.value_weight * value_error - gain - entropy_weight * entropy
