"""Which way a learner leans in each copy of a puzzle's choice, read from its play."""

from typing import NamedTuple, Self

import numpy as np

from snake_env.puzzles import NO_CHOICE, tries_both_options

CLEAR_ERRORS, CHANGE_ERRORS = 2, 3
"""In standard errors: how far a lean must be from a coin's to be clear, and from another to differ from it."""
STRONG_SHARE, FAIR_SHARE = 0.75, 0.6
SHORTEST_WINDOW, WINDOWS, FEWEST_CHOICES = 512, 16, 8
"""A strong lean is read from the last sixteenth of the play, with at least so many steps, and choices of each copy."""


class Leaning(NamedTuple):
    shares: np.ndarray
    """Of right choices, in each copy."""
    errors: np.ndarray

    @classmethod
    def of_agent(cls, shares: list[float]) -> Self:
        """An agent's own answers are clear from a fair share on."""
        return cls(np.array(shares), np.full(len(shares), (FAIR_SHARE - 0.5) / CLEAR_ERRORS))

    @property
    def copies(self) -> int:
        return len(self.shares)

    @property
    def right(self) -> int:
        """The number of copies in which it clearly prefers the right option."""
        return int(np.sum(self.shares >= 0.5 + CLEAR_ERRORS * self.errors))

    @property
    def wrong(self) -> int:
        return int(np.sum(self.shares <= 0.5 - CLEAR_ERRORS * self.errors))

    @property
    def is_all_right(self) -> bool:
        return self.right == self.copies

    @property
    def is_all_wrong(self) -> bool:
        return self.wrong == self.copies

    @property
    def share(self) -> float:
        return float(self.shares.mean())

    def is_above(self, other: Self) -> bool:
        error = np.sqrt(np.sum(self.errors**2 + other.errors**2)) / self.copies
        return bool(self.share - other.share > CHANGE_ERRORS * error)


class Decisions:
    """Those that were made in some steps of a puzzle."""

    def __init__(self, steps: np.ndarray, copies: int) -> None:
        self._steps, self._copies = steps, copies

    def last_thirds(self) -> tuple[Leaning, Leaning]:
        return self._last_two(len(self._steps) // 3)

    def is_strongly_right(self) -> bool:
        before, last = self._last_two(max(SHORTEST_WINDOW, len(self._steps) // WINDOWS))
        is_strong = last.is_all_right and last.shares.min() >= STRONG_SHARE
        is_lasting = before.share >= FAIR_SHARE and not before.is_above(last)
        return is_strong and is_lasting and tries_both_options(self._steps)  # An untrained network may be lucky.

    def is_steadily_right(self) -> bool:
        """A learner that still explores most of the time leans only a little, so its lean must last."""
        before, last = self.last_thirds()
        return before.is_all_right and last.is_all_right and not before.is_above(last)

    def _last_two(self, window: int) -> tuple[Leaning, Leaning]:
        last = max(len(self._steps) - window, 0)
        return self._leaning(self._steps[max(last - window, 0) : last]), self._leaning(self._steps[last:])

    def _leaning(self, steps: np.ndarray) -> Leaning:
        choices = steps[steps["copy"] != NO_CHOICE]
        counts = np.bincount(choices["copy"], minlength=self._copies)
        right = np.bincount(choices["copy"], choices["right"], minlength=self._copies)
        is_seen = counts >= FEWEST_CHOICES
        counts = np.maximum(counts, 1)
        return Leaning(np.where(is_seen, right / counts, 0.5), 0.5 / np.sqrt(counts))
