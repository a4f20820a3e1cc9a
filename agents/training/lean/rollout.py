"""Plays the games for a while. Only the moves at which there was a choice are kept to learn from."""

from typing import Any, NamedTuple

import numpy as np
import torch

from snake_agents.games.recipe import Recipe
from snake_agents.training.lean.games import Games

MASKED = -1e8
"""The logit of an action that is not allowed."""
ROWS_AT_ONCE = 32
"""The network gets a multiple of this many rows, because torch prepares each new shape of product afresh."""


class Choices(NamedTuple):
    """A row for each move that was chosen."""

    observations: torch.Tensor
    allowed: torch.Tensor
    actions: torch.Tensor
    log_chances: torch.Tensor
    advantages: torch.Tensor
    returns: torch.Tensor

    def rows(self, chosen: torch.Tensor) -> "Choices":
        return Choices(*(column.index_select(0, chosen) for column in self))


class Steps(NamedTuple):
    """Arrays of (steps, games)."""

    is_choice: np.ndarray
    values: np.ndarray
    """The network's, where there was a choice."""
    rewards: np.ndarray
    is_last: np.ndarray


def returns_of(steps: Steps, next_values: np.ndarray, gamma: float, gae_lambda: float) -> np.ndarray:
    """The λ-return of each step. A forced move has no value of its own, and passes on the return that follows it.

    Nothing follows a game's last move, even if it was cut off: a snake that starves has lost.
    """
    returns = np.empty_like(steps.rewards)
    following = next_values
    for t in reversed(range(len(returns))):
        returns[t] = steps.rewards[t] + gamma * np.where(steps.is_last[t], 0, following)
        blended = gae_lambda * returns[t] + (1 - gae_lambda) * steps.values[t]
        following = np.where(steps.is_choice[t], blended, returns[t])
    return returns


def outputs(network: Any, observations: torch.Tensor, allowed: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """The log chances (actions, n) and the values (n,). The hidden layers work in the precision of `observations`.

    Actions are the first axis, because torch is slow along a last axis as short as theirs.
    """
    with torch.autocast("cpu", enabled=observations.dtype == torch.bfloat16):
        features = network.features_extractor(observations)
    heads = network.action_net, network.value_net
    weights, biases = torch.cat([head.weight for head in heads]), torch.cat([head.bias for head in heads])
    found = torch.addmm(biases[:, None], weights, features.float().T)
    logits, values = found[:-1], found[-1]
    return logits.masked_fill(~allowed.T, MASKED).log_softmax(0), values


class Rollouts:
    def __init__(self, games: Games, network: Any, recipe: Recipe, precision: torch.dtype, seed: int) -> None:
        self._games, self._network, self._recipe = games, network, recipe
        self._random = np.random.default_rng(seed)
        room = (recipe.rollout + 1) * games.count + ROWS_AT_ONCE
        self._observations = torch.zeros((room, *games.shape), dtype=precision)
        self._allowed = torch.ones((room, games.allowed.shape[1]), dtype=torch.bool)
        self._kept = 0

    @torch.no_grad()
    def collect(self) -> Choices:
        """Play one rollout. The result holds until the next."""
        games, recipe = self._games, self._recipe
        shape = recipe.rollout, games.count
        steps = Steps(*(np.zeros(shape, kind) for kind in (np.bool_, np.float32, np.float32, np.bool_)))
        actions, log_chances = np.zeros(shape, np.int64), np.zeros(shape, np.float32)
        self._kept = 0
        for t in range(recipe.rollout):
            games.rewind_if_due()
            has_choice = sum(games.allowed.T) > 1  # Quicker than a sum along so short an axis.
            # A rollout may stop at a forced move, so the network must learn the values of some: those it starts at.
            is_choice = steps.is_choice[t] = (has_choice | (t == 0)) & ~games.ended
            actions[t] = games.allowed.argmax(axis=1)
            all_log_chances, steps.values[t, is_choice] = self._ask(is_choice)
            actions[t, is_choice], log_chances[t, is_choice] = self._draw(all_log_chances)
            steps.rewards[t] = games.step(actions[t])
            steps.is_last[t] = games.ended

        kept = self._kept
        _, next_values = self._ask(np.ones(games.count, np.bool_))
        returns = returns_of(steps, next_values, recipe.gamma, recipe.gae_lambda)
        columns = actions, log_chances, returns - steps.values, returns
        return Choices(
            self._observations[:kept],
            self._allowed[:kept],
            *(torch.from_numpy(column[steps.is_choice]) for column in columns),
        )

    def _ask(self, wanted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Keep the positions of these games, and return the network's log chances and values for them."""
        first, count = self._kept, int(np.count_nonzero(wanted))
        self._kept += count
        self._observations[first : self._kept] = torch.from_numpy(self._games.observations(wanted))
        self._allowed[first : self._kept] = torch.from_numpy(self._games.allowed[wanted])
        rows = slice(first, self._kept + -count % ROWS_AT_ONCE)
        log_chances, values = outputs(self._network, self._observations[rows], self._allowed[rows])
        return log_chances.numpy()[:, :count], values.numpy()[:count]

    def _draw(self, log_chances: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """An action for each column, and its log chance. Gumbel noise makes the best of them a fair sample."""
        actions = (log_chances + self._random.gumbel(size=log_chances.shape)).argmax(axis=0)
        return actions, log_chances[actions, np.arange(len(actions))]
