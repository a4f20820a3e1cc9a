"""Puts the puzzle in place of whatever environment of Gymnasium or of gym a script makes, or builds from its class."""

from __future__ import annotations

import functools
import importlib
from typing import Any

import numpy as np

from .classes import as_four_values, has_five_value_step, puzzle_class, vector_class
from .ids import IDS
from .limits import NEVER_REACHED, correct_own_limits, cut_off_step, leave_the_limit_to_the_puzzle, spec_for
from .log import Assignment, present_assignment
from .own_classes import OBSERVATION, STAND_IN, is_stood_in_for, really, watch_subclasses
from .play import Play
from .rules import PUZZLES
from .sample import Sample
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


def install(gym: Any) -> None:
    """Called once the library has been imported."""
    real_make, real_make_vec, real_spec = gym.make, getattr(gym, "make_vec", None), gym.spec
    watch_subclasses(gym, functools.partial(_begin, gym.__name__))
    leave_the_limit_to_the_puzzle(gym.wrappers.TimeLimit)

    @functools.wraps(real_make)
    def make(id: Any, *args: Any, **kwargs: Any) -> Any:
        if not _is_replaced(id):
            return real_make(id, *args, **kwargs)
        if _name_of(id) in IDS:
            return real_make(_registered(gym, _name_of(id)), *args, **kwargs)
        if kwargs.get("render_mode") == "human":
            del kwargs["render_mode"]
        with really():
            made = real_make(id, *args, **kwargs)
        return _with_puzzle_inside(gym, made)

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
        envs.spec = envs.envs[0].spec
        return envs

    def spec(id: Any) -> Any:
        training = present_assignment()
        if training is None or not _is_replaced(id):
            return real_spec(id)
        if _name_of(id) in IDS:
            return real_spec(_registered(gym, _name_of(id)))
        return spec_for(PUZZLES[training.puzzle], real_spec(id))

    for module in gym, gym.envs, gym.envs.registration:
        for name, function in ("make", make), ("make_vec", make_vec), ("spec", spec):
            if hasattr(module, name):
                setattr(module, name, function)


def _name_of(id: Any) -> str:
    """Without any module before a colon. `id` may be a spec."""
    return str(getattr(id, "id", id)).rpartition(":")[2]


def _is_replaced(id: Any) -> bool:
    return is_stood_in_for() or (present_assignment() is not None and _name_of(id) in IDS)


def _registered(gym: Any, name: str) -> str:
    """So a learner needs nothing of this project installed."""
    specs = getattr(gym.envs.registry, "env_specs", gym.envs.registry)  # As gym 0.23 has them.
    if name not in specs:
        gym.register(name, entry_point=puzzle_class(gym), kwargs=IDS[name])
    specs[name].max_episode_steps = cut_off_step(PUZZLES[IDS[name]["puzzle"]]) or NEVER_REACHED
    return name


def _with_puzzle_inside(gym: Any, made: Any) -> Any:
    holder, real = None, made
    while type(real).__name__ in ADDED_BY_MAKE:
        holder, real = real, real.env
    puzzle = _begin(gym.__name__, real)
    if holder is None:
        return puzzle
    holder.env = puzzle
    return made


def _begin(library: str, real: Any, /, *args: Any, **kwargs: Any) -> Any:
    """Gives the real environment its stand-in, or stops the script. The other arguments are for the one real reset."""
    training = present_assignment()
    assert training is not None
    views = len(PUZZLES[training.puzzle].views)
    spaces = getattr(real, "observation_space", None), getattr(real, "action_space", None)
    _refuse_if(why_unfit(*spaces, views), training)
    sample = Sample(real, args, kwargs)
    _refuse_if(sample.why_unfit(real.observation_space), training)
    observations = [sample.in_its_form(each) for each in observations_in(real.observation_space, views, training.seed)]
    stand_in = _stand_in_class(importlib.import_module(library))(real, sample, training.puzzle, observations)
    vars(real.unwrapped)[STAND_IN] = stand_in
    return stand_in


def _refuse_if(why: str | None, training: Assignment) -> None:
    if why:
        training.folder.refusal.write_text(why, encoding="utf-8")
        raise SystemExit(why)


def _empty_stand_in(library: str) -> Any:
    """A class that is made in a function cannot be pickled by its name."""
    return object.__new__(_stand_in_class(importlib.import_module(library)))


@functools.lru_cache(maxsize=None)
def _stand_in_class(gym: Any) -> Any:
    class StandIn(Play, gym.Env):
        """Answers in the form that the real environment does, and keeps what a script may read of that up to date."""

        def __init__(self, real: Any, sample: Sample, puzzle: str, observations: list[Any]) -> None:
            self._real, self.sample, self.observation = real.unwrapped, sample, observations[0]
            self.observation_space, self.action_space = real.observation_space, real.action_space
            self.metadata, self.render_mode = dict(real.metadata), getattr(real, "render_mode", None)
            self.set_up(puzzle, observations)
            self.spec = spec_for(self.puzzle, self._real.spec)
            named = {name: value for name, value in vars(self._real).items() if OBSERVATION.search(name)}
            self._observation_names = [name for name, value in named.items() if sample.is_observation(value)]
            correct_own_limits(self._real, self.puzzle)
            if limit := cut_off_step(self.puzzle):
                self._max_episode_steps = limit

        def seed(self, seed: int | None = None) -> list[int | None]:
            self._random.seed(seed)
            return [seed]

        def reset(self, seed: int | None = None, *args: Any, **kwargs: Any) -> Any:
            seed = seed if isinstance(seed, (int, np.integer)) else None  # The user's own reset may take anything.
            if seed is not None and has_five_value_step(gym):
                for env in self, self._real:
                    gym.Env.reset(env, seed=int(seed))
            observation, info = super().reset(seed=seed)
            self._show(observation, False, False)
            return (observation, info) if kwargs.get("return_info", self.sample.resets_with_info) else observation

        def step(self, action: Any, *args: Any, **kwargs: Any) -> Any:
            observation, _, terminated, truncated, _ = result = super().step(action)
            self._show(observation, terminated, truncated)
            return result if self.sample.step_values == 5 else as_four_values(*result)

        def _show(self, observation: Any, terminated: bool, truncated: bool) -> None:
            self.observation, attributes, done = observation, vars(self._real), terminated or truncated
            attributes.update(dict.fromkeys(self._observation_names, observation))
            flags = {"terminated": terminated, "truncated": truncated, "done": done, "game_over": done}
            for name, flag in flags.items():
                if isinstance(attributes.get(name), (bool, np.bool_)):
                    attributes[name] = flag

        def _info(self, outcome: int) -> dict[str, Any]:
            return {**self.sample.info, **super()._info(outcome)}

        def __reduce__(self) -> Any:
            return _empty_stand_in, (gym.__name__,), self.__dict__

        def __getattr__(self, name: str) -> Any:
            """A script may read its environment's constants, such as CartPole's `x_threshold`."""
            if name.startswith("_"):
                raise AttributeError(name)
            return getattr(self._real, name)

    return StandIn
