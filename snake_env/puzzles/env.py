"""A puzzle as a Gymnasium environment. It is plain Python, and looks to a learner as Snake-v1 does."""

from collections.abc import Sequence
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, SyncVectorEnv, VectorEnv
from gymnasium.wrappers import TimeLimit

from snake_env.core.checks import flag, one_of, whole
from snake_env.core.loop import PLAYING, STALLED, WIN
from snake_env.puzzles.log import log_step, open_log
from snake_env.puzzles.rules import CUT_OFF, ENDS, GOES_ON, OPTIONS, ORDERS, PUZZLES

ENDING_CODES = {GOES_ON: PLAYING, ENDS: WIN, CUT_OFF: STALLED}


def env_id_of(puzzle: str, discrete: bool) -> str:
    return f"snake_env/Puzzle{puzzle}{'Discrete' * discrete}-v0"


class PuzzleEnv(gym.Env):
    """The observation is the state as a one-hot row of float32, or with `discrete` as its number."""

    metadata = {"render_modes": ["ansi"], "render_fps": 1}

    def __init__(self, puzzle: str, discrete: bool = False, render_mode: str | None = None) -> None:
        self._puzzle, self._is_discrete = PUZZLES[one_of("puzzle", puzzle, PUZZLES)], flag("discrete", discrete)
        self.metadata = dict(self.metadata)  # Gymnasium's batches write their mode into it.
        views = len(self._puzzle.views)
        self.observation_space = spaces.Discrete(views) if discrete else spaces.Box(0, 1, (views,), np.float32)
        self.action_space = spaces.Discrete(OPTIONS)
        self.render_mode = render_mode
        self._state, self._order = "", 0
        self._next_game: str | None = None
        self._one_hot = np.eye(views, dtype=np.float32)
        self._start_bounds = np.cumsum(list(self._puzzle.starts.values()))[:-1]
        open_log()

    def observation_of(self, view: int) -> Any:
        return view if self._is_discrete else self._one_hot[view].copy()

    def reset(self, *, seed: int | None = None, options: dict | None = None) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        drawn = list(self._puzzle.starts)[self._start_bounds.searchsorted(self.np_random.random())]
        self._state = self._next_game if self._next_game and seed is None else drawn
        self._order, self._next_game = int(self.np_random.integers(len(ORDERS))), None
        return self.observation_of(self._view()), self._info(GOES_ON)

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        action = whole("action", action, 0, OPTIONS - 1)
        if not self._state:
            raise gym.error.ResetNeeded("call reset() first")
        moves, is_choice = self._puzzle.states[self._state]
        option = ORDERS[self._order][action] if is_choice else int(self.np_random.integers(len(moves)))
        move = moves[option]
        log_step(self._view(), option, move.outcome)
        self._state, self._next_game = move.shows, move.next_game
        terminated, truncated = move.outcome == ENDS, move.outcome == CUT_OFF
        return self.observation_of(self._view()), float(move.reward), terminated, truncated, self._info(move.outcome)

    def action_masks(self) -> np.ndarray:
        return np.ones(OPTIONS, np.bool_)

    def render(self) -> Any:
        return self._state if self.render_mode == "ansi" else None

    def _view(self) -> int:
        return self._puzzle.view(self._state, self._order)

    def _info(self, outcome: int) -> dict[str, Any]:
        """Snake's keys, for a script that logs them."""
        mask = np.ones(OPTIONS, np.int8)
        return {"action_mask": mask, "is_success": False, "ending": ENDING_CODES[outcome], "food_eaten": 0}


class PuzzleVectorEnv(SyncVectorEnv, VectorEnv):
    """Takes the arguments that Snake's batch does, so that the same call to `gym.make_vec` makes either."""

    def __init__(
        self,
        num_envs: int = 1,
        *,
        max_episode_steps: int | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        threads: int = 1,
        **kwargs: Any,
    ) -> None:
        def make() -> gym.Env:
            env = PuzzleEnv(**kwargs)
            return env if max_episode_steps in (None, -1) else TimeLimit(env, max_episode_steps)

        super().__init__([make] * whole("num_envs", num_envs, 1), autoreset_mode=autoreset_mode)
        self.metadata = {**self.metadata, "autoreset_mode": self.autoreset_mode}

    def action_masks(self) -> np.ndarray:
        return np.ones((self.num_envs, OPTIONS), np.bool_)

    # BatchVecEnv calls these, as it does those of the games' batches.
    def _reset_each(self, seed: Any, options: Sequence[Any]) -> tuple[Any, dict[str, Any]]:
        return self.reset(seed=seed)

    def _share(self, name: str) -> tuple[Any, ...]:
        return tuple(env.get_wrapper_attr(name) for env in self.envs)
