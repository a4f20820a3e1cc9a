"""`call`, `get_attr` and `set_attr`: a batch answers as if each game were an environment of its own."""

from typing import Any

from snake_env.core.base import RENDER_MODES, EnvBase
from snake_env.core.checks import items, one_of
from snake_env.core.seeding import SeededBatch

_ONE_FOR_EACH_GAME = ("action_masks", "board", "get_state", "level", "position", "render", "walls")


class PerGameAttributes(EnvBase, SeededBatch):
    """The part of `SyncVectorEnv`'s interface that reaches into its sub-environments."""

    _user_attributes: dict[str, tuple[Any, ...]] = {}
    """What `set_attr` was given. It is replaced, never changed."""

    def call(self, name: str, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        """For each game, the single environment's attribute `name`, or what that method returns."""
        if name in ("reset", "set_state", "step"):
            raise ValueError(f"the games of a batch move together: call {name}() on the vector environment itself")
        values = self._share(name)
        if name in self._user_attributes or not callable(values[0]):
            return tuple(value(*args, **kwargs) if callable(value) else value for value in values)
        result = values[0](*args, **kwargs)
        return tuple(result) if name in _ONE_FOR_EACH_GAME and result is not None else (result,) * self.num_envs

    def get_attr(self, name: str) -> tuple[Any, ...]:
        """As in `SyncVectorEnv`, this is `call` with no arguments."""
        return self.call(name)

    def set_attr(self, name: str, values: Any) -> None:
        """Set `np_random`, `render_mode` or an attribute of your own. A list or tuple has a value for each game."""
        listed = isinstance(values, list | tuple)
        each = tuple(items("values", values, self.num_envs)) if listed else (values,) * self.num_envs
        if name in ("np_random", "render_mode"):
            if any(value != each[0] for value in each):
                raise ValueError(f'the games of a batch share one {name}; vectorization_mode="sync" gives each its own')
            if name == "render_mode" and each[0] is not None:
                one_of(name, each[0], RENDER_MODES)
            setattr(self, name, each[0])
        elif name in self._batch.kwargs or name == "max_episode_steps" or name in dir(self):
            raise AttributeError(f"{name} cannot be set on the games of a batch; make a new one with gym.make_vec")
        else:
            self._user_attributes = {**self._user_attributes, name: each}

    def _share(self, name: str) -> tuple[Any, ...]:
        """The attribute `name` of each game. A method is the batch's own, and is not called."""
        if name in self._user_attributes:
            return self._user_attributes[name]
        if name == "np_random_seed":
            return tuple(self._seed_of_each())
        value = getattr(self, f"single_{name}" if name in ("action_space", "observation_space") else name)
        return tuple(value) if name in _ONE_FOR_EACH_GAME and not callable(value) else (value,) * self.num_envs
