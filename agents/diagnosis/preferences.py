"""Which option a learner prefers in each copy of a puzzle's choice, read from its play."""

from typing import NamedTuple, Self

import numpy as np

from snake_env.puzzles import tries_both_options

CLEAR_ERRORS, CHANGE_ERRORS = 2, 3
"""In standard errors: how far a preference must be from a coin's to be clear, and from another to differ from it."""
STRONG_SHARE, FAIR_SHARE = 0.75, 0.6
SHORTEST_WINDOW, WINDOWS, FEWEST_CHOICES = 512, 16, 8
"""A strong preference is read from the last sixteenth of the play, with at least so many steps, and choices a copy."""


class Preference(NamedTuple):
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
    def is_weak(self) -> bool:
        """Whether it still takes both options often in every copy, as an untrained policy does."""
        return bool(np.maximum(self.shares, 1 - self.shares).max() < STRONG_SHARE)

    @property
    def share(self) -> float:
        return float(self.shares.mean())

    def is_above(self, other: Self) -> bool:
        error = np.sqrt(np.sum(self.errors**2 + other.errors**2)) / self.copies
        return bool(self.share - other.share > CHANGE_ERRORS * error)


def in_thirds(steps: np.ndarray, copies: int) -> list[Preference]:
    return [_preference(third, copies) for third in np.array_split(steps, 3)]


def is_strongly_right(steps: np.ndarray, copies: int) -> bool:
    window = max(SHORTEST_WINDOW, len(steps) // WINDOWS)
    last = _preference(steps[-window:], copies)
    if not last.is_all_right or last.shares.min() < STRONG_SHARE:
        return False
    before = _preference(steps[-2 * window : -window], copies)
    is_lasting = before.share >= FAIR_SHARE and not before.is_above(last)
    return is_lasting and tries_both_options(steps)  # An untrained network may be lucky.


def is_steadily_right(steps: np.ndarray, copies: int) -> bool:
    """A learner that still explores most of the time has only a slight preference, so that must last."""
    _, before, last = in_thirds(steps, copies)
    return before.is_all_right and last.is_all_right and not before.is_above(last)


def untried_copies(steps: np.ndarray, copies: int) -> int:
    """The number in which it never once took the right option."""
    return int(np.isin(range(copies), steps["copy"][steps["right"] == 1], invert=True).sum())


def has_learned_the_fork(steps: np.ndarray, copies: int) -> bool:
    """Until it has, the fork really is worth little to it. The fork's best option is its second."""
    for third in np.array_split(steps, 3)[1:]:
        firsts = third["right"][third["copy"] >= copies]
        if firsts.size and 1 - firsts.mean() < STRONG_SHARE:
            return False
    return True


def _preference(steps: np.ndarray, copies: int) -> Preference:
    is_choice = (steps["copy"] >= 0) & (steps["copy"] < copies)
    chosen_in = steps["copy"][is_choice]
    counts = np.bincount(chosen_in, minlength=copies)
    right = np.bincount(chosen_in, steps["right"][is_choice], minlength=copies)
    is_seen = counts >= FEWEST_CHOICES
    counts = np.maximum(counts, 1)
    return Preference(np.where(is_seen, right / counts, 0.5), 0.5 / np.sqrt(counts))
