"""Counts the moves that a user's `train` makes, and stops it at its budget. A step that only resets a game is free.

While it trains, the environments' methods are wrapped. So no other program pays for the counting. Gymnasium's "async"
batch is wrapped too, since its games run in processes that nothing else of ours is sure to reach.
"""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial, partialmethod
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from gymnasium.vector import AsyncVectorEnv, AutoresetMode

from snake_env.core import BatchEnv, SingleEnv, inspection

SLACK = 0.02
"""The share of the budget by which a last rollout may run over."""


class Budget:
    def __init__(self, steps: int) -> None:
        self.steps, self.spent = steps, 0
        self._due_to_reset: WeakKeyDictionary[AsyncVectorEnv, np.ndarray] = WeakKeyDictionary()

    @contextmanager
    def counting(self) -> Iterator[None]:
        """Count the moves of every environment in this process."""
        wrappers = (
            (SingleEnv, "step", self._step_own),
            (BatchEnv, "step", self._step_own),
            (AsyncVectorEnv, "step_wait", self._step_async),
            (AsyncVectorEnv, "reset_async", self._reset_async),
        )
        with ExitStack() as undo:
            for kind, name, wrapper in wrappers:
                method = getattr(kind, name)
                undo.callback(setattr, kind, name, method)
                setattr(kind, name, partialmethod(partial(wrapper, method)))
            yield

    def settle(self, agent: Any) -> int:
        """The steps taken. An SB3 model knows of its own too, even those that it took in other processes."""
        self._charge(max(0, int(getattr(agent, "num_timesteps", 0)) - self.spent))
        return self.spent

    def _step_own(self, step: Callable, env: SingleEnv | BatchEnv, *args: Any, **kwargs: Any) -> Any:
        batch = inspection.batch_of(env)
        if batch.tape is None:  # Else it is being scored.
            only_reset = batch.records["over"].sum() if isinstance(env, BatchEnv) else 0
            self._charge(batch.count - int(only_reset))
        return step(env, *args, **kwargs)

    def _step_async(self, step_wait: Callable, env: AsyncVectorEnv, *args: Any, **kwargs: Any) -> Any:
        _, _, terminated, truncated, _ = result = step_wait(env, *args, **kwargs)
        self._charge(env.num_envs - int(np.sum(self._due_to_reset.pop(env, 0))))
        if env.autoreset_mode == AutoresetMode.NEXT_STEP:
            self._due_to_reset[env] = terminated | truncated
        return result

    def _reset_async(self, reset_async: Callable, env: AsyncVectorEnv, seed: Any = None, options: Any = None) -> None:
        chosen = (options or {}).get("reset_mask", True)
        reset_async(env, seed, options)
        if env in self._due_to_reset:
            self._due_to_reset[env] &= np.logical_not(chosen)

    def _charge(self, moves: int) -> None:
        self.spent += moves
        if self.spent > self.steps * (1 + SLACK):
            raise ValueError(
                f"training went over its budget of {self.steps:,} steps; "
                "every sub-environment of a vector environment counts, and so does a last rollout that is rounded up"
            )
