"""DAgger inside MaskablePPO: the student plays, and the oracle labels the positions that it reaches."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from torch import Tensor

MAX_REGRET = 10.0
"""What a lost game counts as, in moves."""
TEMPERATURE = 0.3
"""Moves within about this much regret of the best share the teacher's weight."""
TRAP_MARGIN = 8.0


class ImitatingPPO(MaskablePPO):
    """MaskablePPO, except while it has a `teacher`, which gives the regret of each action in each game.

    The value head learns from the rewards all along, so that PPO can take over with nothing to unlearn.
    """

    teacher: Callable[[], np.ndarray] | None = None
    traps: Callable[[], np.ndarray] | None = None
    """While this marks the actions that are traps, PPO also learns to keep clear of them."""

    def collect_rollouts(self, *args: Any, **kwargs: Any) -> bool:
        self._labels: list[np.ndarray] = []
        self._label()
        return super().collect_rollouts(*args, **kwargs)

    def _update_info_buffer(self, infos: Any, dones: Any = None) -> None:
        """SB3 calls this after each step, when the games stand at their next positions."""
        self._label()

    def _label(self) -> None:
        labeller = self.teacher or self.traps
        if labeller is not None and len(self._labels) < self.n_steps:
            self._labels.append(np.minimum(labeller(), MAX_REGRET).astype(np.float32))

    def train(self) -> None:
        if self.teacher is not None:
            self._learn_from_labels(self._imitation_loss, self.n_epochs, only_mixed=False)
            return
        if self.traps is not None:
            self._learn_from_labels(self._trap_loss, 1, only_mixed=True)
        super().train()

    def _learn_from_labels(self, loss: Callable[..., Tensor], epochs: int, only_mixed: bool) -> None:
        """With `only_mixed`, only from the positions whose allowed actions differ in their labels."""
        policy: Any = self.policy
        buffer: Any = self.rollout_buffer
        policy.set_training_mode(True)
        self._update_learning_rate(policy.optimizer)
        allowed, labels = buffer.action_masks > 0, np.array(self._labels)
        chosen = np.ones(allowed.shape[:2], np.bool_)
        if only_mixed:
            chosen = (allowed & (labels > 0)).any(axis=2) & (allowed & (labels == 0)).any(axis=2)
        data = [torch.as_tensor(column[chosen]) for column in (buffer.observations, allowed, buffer.returns, labels)]
        for _ in range(epochs if chosen.any() else 0):
            for rows in torch.randperm(len(data[0])).split(self.batch_size):
                observations, *rest = (column[rows] for column in data)
                policy.optimizer.zero_grad()
                loss(policy.extract_features(observations), *rest).backward()
                torch.nn.utils.clip_grad_norm_(policy.parameters(), self.max_grad_norm)
                policy.optimizer.step()

    def _imitation_loss(self, features: Tensor, allowed: Tensor, returns: Tensor, regrets: Tensor) -> Tensor:
        """Cross-entropy finds the best move; expected regret says which mistakes matter."""
        log_chances = self.policy.action_net(features).masked_fill(~allowed, -1e8).log_softmax(1)
        wanted = (-regrets / TEMPERATURE).masked_fill(~allowed, -1e8).softmax(1)
        loss = (log_chances.exp() * regrets - wanted * log_chances).sum(1).mean()
        return loss + self.vf_coef * (self.policy.value_net(features).flatten() - returns).square().mean()

    def _trap_loss(self, features: Tensor, allowed: Tensor, returns: Tensor, traps: Tensor) -> Tensor:
        """A margin, so that there is something to learn even where the trap is not the move played."""
        logits = self.policy.action_net(features)
        safe = logits.masked_fill(~allowed | (traps > 0), -1e8).logsumexp(1, keepdim=True).detach()
        return (torch.relu(logits - safe + TRAP_MARGIN) * traps * allowed).sum(1).mean()
