"""A batch of games: the object under the single, the vector and the SB3 environments."""

import math
from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from gymnasium import spaces

from snake_env._core.compile import need_compiler
from snake_env._core.loop import Kernels, Outcome
from snake_env._core.tape import Tape

MAX_BATCH_BYTES = 4 * 2**30


class Games(ABC):
    env_id: str
    points_key: str | None = None
    """The name in `info` of the game's points, if it has any."""
    fps: int

    kwargs: dict[str, Any]
    """Arguments, as JSON values, that make these games again."""
    world: Any
    observation_space: spaces.Space
    action_space: spaces.Discrete
    tape: Tape | None = None

    def _declare(self, count: int, observations: spaces.Space, actions: int, state_bytes: int) -> None:
        """Set the spaces, and refuse a batch that would not fit, before anything is allocated."""
        need_compiler()
        self.count, self.actions = count, actions
        self.observation_space, self.action_space = observations, spaces.Discrete(actions)
        self.shape, self.dtype = observations.shape or (), np.dtype(observations.dtype)
        size = count * (state_bytes + actions + math.prod(self.shape) * self.dtype.itemsize + 128)
        if size > MAX_BATCH_BYTES:
            raise ValueError(
                f"{count:,} games would take {size / 2**30:,.1f} GB, past the limit of "
                f"{MAX_BATCH_BYTES >> 30} GB; use fewer games or a smaller board"
            )

    def __getstate__(self) -> dict[str, Any]:
        """A copy is free to be played with: only the original is being recorded."""
        return {**self.__dict__, "tape": None}

    @property
    @abstractmethod
    def kernels(self) -> Kernels: ...

    @abstractmethod
    def text(self, i: int) -> str:
        """Game i for a terminal."""

    @abstractmethod
    def picture(self, i: int) -> np.ndarray:
        """Game i as a (height, width, 3) uint8 image."""

    def is_observation(self, observations: np.ndarray) -> bool:
        """Whether this game could have shown each row, which has the right shape. A wrapper's output seldom is."""
        return all(self.observation_space.contains(each) for each in observations)

    def read(self, observations: np.ndarray) -> None:
        """Put game i in the position that row i shows, or raise ValueError if that is not all of it."""
        raise ValueError("the observation does not show the whole position")

    def masks_from(self, observations: np.ndarray) -> np.ndarray:
        """The action masks of the positions shown, or ValueError if they cannot be told. This may `read` them."""
        self.read(observations)
        return self.masks()

    def blank(self) -> Outcome:
        """Fresh arrays for a step to fill, so that nothing returned is ever written to again."""
        n, empty = self.count, np.empty
        return Outcome(
            empty((n, *self.shape), self.dtype),
            empty((n, self.actions), np.int8),
            empty(n),
            empty(n, np.bool_),
            empty(n, np.bool_),
            empty(n, np.bool_),
            empty((n, 4), np.uint64),
            empty(n, np.int64),
        )

    def restart(self, chosen: np.ndarray) -> Outcome:
        if self.tape is not None:
            self.tape.before_restart(chosen)
        out = self.blank()
        self.kernels.restart(self.world, chosen, out)
        return out

    def look(self, observe: bool = True) -> tuple[np.ndarray, np.ndarray]:
        """The observations (if asked for) and the int8 masks of the games as they stand."""
        observation = np.empty((self.count * observe, *self.shape), self.dtype)
        mask = np.empty((self.count, self.actions), np.int8)
        self.kernels.look(self.world, observation, mask)
        return observation, mask

    def masks(self) -> np.ndarray:
        return self.look(observe=False)[1].view(np.bool_)
