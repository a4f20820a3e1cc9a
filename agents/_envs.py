"""Finds the games under any of the three kinds of environment: `Env`, `VectorEnv` and SB3's `VecEnv`."""

import re
import sys
from typing import Any

import gymnasium as gym
from gymnasium.vector import VectorEnv
from gymnasium.wrappers import OrderEnforcing, PassiveEnvChecker, TimeLimit

from snake_env._core.checks import brief
from snake_env._core.games import Games
from snake_env._core.host import Host

# What `gym.make` adds of itself. None of them changes a game.
PLAIN_WRAPPERS = (PassiveEnvChecker, OrderEnforcing, TimeLimit)
# These only watch, so the observations that they pass on are the game's own.
WATCHING_WRAPPERS = {
    *(kind.__name__ for kind in PLAIN_WRAPPERS),
    *("Monitor", "VecMonitor", "RecordEpisodeStatistics", "RecordVideo", "VecVideoRecorder", "ActionMasker"),
    *("HumanRendering", "RenderCollection", "NormalizeReward", "TransformReward", "ClipReward", "Autoreset"),
}


def is_sb3(env: Any) -> bool:
    module = sys.modules.get("stable_baselines3.common.vec_env")  # Without it there can be no VecEnv.
    return module is not None and isinstance(env, module.VecEnv)


def layers(env: Any) -> list[Any]:
    """The wrappers from the outside in, then the environment that they wrap."""
    if not (isinstance(env, gym.Env | VectorEnv) or is_sb3(env)):
        raise TypeError(f"env must be an Env, a VectorEnv or an SB3 VecEnv, not {brief(env)}")
    found = [env]
    while inner := next((vars(env)[key] for key in ("env", "venv", "_batch") if key in vars(env)), None):
        found.append(env := inner)
    return found


def ask(env: Any, name: str, *args: Any, **kwargs: Any) -> list[Any]:
    """Call a method of each environment at the bottom of `env`, in whatever process it runs."""
    base = layers(env)[-1]
    if isinstance(base, Host):
        return [getattr(base, name)(*args, **kwargs)]
    return list((base.env_method if is_sb3(base) else base.call)(name, *args, **kwargs))


def check_is_ours(env: Any) -> None:
    base = layers(env)[-1]
    holds_others = is_sb3(base) or (isinstance(base, VectorEnv) and hasattr(base, "call"))
    if not isinstance(base, Host) and not (holds_others and all(ask(env, "has_wrapper_attr", "_running"))):
        raise ValueError(f"env must be one of the snake_env environments, not {base}")


def games_under(env: Any) -> list[Games]:
    """One batch, or a batch of one for each sub-environment. From other processes they are copies."""
    return ask(env, "_peek")


def wrapper_names(env: Any) -> list[str]:
    *outer, base = layers(env)
    names = [type(layer).__name__ for layer in outer if "_batch" not in vars(layer)]
    if not isinstance(base, Host):
        names += re.findall(r"<(\w+)(?=<\w+[< ])", ask(env, "__str__")[0])
    return names


def added_wrappers(env: Any) -> list[str]:
    """The wrappers that `gym.make` did not add of itself."""
    return [name for name in wrapper_names(env) if name not in {kind.__name__ for kind in PLAIN_WRAPPERS}]


def shows_own_observations(env: Any) -> bool:
    return set(wrapper_names(env)) <= WATCHING_WRAPPERS


def is_bare(env: Any) -> bool:
    """Whether `env` is just what `gym.make`, `gym.make_vec` or `BatchVecEnv` returns, so that a copy would do."""
    return isinstance(layers(env)[-1], Host) and all(_is_stock(layer) for layer in layers(env))


def _is_stock(layer: Any) -> bool:
    kind = type(layer)
    is_ours = kind.__module__.partition(".")[0] in ("snake_env", "snake_agents")
    is_patched = any(callable(getattr(kind, name, None)) for name in vars(layer))
    return (is_ours or kind in PLAIN_WRAPPERS) and not is_patched


def step_limit(env: Any) -> int | None:
    """The tightest `max_episode_steps` around the games."""
    base = layers(env)[-1]
    limits = [vars(layer).get(key, -1) for layer in layers(env) for key in ("_max_episode_steps", "_limit")]
    if not isinstance(base, Host) and "TimeLimit" in wrapper_names(env):
        limits += ask(env, "get_wrapper_attr", "_max_episode_steps")
    return min((int(limit) for limit in limits if limit > 0), default=None)
