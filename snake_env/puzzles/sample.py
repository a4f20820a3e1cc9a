"""One real reset and one real step, which show in what form a script expects the puzzle's answers."""

from __future__ import annotations

import copy
import ctypes
import threading
from contextlib import suppress
from typing import Any

import numpy as np

from .own_classes import really

STEP_SECONDS = 5


class Sample:
    def __init__(self, env: Any, args: Any, kwargs: Any) -> None:
        """The arguments are for the reset."""
        with really():
            first = env.reset(*args, **kwargs)
        has_info = isinstance(first, tuple) and len(first) == 2 and isinstance(first[1], dict)
        self.observation, self.info = first if has_info else (first, {})
        self.resets_with_info = has_info and not kwargs.get("return_info")
        self.step_values = 5 if self.resets_with_info else 4
        step = _try_a_step(env)
        if isinstance(step, (tuple, list)):
            self.observation, self.step_values = step[0], len(step)
            self.info = {**self.info, **step[-1]} if isinstance(step[-1], dict) else self.info

    def why_unfit(self, space: Any) -> str | None:
        if self.step_values not in (4, 5):
            return f"its environment's step returns {self.step_values} values, and a puzzle's returns four or five"
        size, declared = np.asarray(self.observation, dtype=object).size, int(np.prod(space.shape))
        if size != declared:
            return f"its environment returns {size} numbers as an observation, but its observation_space has {declared}"
        return None

    def is_observation(self, value: Any) -> bool:
        with suppress(ValueError, TypeError):
            return bool(np.array_equal(value, self.observation))
        return False

    def in_its_form(self, observation: Any) -> Any:
        """A script may rely on a tuple, as the key of its table."""
        if isinstance(self.observation, (tuple, list)):
            numbers = np.reshape(observation, np.shape(self.observation)).tolist()
            return tuple(numbers) if isinstance(self.observation, tuple) else numbers
        return observation.reshape(np.shape(self.observation)) if isinstance(observation, np.ndarray) else observation


def _try_a_step(env: Any) -> Any:
    """None if it fails or does not return, as when a random action is illegal, or ends a game that waits for a key."""
    results = []

    def step() -> None:
        with really(), suppress(Exception, SystemExit):
            results.append(env.step(copy.deepcopy(env.action_space).sample()))

    thread = threading.Thread(target=step, daemon=True)
    thread.start()
    thread.join(STEP_SECONDS)
    if thread.is_alive():  # A loop that polls the keyboard would slow the learner down.
        ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread.ident or 0), ctypes.py_object(SystemExit))
    return results[0] if results else None
