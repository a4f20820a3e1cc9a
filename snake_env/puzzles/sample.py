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
        self.observation: Any = first[0] if has_info else first
        self.info: dict[str, Any] = first[1] if has_info else {}
        self.resets_with_info = has_info and not kwargs.get("return_info")
        self.step_values = 5 if self.resets_with_info else 4
        step = _try_a_step(env)
        if isinstance(step, (tuple, list)):
            self.observation, self.step_values = step[0], len(step)
            self.info = {**self.info, **step[-1]} if isinstance(step[-1], dict) else self.info

    def why_unfit(self, space: Any) -> str | None:
        if self.step_values not in (4, 5):
            return f"its environment's step returns {self.step_values} values, and a puzzle's returns four or five"
        try:
            shape = tuple(np.shape(self.observation))
        except ValueError:
            return "its environment's observation is not one array of numbers, as its observation_space says"
        if np.prod(shape) != np.prod(space.shape):
            return f"its environment's observation has the shape {shape}, but its observation_space says {space.shape}"
        return None

    def is_observation(self, value: Any) -> bool:
        with suppress(ValueError, TypeError):
            return bool(np.array_equal(value, self.observation))
        return False

    def in_its_form(self, observation: Any) -> Any:
        """A script may rely on a tuple, as the key of its table, or on a torch tensor."""
        numbers = np.reshape(observation, np.shape(self.observation))
        if isinstance(self.observation, (tuple, list)):
            return tuple(numbers.tolist()) if isinstance(self.observation, tuple) else numbers.tolist()
        if hasattr(self.observation, "new_tensor"):
            return self.observation.new_tensor(numbers)
        return numbers if isinstance(self.observation, np.ndarray) else observation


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
