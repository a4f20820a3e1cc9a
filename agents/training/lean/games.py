"""The games that lean-ppo plays, with what its recipe adds to them: a loss that grows, and rewinding."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from snake_agents.games.recipe import Recipe
from snake_agents.games.spec import GameSpec
from snake_agents.games.training import Training

LOSS_GROWS = 0.2, 0.7
"""Between these shares of the training. A learner that fears a loss from the start never learns to eat."""
REWINDS_FROM = 0.15
HUNGRY_FROM = 0.25
"""Of the patience. That is as many moves as the board has cells, from which the window shows full hunger."""
STEPS_A_SAVE, SAVES, NEAREST_SAVES = 16, 5, (1, 2)
"""So a game goes on from 16 to 48 moves before its crash, and may go further back if it soon crashes again."""


class Games:
    """`recipe.games` games, shared evenly among `specs`. One that has ended starts again at the next step.

    Crashes become rare as an agent learns. Rewinding keeps them in the data: a game that has crashed waits, as if it
    had just ended, until the states are next saved. It then goes on from shortly before its crash, with other food.
    """

    def __init__(self, specs: Sequence[GameSpec], recipe: Recipe, seed: int) -> None:
        self.count, self.shape = recipe.games, specs[0].sample.shape
        self._recipe, self._random = recipe, np.random.default_rng([seed, 1])
        self._envs, self._slots = [], []
        self._hunger, self._eaten, self._patience = np.zeros((3, self.count), np.int64)
        for spec, slots in zip(specs, np.array_split(np.arange(self.count), len(specs)), strict=True):
            if len(slots):
                self._envs.append(spec.make(len(slots)))
                self._slots.append(slice(int(slots[0]), int(slots[-1]) + 1))
                self._patience[slots] = spec.kwargs["patience"]
        self.allowed = np.zeros((self.count, specs[0].sample.actions), np.bool_)
        self.ended = np.zeros(self.count, np.bool_)
        self._observations = []
        for env, part in zip(self._envs, self._slots, strict=True):
            observations, info = env.reset(seed=seed + part.start)
            self._observations.append(observations)
            self.allowed[part] = info["action_mask"]
        self._loss, self._loss_factor = Training.of(specs[0]).loss_reward, 1.0
        self._rewind_chance, self._steps = 0.0, 0
        self._is_waiting = np.zeros(self.count, np.bool_)
        self._saves = [Saves() for _ in self._envs]

    def reach(self, share_done: float) -> None:
        self._loss_factor = float(np.interp(share_done, LOSS_GROWS, (1, self._recipe.loss_growth)))
        self._rewind_chance = self._recipe.rewind if share_done >= REWINDS_FROM else 0.0

    def observations(self, wanted: np.ndarray) -> np.ndarray:
        """Those of the games that `wanted` marks."""
        parts = [seen[wanted[part]] for seen, part in zip(self._observations, self._slots, strict=True)]
        return parts[0] if len(parts) == 1 else np.concatenate(parts)

    def step(self, actions: np.ndarray) -> np.ndarray:
        """Make a move in each game, and return the rewards. Starving costs what a crash does."""
        rewards = np.empty(self.count)
        crashed, starved = np.empty((2, self.count), np.bool_)
        eaten = np.empty(self.count, np.int64)
        for number, (env, part) in enumerate(zip(self._envs, self._slots, strict=True)):
            self._observations[number], rewards[part], terminated, starved[part], info = env.step(actions[part])
            self.allowed[part], self.ended[part] = info["action_mask"], terminated | starved[part]
            crashed[part] = terminated & ~info["is_success"]
            eaten[part] = info["food_eaten"]
        self._steps += 1
        if self.ended.any():
            rewards[starved] += self._loss
            rewards[crashed | starved] += self._loss * (self._loss_factor - 1)
        if self._recipe.hunger_cost:
            rewards += self._for_hunger(eaten)
        rewards[self._is_waiting] = 0
        if self._rewind_chance and crashed.any():
            self._is_waiting[crashed] |= self._random.random(crashed.sum()) < self._rewind_chance
        self.ended |= self._is_waiting
        return rewards

    def _for_hunger(self, eaten: np.ndarray) -> np.ndarray:
        """On a large board, the discount hides a starving that is so far off. So its cost is paid move by move."""
        self._hunger = np.where((eaten == self._eaten) & ~self.ended, self._hunger + 1, 0)
        self._eaten = eaten
        a_move = self._recipe.hunger_cost * self._loss * self._loss_factor * (1 - self._recipe.gamma)
        return np.where(self._hunger >= HUNGRY_FROM * self._patience, a_move, 0)

    def rewind_if_due(self) -> None:
        if not self._rewind_chance or self._steps % STEPS_A_SAVE:
            return
        for number, (env, part, saves) in enumerate(zip(self._envs, self._slots, self._saves, strict=True)):
            saves.add(env.get_state(), self.ended[part] & ~self._is_waiting[part])
            waiting = np.flatnonzero(self._is_waiting[part])
            if len(waiting):
                saves.go_back(waiting, 1 + self._random.choice(NEAREST_SAVES, len(waiting)))
                self._observations[number] = env.set_state(saves.states[0], seed=int(self._random.integers(2**62)))
                self.allowed[part], self.ended[part] = env.action_masks(), saves.ended[0]
        self._is_waiting[:] = False


class Saves:
    """The latest states of one vector environment, the newest first, and whether each game had just ended."""

    states: Any = None
    ended: Any = None

    def add(self, states: np.ndarray, ended: np.ndarray) -> None:
        if self.states is None:
            self.states, self.ended = np.stack([states] * SAVES), np.stack([ended] * SAVES)
        self.states = np.concatenate([states[None], self.states[:-1]])
        self.ended = np.concatenate([ended[None], self.ended[:-1]])

    def go_back(self, slots: np.ndarray, saves: np.ndarray) -> None:
        """Forget so many of the newest saves of each of these games."""
        older = np.minimum(np.arange(SAVES)[:, None] + saves, SAVES - 1)
        self.states[:, slots], self.ended[:, slots] = self.states[older, slots], self.ended[older, slots]
