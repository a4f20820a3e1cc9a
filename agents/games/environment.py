"""All that we need to know of a user's environment, found out once. It is an Env, a VectorEnv or an SB3 VecEnv."""

import math
import sys
from collections.abc import Callable
from typing import Any, TypeVar

import gymnasium as gym
from gymnasium.vector import VectorEnv
from gymnasium.wrappers import OrderEnforcing, PassiveEnvChecker, TimeLimit

from snake_agents.games.catalogue import FOR_OTHER_ENVIRONMENTS, spec_for
from snake_agents.games.spec import GameSpec
from snake_env.core import EnvBase, brief, inspection

Found = TypeVar("Found")
# What `gym.make` adds of itself. None of them changes a game.
PLAIN_WRAPPERS = (PassiveEnvChecker, OrderEnforcing, TimeLimit)
PLAIN_NAMES = {kind.__name__ for kind in PLAIN_WRAPPERS}
TIME_LIMIT = "_max_episode_steps"
# These pass on the game's own observations.
WATCHING_WRAPPERS = {
    *("Monitor", "VecMonitor", "RecordEpisodeStatistics", "RecordVideo", "VecVideoRecorder", "ActionMasker"),
    *("HumanRendering", "RenderCollection", "NormalizeReward", "TransformReward", "ClipReward", "Autoreset"),
}


class Environment:
    """A user's `env`, with the games underneath it."""

    def __init__(self, env: Any) -> None:
        self.env = env
        self.layers = layers_of(env)
        """The wrappers from the outside in, then what they wrap: one of ours, or a holder of sub-environments."""
        self.base = self.layers[-1]
        self._check_is_ours()
        self.is_single = isinstance(env, gym.Env)
        self.slots: int = getattr(env, "num_envs", 1)

        first, *others = self.visit(inspection.batch_of)
        if any((other.env_id, other.kwargs) != (first.env_id, first.kwargs) for other in others):
            raise ValueError("the environments in env differ in their arguments, so no one oracle fits them all")
        self.spec: GameSpec = spec_for(first.env_id, first.kwargs)
        self.parts = 1 + len(others)
        """How many batches lie underneath: one, or one of a single game for each sub-environment."""

        self.inner_wrappers = self._find_inner_wrappers()
        outer = [type(layer).__name__ for layer in self.layers[:-1] if "_native" not in vars(layer)]
        self.wrappers = [name for name in outer + self.inner_wrappers if name not in PLAIN_NAMES]
        """Those that `gym.make` did not add of itself."""
        self.shows_own_observations = set(self.wrappers) <= WATCHING_WRAPPERS
        self.is_bare = isinstance(self.base, EnvBase) and all(map(_is_stock, self.layers))
        """Whether it is just what `gym.make`, `gym.make_vec` or `BatchVecEnv` returns, so that a copy would do."""
        self.step_limit = self._find_step_limit()

    def visit(self, function: Callable[[EnvBase], Found]) -> list[Found]:
        """Call a function of `inspection` on each environment at the bottom, in whatever process it runs."""
        return self.ask(inspection.VISIT, function)

    def ask(self, name: str, *args: Any) -> list[Any]:
        """As `visit`, for a public method, which a wrapper may answer in their place."""
        return ask(self.base, name, *args)

    def space(self, name: str) -> Any:
        """The "observation_space" or "action_space" of one game, as the outermost wrapper has it."""
        return getattr(self.env, f"single_{name}" if isinstance(self.env, VectorEnv) else name)

    @property
    def keeps_observation_size(self) -> bool:
        """Whether the wrappers give out as many numbers as the game does, or a multiple, as a stack of frames has."""
        shape = self.space("observation_space").shape
        return bool(shape) and math.prod(shape) % math.prod(self.spec.sample.shape) == 0

    def local_layers(self) -> list[Any]:
        """`layers`, and those of any sub-environments that run in this process."""
        return self.layers + [layer for inner in getattr(self.base, "envs", ()) for layer in layers_of(inner)]

    def _check_is_ours(self) -> None:
        if isinstance(self.base, EnvBase):
            return
        holds_others = is_sb3(self.base) or (isinstance(self.base, VectorEnv) and hasattr(self.base, "call"))
        if not holds_others or not all(self.ask("has_wrapper_attr", inspection.VISIT)):
            raise ValueError(
                f"env must be one of the snake_env environments, not {self.base}. {FOR_OTHER_ENVIRONMENTS}"
            )

    def _find_inner_wrappers(self) -> list[str]:
        """The names of those around a sub-environment."""
        if isinstance(self.base, EnvBase):
            return []
        if hasattr(self.base, "envs"):
            return [type(layer).__name__ for layer in layers_of(self.base.envs[0])[:-1]]
        return _wrappers_in(self.ask("__str__")[0], self.visit(inspection.class_name)[0])

    def _find_step_limit(self) -> int | None:
        """The tightest `max_episode_steps` around the games."""
        limits = [vars(layer).get(key, -1) for layer in self.local_layers() for key in (TIME_LIMIT, "_limit")]
        if not isinstance(self.base, EnvBase) and not hasattr(self.base, "envs"):  # They run in other processes.
            are_limited = self.ask("has_wrapper_attr", TIME_LIMIT)
            if all(are_limited):
                limits += self.ask("get_wrapper_attr", TIME_LIMIT)
            elif any(are_limited):
                raise ValueError("only some of the environments in env have a step limit; give all the same one")
        return min((int(limit) for limit in limits if limit > 0), default=None)


def ask(base: Any, name: str, *args: Any) -> list[Any]:
    """Call a method of one of our environments, or of each that `base` holds."""
    if isinstance(base, EnvBase):
        return [getattr(base, name)(*args)]
    call = base.env_method if is_sb3(base) else base.call
    return list(call(name, *args))


def is_sb3(env: Any) -> bool:
    module = sys.modules.get("stable_baselines3.common.vec_env")  # Without it there can be no VecEnv.
    return module is not None and isinstance(env, module.VecEnv)


def layers_of(env: Any) -> list[Any]:
    if not (isinstance(env, gym.Env | VectorEnv) or is_sb3(env)):
        raise TypeError(f"env must be an Env, a VectorEnv or an SB3 VecEnv, not {brief(env)}")
    found = [env]
    while inner := _inside(found[-1]):
        found.append(inner)
    return found


def _inside(layer: Any) -> Any:
    attributes = vars(layer)
    return attributes.get("env") or attributes.get("venv") or attributes.get("_native")


def _wrappers_in(description: str, game_class: str) -> list[str]:
    """Outer and Inner, from "<Outer<Inner<SnakeEnv<id>>>>".

    A wrapper in another process may not be picklable, so its `str` is the one thing that it is sure to send.
    """
    around_the_game, _, _ = description.rpartition(f"<{game_class}")
    return around_the_game.split("<")[1:]


def _is_stock(layer: Any) -> bool:
    kind = type(layer)
    is_ours = kind.__module__.partition(".")[0] in ("snake_env", "snake_agents")
    is_patched = any(callable(getattr(kind, name, None)) for name in vars(layer))
    return (is_ours or kind in PLAIN_WRAPPERS) and not is_patched
