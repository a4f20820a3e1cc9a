"""The games that a run trains on, which may be on several boards."""

from collections.abc import Sequence

import numpy as np

from snake_agents.games.spec import GameSpec


class Games:
    """`count` games, shared evenly among `specs`. One that has ended starts again at the next step."""

    def __init__(self, specs: Sequence[GameSpec], count: int, seed: int) -> None:
        self._envs = []
        self._slots = []
        for spec, slots in zip(specs, np.array_split(np.arange(count), len(specs)), strict=True):
            if len(slots):
                self._envs.append(spec.make(len(slots)))
                self._slots.append(slice(int(slots[0]), int(slots[-1]) + 1))
        self.count, self.shape = count, specs[0].sample.shape
        self.allowed = np.zeros((count, specs[0].sample.actions), np.bool_)
        self.ended = np.zeros(count, np.bool_)
        self._observations = []
        for env, part in zip(self._envs, self._slots, strict=True):
            observations, info = env.reset(seed=seed + part.start)
            self._observations.append(observations)
            self.allowed[part] = info["action_mask"]

    def observations(self, wanted: np.ndarray) -> np.ndarray:
        """Those of the games that `wanted` marks."""
        parts = [seen[wanted[part]] for seen, part in zip(self._observations, self._slots, strict=True)]
        return parts[0] if len(parts) == 1 else np.concatenate(parts)

    def step(self, actions: np.ndarray) -> np.ndarray:
        """Make a move in each game, and return the rewards."""
        rewards = np.empty(self.count)
        for number, (env, part) in enumerate(zip(self._envs, self._slots, strict=True)):
            self._observations[number], rewards[part], terminated, truncated, info = env.step(actions[part])
            self.allowed[part], self.ended[part] = info["action_mask"], terminated | truncated
        return rewards
