"""One game as a Gymnasium environment."""

from typing import Any

import gymnasium as gym
import numba
import numpy as np

from snake_env.core.base import RENDER_MODES, EnvBase
from snake_env.core.checks import whole
from snake_env.core.handle import bind, hold
from snake_env.core.loop import ENDINGS, PLAYING, RESTART, STARVED, WIN, is_terminal
from snake_env.core.seeding import SeededGame
from snake_env.core.stream import fresh_streams

_USUAL_ACTIONS = (int, np.int64)
_TERMINAL = [is_terminal(ending) for ending in range(len(ENDINGS))]


class SingleEnv(EnvBase, SeededGame, gym.Env):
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
        self._handle = hold((batch.world, observations, masks))
        self._compiled_move = bind(batch.kernels.step_one, self._handle, numba.int64)
        self._compiled_look: Any = None
        self._expect_generator()

    def _look(self) -> None:
        """Bring the observation and the mask up to date. Only those who set positions wait for this to compile."""
        if self._compiled_look is None:
            self._compiled_look = bind(self._batch.kernels.look_one, self._handle)
        self._compiled_look()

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
        bound = "_mask", "_observe", "_move", "_handle", "_compiled_move", "_compiled_look"
        return {**super().__getstate__(), **dict.fromkeys(bound)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self._connect(*self._buffers)

    def reset(self, *, seed: int | None = None, options: dict | None = None) -> tuple[Any, dict[str, Any]]:
        """Start a new episode, and return its observation and info.

        Args:
            seed: The same seed gives the same episode. Without one, the random numbers go on from the last.
            options: Where to start: `{"position": ...}` or `{"length": n}` in Snake, `{"square": n}` in the
                ladders games, or a blunder from a scorecard. See docs/states.md.
        """
        batch = self._batch
        start = None if options is None else batch.start_from(options)
        if seed is not None or self._np_random is not self._seeded_by or not self._started:
            self._seed(seed)
        if start is None:
            if batch.tape is not None:
                batch.tape.before_restart(True)
            _, _, points = self._move(RESTART)
        else:
            points = int(batch.restart(np.ones(1, np.bool_), {0: start}).points[0])
            self._look()
        self._started = self._playing = True
        return self._observe(), self._info(PLAYING, points)

    def get_state(self) -> np.ndarray:
        """The position and the random numbers to come, as a uint8 array for `set_state`."""
        self._running()
        if self._np_random is not self._seeded_by:
            self._seed(None)
        return self._states.save()[0]

    def set_state(self, state: np.ndarray, seed: int | None = None) -> Any:
        """Go back to a state, and return its observation. A bad state raises an error and changes nothing.

        Args:
            state: What `get_state` gave in this game on this board, or one row of a vector environment's.
            seed: Without one, the future is the same again. With one, the food and the dice to come are fresh.
        """
        batch = self._batch
        streams = None if seed is None else fresh_streams(seed, 1)
        self._states.restore(state, is_single=True)
        if streams is not None:
            batch.world.games["stream"] = streams
        self._look()
        self._seeded_by = self.np_random
        self._started, self._playing = True, not batch.world.games["over"][0]
        if self.render_mode == "human":
            self.render()
        return self._observe()

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        """Make a move, and return the observation, the reward, terminated, truncated and info.

        `info` has "action_mask", "is_success" and "ending", which is `Ending.PLAYING` until the episode ends.
        After the end, a step warns and does nothing.
        """
        batch = self._batch
        if type(action) not in _USUAL_ACTIONS or not 0 <= action < batch.actions:
            action = whole("action", action, 0, batch.actions - 1)
        if self._playing:
            if batch.tape is not None:
                batch.tape.before_step(action)
            reward, ending, points = self._move(action)
            self._playing = ending == PLAYING
            return self._observe(), reward, _TERMINAL[ending], ending >= STARVED, self._info(ending, points)
        game = self._running().world.games[0]
        ending, points = int(game.ending), int(game.points)
        gym.logger.warn("step() was called after the episode ended, and did nothing; call reset() first")
        return self._observe(), 0.0, _TERMINAL[ending], not _TERMINAL[ending], self._info(ending, points)

    def _info(self, ending: int, points: int) -> dict[str, Any]:
        """Every reset and step ends here, so a window is kept up to date here too."""
        if self.render_mode == "human":
            self.render()
        # A plain int, since Gymnasium's own batches would gather members of an enum in an array of objects.
        info = {"action_mask": self._mask.copy(), "is_success": ending == WIN, "ending": ending}
        if key := self._batch.points_key:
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
