"""Holds wrappers' running statistics still while an agent is scored."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from snake_agents._envs import ask, is_sb3, layers, wrapper_names
from snake_env._core.host import Host

FLAG = "update_running_mean"


@contextmanager
def frozen_statistics(env: Any) -> Iterator[None]:
    with ExitStack() as undo:
        local = layers(env)
        base = local[-1]
        for inner in getattr(base, "envs", ()):
            local += layers(inner)
        for layer in local:
            flag = "training" if is_sb3(layer) else FLAG
            if flag in vars(layer) or hasattr(type(layer), flag):
                undo.callback(setattr, layer, flag, getattr(layer, flag))
                setattr(layer, flag, False)
        if not isinstance(base, Host) and not hasattr(base, "envs") and any(ask(env, "has_wrapper_attr", FLAG)):
            inner_names = wrapper_names(base)
            if sum(name.startswith("Normalize") for name in inner_names) > 1:
                raise ValueError(
                    "only the outer of two normalising wrappers can be frozen in another process; "
                    "score on a SyncVectorEnv or a DummyVecEnv"
                )
            undo.callback(ask, env, "set_wrapper_attr", FLAG, all(ask(env, "get_wrapper_attr", FLAG)))
            ask(env, "set_wrapper_attr", FLAG, False)
        yield
