"""Gymnasium's `np_random`, for games that draw from streams of their own."""

from typing import Any

import numpy as np
from gymnasium.utils import seeding

from snake_env.core.batch import Batch
from snake_env.core.checks import brief

UNKNOWN_SEED = -1


class Seeded:
    """Streams start from a seed or from `np_random`, and start again whenever that is replaced.

    A new generator is drawn from at the next step or reset, not at once. So `reset` finds it
    untouched, and copies that are given the same generator still get different futures.
    """

    _batch: Batch
    _np_random: Any
    _np_random_seed: Any
    _seeded_by: np.random.Generator | None = None
    _unseeded_state: Any = None

    @property
    def np_random(self) -> np.random.Generator:
        """The generator that unseeded games start from. Replace it to give a game in play a new future."""
        if self._np_random is None:
            self._np_random, self._np_random_seed = seeding.np_random()
            self._unseeded_state = self._np_random.bit_generator.state
        return self._np_random

    @np_random.setter
    def np_random(self, generator: np.random.Generator) -> None:
        if generator is not None and not hasattr(generator, "integers"):
            raise TypeError(f"np_random must be a Generator, as from np.random.default_rng(), not {brief(generator)}")
        self._np_random, self._np_random_seed = generator, UNKNOWN_SEED
        self._expect_generator()

    @property
    def np_random_seed(self) -> int:
        """The seed that `np_random` was made from, or -1 if it was given as a generator."""
        _ = self.np_random  # The seed is made with it.
        return UNKNOWN_SEED if self._np_random_seed is None else self._np_random_seed

    def _expect_generator(self) -> None:
        """Called when `np_random` has been replaced, for an environment whose step does not look."""

    def _own_seed(self) -> int | None:
        """`np_random_seed`, if the user has neither chosen the generator nor touched it."""
        seed = self.np_random_seed
        untouched = seed != UNKNOWN_SEED and self.np_random.bit_generator.state == self._unseeded_state
        return seed if untouched else None
