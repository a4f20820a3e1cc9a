"""One game as a Gymnasium environment."""

from typing import Any

import gymnasium as gym
import numpy as np

from snake_env._core.checks import whole
from snake_env._core.host import RENDER_MODES, Host
from snake_env._core.loop import ENDINGS, PLAYING, STARVED, WIN, is_terminal
from snake_env._core.stream import stream_of


class SingleEnv(Host, gym.Env):
    metadata = {"render_modes": RENDER_MODES}

    def __init__(self, render_mode: str | None = None, **kwargs: Any) -> None:
        self._host(1, render_mode, kwargs)
        games = self._games
        self.observation_space, self.action_space = games.observation_space, games.action_space
        self._observation = np.zeros((1, *games.shape), games.dtype)
        self._mask = np.zeros((1, games.actions), np.int8)
        self._seeded_by: np.random.Generator | None = None
        self._playing = False

    def reset(self, *, seed: int | None = None, options: dict | None = None) -> tuple[Any, dict[str, Any]]:
        games = self._games
        if seed is not None:
            seed = whole("seed", seed, 0)
            super().reset(seed=seed)
        elif self.np_random is not self._seeded_by:  # Never seeded, or given another generator.
            seed = int(self.np_random.integers(2**63))
        if seed is not None:
            games.world.games["stream"] = stream_of(seed)
            self._seeded_by = self.np_random
        if games.tape is not None:
            games.tape.before_restart(games.world.games)
        games.kernels.restart_one(games.world, self._observation, self._mask)
        self._started = self._playing = True
        observation, _, _, _, info = self._result(0.0, PLAYING, 0)
        return observation, info

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        games = self._games
        if type(action) is np.int64:
            action = int(action)
        if type(action) is not int or not 0 <= action < games.actions:
            action = whole("action", action, 0, games.actions - 1)
        if not self._playing:
            game = self._running().world.games[0]
            gym.logger.warn("step() was called after the game ended, and did nothing; call reset() first")
            return self._result(0.0, int(game.ending), int(game.points))
        if games.tape is not None:
            games.tape.before_step(games.world.games, action)
        return self._result(*games.kernels.step_one(games.world, action, self._observation, self._mask))

    def _result(self, reward: float, ending: int, points: int) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        games = self._games
        info = {"action_mask": self._mask[0].copy(), "is_success": ending == WIN, "ending": ENDINGS[ending]}
        if games.points_key:
            info[games.points_key] = points
        observation = self._observation[0].copy() if games.shape else self._observation.item()
        if self.render_mode == "human":
            self.render()
        if ending == PLAYING:
            return observation, reward, False, False, info
        self._playing = False
        return observation, reward, is_terminal(ending), ending >= STARVED, info

    def action_masks(self) -> np.ndarray:
        """True for each action that does not lose at once; all True where every action does."""
        self._running()
        return self._mask[0].astype(np.bool_)

    def render(self) -> Any:
        frames = self._frames()
        return frames and frames[0]

    def close(self) -> None:
        self._close_window()
