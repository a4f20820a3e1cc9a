"""The environments that play a puzzle. Each class is built on the library that asks for it, Gymnasium or gym."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from .play import Play
from .rules import PUZZLES

ACTIONS, CONTINUOUS_SHAPE = 3, (2,)
"""Of a puzzle that is made by its own id. Three actions are what Snake-v1 has."""


def has_five_value_step(gym: Any) -> bool:
    major, minor = (int(part) for part in gym.__version__.split(".")[:2])
    return (major, minor) >= (0, 26)


def as_four_values(observation: Any, reward: float, terminated: bool, truncated: bool, info: dict[str, Any]) -> Any:
    if truncated:
        info["TimeLimit.truncated"] = True
    return observation, reward, terminated or truncated, info


@lru_cache(maxsize=None)
def env_class(gym: Any) -> Any:
    class Env(Play, gym.Env):
        def reset(self, *, seed: int | None = None, options: dict | None = None) -> Any:
            gym.Env.reset(self, seed=seed)
            return super().reset(seed=seed)

    class FourValueEnv(Play, gym.Env):
        def seed(self, seed: int | None = None) -> list[int | None]:
            self._random.seed(seed)
            return [seed]

        def reset(self, *, seed: int | None = None, return_info: bool = False, options: dict | None = None) -> Any:
            observation, info = super().reset(seed=seed)
            return (observation, info) if return_info else observation

        def step(self, action: Any) -> Any:
            return as_four_values(*super().step(action))

    return Env if has_five_value_step(gym) else FourValueEnv


@lru_cache(maxsize=None)
def puzzle_class(gym: Any) -> Any:
    class PuzzleEnv(env_class(gym)):  # type: ignore[misc]
        """What a puzzle's own id makes. The arguments are those of a `Form`."""

        metadata = {"render_modes": ["ansi"], "render_fps": 1}

        def __init__(
            self, puzzle: str, discrete: bool = False, continuous: bool = False, render_mode: str | None = None
        ) -> None:
            if puzzle not in PUZZLES:
                raise ValueError(f"puzzle must be one of {', '.join(PUZZLES)}, not {puzzle!r}")
            views, spaces = len(PUZZLES[puzzle].views), gym.spaces
            self.metadata = dict(self.metadata)  # Gymnasium's vector environments write their mode into it.
            self.observation_space = spaces.Discrete(views) if discrete else spaces.Box(0, 1, (views,), np.float32)
            self.action_space = spaces.Box(-1, 1, CONTINUOUS_SHAPE) if continuous else spaces.Discrete(ACTIONS)
            self.render_mode = render_mode
            self.set_up(puzzle, list(range(views) if discrete else np.eye(views, dtype=np.float32)))

    return PuzzleEnv


@lru_cache(maxsize=None)
def vector_class(gym: Any) -> Any:
    class PuzzleVectorEnv(gym.vector.SyncVectorEnv, gym.vector.VectorEnv):
        """Looks to a learner as Snake's vector environment does."""

        def __init__(self, make: Callable[[], Any], num_envs: int, autoreset_mode: Any = None) -> None:
            mode = {} if autoreset_mode is None else {"autoreset_mode": autoreset_mode}
            super().__init__([make] * num_envs, **mode)

        def action_masks(self) -> np.ndarray:
            return np.stack(self.call("action_masks"))

        # BatchVecEnv calls these, as it does those of the games' vector environments.
        def _reset_each(self, seed: Any, options: Sequence[Any]) -> tuple[Any, dict[str, Any]]:
            return self.reset(seed=seed)

        def _share(self, name: str) -> tuple[Any, ...]:
            return tuple(env.get_wrapper_attr(name) for env in self.envs)

    return PuzzleVectorEnv
