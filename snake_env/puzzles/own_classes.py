"""Lets a puzzle play inside an environment that a script builds from its class, as in `PPO("MlpPolicy", MyEnv())`.

The object stays what it is, with its own attributes and methods. From its first reset, the puzzle answers for it.
"""

from __future__ import annotations

import functools
import inspect
import re
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from .log import present_assignment

PLAYED = "reset", "step", "render"
OBSERVATION = re.compile(r"(^|_|get)(obs|observation|observe|state)$", re.IGNORECASE)
"""The names under which a script may ask for the observation, such as `get_state()` or `state`."""
ALLOWED_ACTIONS = re.compile(r"mask|(^|_|get)(valid|legal|available|possible|allowed)_?(action|move)s$", re.IGNORECASE)
STAND_IN = "_snake_env_stand_in"
ADAPTERS = "shimmy.openai_gym_compatibility"
"""Stable-Baselines3 wraps an environment of gym in one of these, which are wrappers in all but their base class."""
_thread = threading.local()


@contextmanager
def really() -> Iterator[None]:
    """Meanwhile this thread gets real environments, which play by their own rules."""
    before, _thread.is_real = getattr(_thread, "is_real", False), True
    try:
        yield
    finally:
        _thread.is_real = before


def is_stood_in_for() -> bool:
    """An environment may play, or make others, while it is being built. All that is real."""
    training = present_assignment()
    if training is None or not training.stands_in or getattr(_thread, "is_real", False):
        return False
    builders = (frame for frame, _ in traceback.walk_stack(None) if frame.f_code.co_name == "__init__")
    return not any(_is_watched(getattr(type(frame.f_locals.get("self")), "step", None)) for frame in builders)


def watch_subclasses(gym: Any, begin: Callable[..., Any]) -> None:
    """`begin(env, *args, **kwargs)` gives an environment its stand-in, and takes the arguments of the first reset."""
    vector_env = getattr(getattr(gym, "vector", None), "VectorEnv", ())  # Before Gymnasium 1.0, it is an Env too.

    def __init_subclass__(cls: Any, **kwargs: Any) -> None:
        super(gym.Env, cls).__init_subclass__(**kwargs)
        if issubclass(cls, (gym.Wrapper, vector_env)) or cls.__module__ == ADAPTERS or hasattr(cls, "is_a_puzzle"):
            return
        cls._snake_env_begin = staticmethod(begin)
        for name in dir(cls):
            method = inspect.getattr_static(cls, name, None)
            is_own = inspect.isfunction(method) and method is not getattr(gym.Env, name, None)
            is_answered = name in PLAYED or OBSERVATION.search(name) or ALLOWED_ACTIONS.search(name)
            if is_own and is_answered and not _is_watched(method):
                setattr(cls, name, _watched(name, method))

    gym.Env.__init_subclass__ = classmethod(__init_subclass__)


def _is_watched(method: Any) -> bool:
    return hasattr(method, "is_watched")


def _watched(name: str, method: Any) -> Any:
    @functools.wraps(method)
    def watched(env: Any, *args: Any, **kwargs: Any) -> Any:
        return _answer(env, name, method, args, kwargs)

    watched.is_watched = True  # type: ignore[attr-defined]
    return watched


def _answer(env: Any, name: str, method: Any, args: Any, kwargs: Any) -> Any:
    if STAND_IN not in vars(env) and name in ("reset", "step") and is_stood_in_for():
        if name == "step":  # Its constructor has reset it.
            env.reset()
        else:
            env._snake_env_begin(env, *args, **kwargs)
    stand_in = vars(env).get(STAND_IN)
    if stand_in is None or getattr(_thread, "is_real", False):
        return method(env, *args, **kwargs)
    if name in PLAYED:
        return getattr(stand_in, name)(*args, **kwargs)
    with really():
        answer = method(env, *args, **kwargs)
    if OBSERVATION.search(name):
        return stand_in.observation if stand_in.sample.is_observation(answer) else answer
    return _all_allowed(answer, env.action_space, is_mask="mask" in name.lower())


def _all_allowed(answer: Any, space: Any, is_mask: bool) -> Any:
    """In the form of the real answer, which is a mask or a list of actions. Anything else is left as it is."""
    if not hasattr(space, "n") or not isinstance(answer, (list, tuple, np.ndarray)):
        return answer
    if not all(isinstance(each, (int, float, np.number, np.bool_)) for each in answer):
        return answer
    numbers = np.asarray(answer)
    could_be_a_mask = numbers.shape == (space.n,) and np.isin(numbers, (0, 1)).all()
    could_be_a_list = not is_mask and numbers.dtype != bool and len(set(answer)) == len(answer)
    if could_be_a_list:
        allowed = getattr(space, "start", 0) + np.arange(space.n)
    elif could_be_a_mask:
        allowed = np.ones_like(numbers)
    else:
        return answer
    return allowed if isinstance(answer, np.ndarray) else type(answer)(allowed.tolist())
