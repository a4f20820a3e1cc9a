"""DAgger inside MaskablePPO: the student plays, and the oracle labels the positions that it reaches."""

from typing import Any

import numpy as np
import torch
from sb3_contrib import MaskablePPO

from snake_agents.games.player import HOPELESS
from snake_agents.games.spec import GameSpec
from snake_env.core import Batch

MAX_REGRET = 10.0
"""What a lost game counts as, in moves."""
TEMPERATURE = 0.3
"""Moves within about this much regret of the best share the teacher's weight."""


class Teacher:
    """Called with no arguments, it gives the regret of each action in each game of `batch` as it then stands."""

    def __init__(self, spec: GameSpec, batch: Batch) -> None:
        self._batch, self._slots = batch, np.arange(batch.count)
        self._expert = spec.player(spec.expert().name, range(batch.count))

    def __call__(self) -> np.ndarray:
        costs = np.minimum(self._expert.costs(self._batch, self._slots), HOPELESS)
        return costs - costs.min(axis=1, keepdims=True)


class ImitatingPPO(MaskablePPO):
    """MaskablePPO, except while it has a `teacher`.

    The value head learns from the rewards all along, so that PPO can take over with nothing to unlearn.
    """

    teacher: Teacher | None = None

    def collect_rollouts(self, *args: Any, **kwargs: Any) -> bool:
        self._regrets: list[np.ndarray] = []
        self._label()
        return super().collect_rollouts(*args, **kwargs)

    def _update_info_buffer(self, infos: Any, dones: Any = None) -> None:
        """SB3 calls this after each step, when the games stand at their next positions."""
        self._label()

    def _label(self) -> None:
        if self.teacher is not None and len(self._regrets) < self.n_steps:
            self._regrets.append(np.minimum(self.teacher(), MAX_REGRET).astype(np.float32))

    def train(self) -> None:
        if self.teacher is None:
            return super().train()
        policy: Any = self.policy
        buffer: Any = self.rollout_buffer
        policy.set_training_mode(True)
        self._update_learning_rate(policy.optimizer)
        columns = buffer.observations, buffer.action_masks > 0, buffer.returns, np.array(self._regrets)
        data = [torch.as_tensor(column).flatten(0, 1) for column in columns]
        for _ in range(self.n_epochs):
            for rows in torch.randperm(len(data[0])).split(self.batch_size):
                observations, allowed, returns, regrets = (column[rows] for column in data)
                features = policy.extract_features(observations)
                log_chances = policy.action_net(features).masked_fill(~allowed, -1e8).log_softmax(1)
                wanted = (-regrets / TEMPERATURE).masked_fill(~allowed, -1e8).softmax(1)
                # Cross-entropy finds the best move; expected regret says which mistakes matter.
                loss = (log_chances.exp() * regrets - wanted * log_chances).sum(1).mean()
                loss = loss + self.vf_coef * (policy.value_net(features).flatten() - returns).square().mean()
                policy.optimizer.zero_grad()
                loss.backward()
                torch.nn.utils.clip_grad_norm_(policy.parameters(), self.max_grad_norm)
                policy.optimizer.step()
        return None
