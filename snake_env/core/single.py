"""One game as a Gymnasium environment."""

from typing import Any

import gymnasium as gym
import numba
import numpy as np

from snake_env.core.base import RENDER_MODES, EnvBase
from snake_env.core.checks import whole
from snake_env.core.handle import bind, hold
from snake_env.core.loop import ENDINGS, PLAYING, RESTART, STARVED, WIN, is_terminal
from snake_env.core.stream import stream_of

_USUAL_ACTIONS = (int, np.int64)
_TERMINAL = [is_terminal(ending) for ending in range(len(ENDINGS))]


class SingleEnv(EnvBase, gym.Env):
    """One game of `_batch_class`, whose arguments are `kwargs`."""

    metadata = {"render_modes": RENDER_MODES}

    def __init__(self, render_mode: str | None = None, **kwargs: Any) -> None:
        self._make_batch(1, render_mode, kwargs)
        batch = self._batch
        self.observation_space, self.action_space = batch.observation_space, batch.action_space
        self._playing = False
        self._connect(np.zeros((1, *batch.shape), batch.dtype), np.zeros((1, batch.actions), np.int8))

    def _connect(self, observations: np.ndarray, masks: np.ndarray) -> None:
        batch = self._batch
        self._buffers, self._mask = (observations, masks), masks[0]
        self._observe = observations[0].copy if batch.shape else observations.item
        self._compiled_move = bind(batch.kernels.step_one, hold((batch.world, observations, masks)), numba.int64)
        self._expect_generator()

    def _expect_generator(self) -> None:
        """Only the next move looks for a new generator, so that the others pay nothing for it."""
        self._move = self._compiled_move if self._np_random is self._seeded_by else self._seed_and_move

    def _seed_and_move(self, action: int) -> tuple[float, int, int]:
        if self._np_random is not self._seeded_by:
            self._seed(None)
        self._move = self._compiled_move
        return self._move(action)

    def __getstate__(self) -> dict[str, Any]:
        # Views and the compiled handle would still point at this environment's arrays.
        return {**super().__getstate__(), "_mask": None, "_observe": None, "_move": None, "_compiled_move": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self._connect(*self._buffers)

    def reset(self, *, seed: int | None = None, options: dict | None = None) -> tuple[Any, dict[str, Any]]:
        """Start a new game, and return its observation and info.

        Args:
            seed: The same seed gives the same game. Without one, the random numbers go on from the last game.
            options: Not used.
        """
        batch = self._batch
        if seed is not None or self._np_random is not self._seeded_by or not self._started:
            self._seed(seed)
        if batch.tape is not None:
            batch.tape.before_restart(True)
        self._move(RESTART)
        self._started = self._playing = True
        return self._observe(), self._info(PLAYING, 0)

    def _seed(self, seed: int | None) -> None:
        """Without a seed, take `np_random_seed`, or draw one from a generator that the user gave."""
        if seed is None:
            seed = self._own_seed() or int(self.np_random.integers(2**63))
        else:
            super().reset(seed=whole("seed", seed, 0))
        self._batch.world.games["stream"], self._seeded_by = stream_of(seed), self.np_random

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        """Make a move, and return the observation, the reward, terminated, truncated and info.

        `info` has "action_mask", "is_success" and "ending", which is `Ending.PLAYING` until the game ends
        (in the -v0 ids, ""). After the end, a step warns and does nothing.
        """
        batch = self._batch
        if type(action) not in _USUAL_ACTIONS or not 0 <= action < batch.actions:
            action = whole("action", action, 0, batch.actions - 1)
        if self._playing:
            if batch.tape is not None:
                batch.tape.before_step(action)
            reward, ending, points = self._move(action)
            self._playing = ending == PLAYING
        else:
            game = self._running().world.games[0]
            reward, ending, points = 0.0, int(game.ending), int(game.points)
            gym.logger.warn("step() was called after the game ended, and did nothing; call reset() first")
        return self._observe(), reward, _TERMINAL[ending], ending >= STARVED, self._info(ending, points)

    def _info(self, ending: int, points: int) -> dict[str, Any]:
        """Every reset and step ends here, so a window is kept up to date here too."""
        if self.render_mode == "human":
            self.render()
        batch = self._batch
        # A plain int, since Gymnasium's own batches would gather members of an enum in an array of objects.
        reported = ending if batch.numeric_info else ENDINGS[ending]
        info = {"action_mask": self._mask.copy(), "is_success": ending == WIN, "ending": reported}
        if key := batch.points_key:
            info[key] = points
        return info

    def action_masks(self) -> np.ndarray:
        """True for each action that does not lose at once; all True where every action does."""
        self._running()
        return self._mask.astype(np.bool_)

    def render(self) -> Any:
        """The game as text ("ansi") or as a (height, width, 3) uint8 image ("rgb_array"). In other modes, None."""
        frames = self._frames()
        return frames and frames[0]

    def close(self) -> None:
        """Close the window, if there is one."""
        self._close_window()
