"""Holds wrappers' running statistics still while an agent is scored."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from snake_agents.playing.environment import Environment, is_sb3

FLAG = "update_running_mean"


@contextmanager
def frozen_statistics(environment: Environment) -> Iterator[None]:
    with ExitStack() as undo:
        for layer in environment.local_layers():
            flag = "training" if is_sb3(layer) else FLAG
            if flag in vars(layer) or hasattr(type(layer), flag):
                undo.callback(setattr, layer, flag, getattr(layer, flag))
                setattr(layer, flag, False)
        in_other_processes = environment.inner_wrappers and not hasattr(environment.base, "envs")
        if in_other_processes and any(environment.ask("has_wrapper_attr", FLAG)):
            if sum(name.startswith("Normalize") for name in environment.inner_wrappers) > 1:
                raise ValueError(
                    "only the outer of two normalising wrappers can be frozen in another process; "
                    "score on a SyncVectorEnv or a DummyVecEnv"
                )
            undo.callback(environment.ask, "set_wrapper_attr", FLAG, all(environment.ask("get_wrapper_attr", FLAG)))
            environment.ask("set_wrapper_attr", FLAG, False)
        yield
