"""The part of a game that puts it in words, for a language model."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from snake_agents.games.analysis import Analysis
from snake_agents.games.blunders import Patience, regrets_of
from snake_agents.games.part import Part

DETOUR_SHARE, KEPT_SHARE = 0.4, 0.25
"""In the games that questions come from: how often a move is random, and how many positions are used."""


class Prompts(Part):
    has_few_positions = False
    """Whether one call of `positions` gives them all."""
    time_left = "Moves left"

    def moves(self) -> list[str]:
        """The name of each action: one word in lower case, or a number."""
        raise ValueError(f"{self.spec.name} cannot be played in words")

    def describe(self, batch: Any, slot: int) -> str:
        """The rules, the aim, the position and what each move does, in ASCII."""
        raise NotImplementedError

    def greed(self, batch: Any, slots: np.ndarray) -> np.ndarray:
        """(slots, actions): a cost for each action, of which the greedy rule takes the lowest."""
        raise NotImplementedError

    def forfeit_reward(self, batch: Any) -> float:
        """For giving up the first game of `batch`. Giving up must never pay better than playing on."""
        raise NotImplementedError

    def prompt(self, batch: Any, slot: int) -> str:
        choices = ", ".join(self.moves())
        (left,) = Patience.of(self.spec).moves_left(batch, np.array([slot]))
        request = f'End your reply with a line "Answer: <move>", with one of: {choices}.'
        return f"{self.describe(batch, slot)}\n\n{self.time_left}, counting this one: {left}.\n{request}"

    def positions(self, games: int, rng: np.random.Generator) -> Iterator[tuple[Any, np.ndarray]]:
        """A batch and some of its slots, again and again, in games whose moves keep a sure win but are often slow."""
        batch, expert = self.spec.batch(games), self.spec.player(self.spec.expert().name, range(games))
        batch.begin(rng.integers(2**63, size=games).tolist())
        while len(slots := batch.playing()):
            batch.world.games[Patience.of(self.spec).clock] = 0  # So that a position makes only one question.
            yield batch, slots[rng.random(len(slots)) < KEPT_SHARE]
            regrets = regrets_of(expert.costs(batch, slots), Analysis.of(self.spec).tolerance)
            is_detour = rng.random((len(slots), 1)) < DETOUR_SHARE
            is_allowed = np.where(is_detour, regrets < np.inf, regrets == 0)
            batch.advance(slots, _random_among(is_allowed, rng))


def _random_among(is_allowed: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """An allowed action for each row, or any action in a row that has none."""
    return (is_allowed + rng.random(is_allowed.shape)).argmax(axis=1)
