"""Keeps a spec's `reward_threshold` true of its game. Gymnasium copies the id's figure whatever the arguments."""

from dataclasses import fields
from typing import Any

from gymnasium.envs.registration import EnvSpec, registry

_NOT_OF_THE_GAME = ("num_envs", "vectorization_mode", "vector_kwargs", "render_mode")


def fitted(spec: EnvSpec | None, batch: Any) -> EnvSpec | None:
    """`spec`, with the threshold of these games. An id that a user registered keeps the user's figure."""
    if spec is None:
        return None
    registered = registry.get(spec.id)
    if not isinstance(registered, RegisteredSpec) or registered.reward_threshold is None:
        return spec
    settings = {field.name: getattr(spec, field.name) for field in fields(spec) if field.init}
    settings["reward_threshold"] = batch.reward_threshold(registered.reward_threshold)
    return EnvSpec(**settings)


class RegisteredSpec(EnvSpec):
    """A spec whose threshold is None once its arguments have changed.

    Gymnasium's own batches, "sync" and "async", take a copy of it with their arguments, and never ask the games.
    """

    def __post_init__(self) -> None:
        super().__post_init__()
        self._registered_kwargs = dict(self.kwargs)

    @property
    def reward_threshold(self) -> float | None:
        is_same_game = all(self._leaves_the_game_alone(name, value) for name, value in self.kwargs.items())
        return self._registered_threshold if is_same_game else None

    @reward_threshold.setter
    def reward_threshold(self, threshold: float | None) -> None:
        self._registered_threshold = threshold

    def _leaves_the_game_alone(self, name: str, value: Any) -> bool:
        return name in _NOT_OF_THE_GAME or (name in self._registered_kwargs and value == self._registered_kwargs[name])
