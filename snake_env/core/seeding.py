"""Gymnasium's `np_random`, for games that draw from streams of their own."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.utils import seeding

from snake_env.core.batch import Batch
from snake_env.core.checks import brief, items, whole
from snake_env.core.stream import stream_of

UNKNOWN_SEED = -1


class Seeded:
    """Streams start from a seed or from `np_random`, and start again whenever that is replaced.

    A new generator is drawn from at the next step or reset, not at once. So `reset` finds it
    untouched, and copies that are given the same generator still get different futures.
    """

    _batch: Batch
    _np_random: Any
    _np_random_seed: Any
    _started = False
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


class SeededGame(Seeded):
    def _seed(self, seed: int | None) -> None:
        """Without a seed, take `np_random_seed`, or draw one from a generator that the user gave."""
        if seed is None:
            seed = self._own_seed() or int(self.np_random.integers(2**63))
        else:
            self._np_random, self._np_random_seed = seeding.np_random(whole("seed", seed, 0))
        self._batch.world.games["stream"], self._seeded_by = stream_of(seed), self.np_random


class SeededBatch(Seeded):
    num_envs: int
    _game_seeds: Sequence[int] | None = None

    def _seed(self, seed: Any, chosen: np.ndarray) -> None:
        """`seed` is as in `reset`. A game that is not chosen, or whose seed is None, keeps its stream."""
        if seed is None:
            self._follow_generator()
            return
        numbered = np.ndim(seed) == 0
        if numbered:
            first = whole("seed", seed, 0)
            seeds: Sequence[Any] = range(first, first + self.num_envs)
        else:
            seeds = items("seed", seed, self.num_envs)
        streams = {i: stream_of(each) for i, each in enumerate(seeds) if each is not None and chosen[i]}
        if len(streams) < self.num_envs:
            self._follow_generator()
            seeds = [seeds[i] if i in streams else old for i, old in enumerate(self._seed_of_each())]
        if numbered:
            self._np_random, self._np_random_seed = seeding.np_random(first)
        if not self._started and len(streams) == self.num_envs:
            self._draw_streams()  # Unused, but where a first reset leaves np_random is part of the seeding.
        self._batch.world.games["stream"][list(streams)] = np.array(list(streams.values()), np.uint64)
        self._game_seeds, self._seeded_by = seeds, self.np_random

    def _follow_generator(self) -> None:
        """Start every game's stream again if `np_random` is new."""
        if self.np_random is self._seeded_by:
            return
        if (own := self._own_seed()) is not None:
            self._seed(own, np.ones(self.num_envs, np.bool_))
        else:
            self._batch.world.games["stream"] = self._draw_streams()
            self._keep_streams()

    def _draw_streams(self) -> np.ndarray:
        return self.np_random.integers(2**63, size=self.num_envs)

    def _keep_streams(self) -> None:
        """The streams have been set, and came from no seed."""
        self._game_seeds, self._seeded_by = None, self.np_random

    def _seed_of_each(self) -> Sequence[int]:
        if (own := self._own_seed()) is not None and not self._started:
            return range(own, own + self.num_envs)
        known = self._game_seeds if self._np_random is self._seeded_by else None
        return known or [UNKNOWN_SEED] * self.num_envs
