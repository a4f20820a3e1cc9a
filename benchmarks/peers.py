"""Other projects' Snakes, each in its fastest mode."""

from typing import Any

import gymnasium as gym
import gymnasium_snake_game  # noqa: F401
import jax
import numpy as np
from jumanji.environments import Snake
from jumanji.wrappers import VmapAutoResetWrapper
from timing import Trial


def jumanji_batch(count: int, steps: int, use: str) -> Trial:
    """Snake-v1 under `jit` and `scan`. XLA drops an unused observation, so each is put to a `use`.

    "carry" passes the grid on to the next step, and "sum" returns its sum. "state" returns the sum too,
    but returns no reward and carries only the state.
    """
    env = VmapAutoResetWrapper(Snake(num_rows=12, num_cols=12))
    state, first = jax.jit(env.reset)(jax.random.split(jax.random.PRNGKey(0), count))
    actions = jax.numpy.asarray(np.random.default_rng(0).integers(4, size=(steps, count), dtype=np.int32))

    def step(carry: Any, action: Any) -> Any:
        state, timestep = env.step(carry[0], action)
        if use == "sum":
            return (state, carry[1]), (timestep.reward, timestep.observation.grid.sum())
        return (state, timestep.observation.grid), (timestep.reward, carry[1][0, 0, 0, 0])

    def step_state(state: Any, action: Any) -> Any:
        state, timestep = env.step(state, action)
        return state, timestep.observation.grid.sum()

    run = jax.jit(lambda carry: jax.lax.scan(step_state if use == "state" else step, carry, actions))
    carried = [state if use == "state" else (state, first.observation.grid)]

    def trial() -> int:
        carried[0], _ = jax.block_until_ready(run(carried[0]))
        return steps * count

    return trial


def pypi_snake() -> gym.Env:
    return gym.make("Snake-v1", width=12, height=12, render_mode=None)
