"""Counts the steps that a user's `train` takes, and stops it at its budget.

While it trains, the environments' `step` methods are wrapped. So no other program pays for the counting.
"""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import wraps
from typing import Any

from gymnasium.vector import AsyncVectorEnv

from snake_env.core import BatchEnv, EnvBase, SingleEnv

SLACK = 0.02
"""The share of the budget by which a last rollout may run over."""
STEP_METHODS = (SingleEnv, "step"), (BatchEnv, "step"), (AsyncVectorEnv, "step_async")


class Budget:
    def __init__(self, steps: int) -> None:
        self.steps, self.spent = steps, 0

    @contextmanager
    def counting(self) -> Iterator[None]:
        """Count the steps of every environment in this process."""
        with ExitStack() as undo:
            for kind, name in STEP_METHODS:
                method = getattr(kind, name)
                undo.callback(setattr, kind, name, method)
                setattr(kind, name, self._counted(method))
            yield

    def settle(self, agent: Any) -> int:
        """The steps taken. An SB3 model knows of its own too, even those that it took in other processes."""
        self.spent = max(self.spent, int(getattr(agent, "num_timesteps", 0)))
        self._check()
        return self.spent

    def _counted(self, step: Callable) -> Callable:
        @wraps(step)
        def counted(env: Any, *args: Any, **kwargs: Any) -> Any:
            is_being_scored = isinstance(env, EnvBase) and env._peek().tape is not None
            if not is_being_scored:
                self.spent += getattr(env, "num_envs", 1)
                self._check()
            return step(env, *args, **kwargs)

        return counted

    def _check(self) -> None:
        if self.spent > self.steps * (1 + SLACK):
            raise ValueError(
                f"training went over its budget of {self.steps:,} steps; "
                "every game of a batch counts, and so does a last rollout that is rounded up"
            )
