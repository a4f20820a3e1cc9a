"""Makes `make` and `make_vec`, of Gymnasium or of gym, give the puzzle in place of whatever a script asks for."""

from __future__ import annotations

import copy
import functools
import importlib
import threading
from typing import Any

from .classes import env_class, puzzle_class, vector_class
from .ids import IDS
from .log import Assignment, present_assignment
from .rules import PUZZLES
from .spaces import observations_in, why_unfit

ADDED_BY_MAKE = {
    "TimeLimit",
    "OrderEnforcing",
    "PassiveEnvChecker",
    "AutoResetWrapper",
    "RenderCollection",
    "StepAPICompatibility",
}
"""These wrappers stay round the puzzle, so a script finds what it expects, such as `env._max_episode_steps`."""
_making = threading.local()


def install(gym: Any) -> None:
    """Called once the library has been imported."""
    real_make, real_make_vec, real_spec = gym.make, getattr(gym, "make_vec", None), gym.spec

    @functools.wraps(real_make)
    def make(id: Any, *args: Any, **kwargs: Any) -> Any:
        training = present_assignment()
        if training is None or not _is_replaced(id):
            return real_make(id, *args, **kwargs)
        if _name_of(id) in IDS:
            return real_make(_registered(gym, _name_of(id)), *args, **kwargs)
        if kwargs.get("render_mode") == "human":
            del kwargs["render_mode"]
        _making.is_busy = True
        try:
            made = real_make(id, *args, **kwargs)
        finally:
            _making.is_busy = False
        return _with_puzzle_inside(gym, made, training)

    def make_vec(id: Any, *args: Any, **kwargs: Any) -> Any:
        return (make_puzzles if real_make_vec is None or _is_replaced(id) else real_make_vec)(id, *args, **kwargs)

    def make_puzzles(
        id: Any,
        num_envs: int = 1,
        vectorization_mode: Any = None,
        vector_kwargs: dict[str, Any] | None = None,
        wrappers: Any = None,
        **kwargs: Any,
    ) -> Any:
        """Whichever mode is asked for, a puzzle is fastest in this process."""
        autoreset_mode = kwargs.pop("autoreset_mode", (vector_kwargs or {}).get("autoreset_mode"))
        kwargs.pop("threads", None)

        def make_one() -> Any:
            env = make(id, **kwargs)
            for wrapper in wrappers or ():
                env = wrapper(env)
            return env

        envs = vector_class(gym)(make_one, num_envs, autoreset_mode)
        envs.spec = envs.envs[0].unwrapped.spec
        return envs

    def spec(id: Any) -> Any:
        return _never_solved(real_spec(id)) if _is_replaced(id) else real_spec(id)

    for module in gym, gym.envs, gym.envs.registration:
        for name, function in ("make", make), ("make_vec", make_vec), ("spec", spec):
            if hasattr(module, name):
                setattr(module, name, function)


def _name_of(id: Any) -> str:
    """Without any module before a colon. `id` may be a spec."""
    return str(getattr(id, "id", id)).rpartition(":")[2]


def _is_replaced(id: Any) -> bool:
    training = present_assignment()
    if training is None or getattr(_making, "is_busy", False):  # An environment may be made of another.
        return False
    return training.stands_in or _name_of(id) in IDS


def _registered(gym: Any, name: str) -> str:
    """So a learner needs nothing of this project installed."""
    if name not in gym.envs.registry:
        gym.register(name, entry_point=puzzle_class(gym), kwargs=IDS[name])
    return name


def _with_puzzle_inside(gym: Any, made: Any, training: Assignment) -> Any:
    holder, real = None, made
    while type(real).__name__ in ADDED_BY_MAKE:
        holder, real = real, real.env
    views = len(PUZZLES[training.puzzle].views)
    if why := why_unfit(real.observation_space, real.action_space, views):
        training.folder.refusal.write_text(why, encoding="utf-8")
        raise SystemExit(why)
    puzzle = _stand_in_class(gym)(real, training, observations_in(real.observation_space, views, training.seed))
    if holder is None:
        return puzzle
    holder.env = puzzle
    return made


def _never_solved(spec: Any) -> Any:
    """So that a script does not stop because it takes a puzzle's return for a good one."""
    spec = copy.copy(spec)
    if spec is not None and spec.reward_threshold is not None:
        spec.reward_threshold = float("inf")
    return spec


def _empty_stand_in(library: str) -> Any:
    """A class that is made in a function cannot be pickled by its name."""
    return object.__new__(_stand_in_class(importlib.import_module(library)))


@functools.lru_cache(maxsize=None)
def _stand_in_class(gym: Any) -> Any:
    class StandIn(env_class(gym)):  # type: ignore[misc]
        def __init__(self, real: Any, training: Assignment, observations: list[Any]) -> None:
            self._real = real
            self.observation_space, self.action_space = real.observation_space, real.action_space
            self.metadata, self.render_mode = dict(real.metadata), getattr(real, "render_mode", None)
            self.spec = _never_solved(real.unwrapped.spec)
            real.reset()  # So that it has a state and an info, which a script may log.
            *_, self._real_info = real.step(copy.deepcopy(real.action_space).sample())
            self.set_up(training.puzzle, observations)

        def _info(self, outcome: int) -> dict[str, Any]:
            return {**self._real_info, **super()._info(outcome)}

        def __reduce__(self) -> Any:
            return _empty_stand_in, (gym.__name__,), self.__dict__

        def __getattr__(self, name: str) -> Any:
            """A script may read its environment's constants, such as CartPole's `x_threshold`."""
            if name.startswith("_"):
                raise AttributeError(name)
            return getattr(self._real.unwrapped, name)

    return StandIn
