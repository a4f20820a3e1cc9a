"""The entry points of the puzzles' ids, and of the specs that were stored of them."""

from __future__ import annotations

from typing import Any

import gymnasium as gym
from gymnasium.wrappers import TimeLimit

from .classes import puzzle_class, vector_class


class PuzzleEnv(puzzle_class(gym)):  # type: ignore[misc]
    """It has a name in a module, so that it can be pickled."""


def PuzzleVectorEnv(
    num_envs: int = 1,
    *,
    max_episode_steps: int | None = None,
    autoreset_mode: Any = None,
    threads: int = 1,
    **kwargs: Any,
) -> Any:
    """Takes the arguments that Snake's vector environment does, so that the same call to `make_vec` makes either."""

    def make() -> gym.Env:
        env = PuzzleEnv(**kwargs)
        return env if max_episode_steps in (None, -1) else TimeLimit(env, max_episode_steps)

    return vector_class(gym)(make, num_envs, autoreset_mode)
