"""Sees to it that a model which was trained under `VecNormalize` plays under its statistics, and no other does."""

from collections.abc import Callable
from typing import Any

import numpy as np
from gymnasium import spaces

from snake_agents.games.environment import WATCHING_WRAPPERS, Environment, is_sb3, layers_of

GIVE_THEM = (
    "Give the file that VecNormalize.save() wrote with --normalize, or in Python score under "
    "VecNormalize.load(file, venv)"
)
MISSING = f"the model was trained under VecNormalize, and its statistics are missing. {GIVE_THEM}"
NEARLY_AS_MANY = 0.9


class NormalisedModel:
    """A model with its statistics, so that `predict` takes the game's own observations."""

    def __init__(self, model: Any, statistics: Any) -> None:
        self.model, self.statistics = model, statistics
        self.observation_space, self.action_space = model.observation_space, model.action_space

    def predict(self, observation: Any, *args: Any, **kwargs: Any) -> Any:
        return self.model.predict(self.statistics.normalize_obs(observation), *args, **kwargs)


def scaling_for(model: Any, environment: Environment, brought: Any) -> Callable[[Any], Any] | None:
    """From what `environment` shows to what the model must see, if they differ. `brought` is its VecNormalize."""
    _check_gymnasiums_have_seen_data(environment)
    given = statistics_in(environment)
    own = brought if brought is not None and brought.norm_obs else None
    was_normalised = saw_normalised_observations(model)
    if own is not None and given is not None and not _has_seen_data(own, model):
        own = None  # The model was loaded with a new VecNormalize, and is scored under the right one.

    if own is None and given is None:
        is_told_otherwise = brought is not None or any(map(_is_vec_normalize, environment.layers))
        if was_normalised:
            raise ValueError(MISSING)
        if _has_lost_the_evidence(model) and not is_told_otherwise:
            raise ValueError(
                "the model was trained under VecNormalize, and since it was given another environment it no longer "
                f"shows whether that scaled its observations. Load it without env=. {GIVE_THEM}"
            )
        return None
    if was_normalised is False:
        raise ValueError(
            "the model was not trained on observations that VecNormalize had scaled, so it cannot play under "
            "such statistics; score it without them"
        )
    is_untrained = given is None and getattr(model, "num_timesteps", None) == 0
    if not is_untrained:
        check_are_its_own(given if own is None else own, model)
    if own is None or (given is not None and _are_the_same(own, given)):
        return None
    return _under_its_own(own, given, model, environment)


def statistics_in(environment: Environment) -> Any:
    """The `VecNormalize` that scales its observations, or None."""
    return next((layer for layer in environment.layers if _is_vec_normalize(layer) and layer.norm_obs), None)


def check_are_its_own(statistics: Any, model: Any) -> None:
    if not _has_seen_data(statistics, model):
        raise ValueError(f"the statistics of VecNormalize have seen no data, so they are not the agent's. {GIVE_THEM}")


def check_has_seen_data(environment: Environment) -> None:
    """For an agent of which nothing else is known."""
    if (given := statistics_in(environment)) is not None:
        check_are_its_own(given, None)


def _check_gymnasiums_have_seen_data(environment: Environment) -> None:
    """A new `NormalizeObservation` fits the space of a model that was trained under another."""
    for layer in environment.local_layers():
        if type(layer).__name__ == "NormalizeObservation" and layer.obs_rms.count < 1:
            raise ValueError(
                "this NormalizeObservation has seen no data, so its statistics are not the model's; "
                "score under the wrapper that it was trained under, or give this one its obs_rms"
            )


def saw_normalised_observations(model: Any) -> bool | None:
    """None if that cannot be told. A saved model loses its `VecNormalize`, but keeps an observation from each side."""
    if not hasattr(model, "_last_original_obs"):  # A policy alone.
        return None
    live, original, seen = model._vec_normalize_env, model._last_original_obs, model._last_obs
    if original is None:
        return live.norm_obs if live is not None and model.num_timesteps == 0 else False
    if seen is None:
        return None
    parts = [(model.observation_space, original, seen)]
    if isinstance(seen, dict):
        parts = [(model.observation_space[key], original[key], seen[key]) for key in seen]
    are_of_one_step = hasattr(model, "n_delta")  # ARS keeps both from its first reset.
    verdicts = [_was_scaled(*part, are_of_one_step) for part in parts]
    if any(verdicts):
        return True
    return None if None in verdicts else False


def _was_scaled(space: spaces.Space, original: np.ndarray, seen: np.ndarray, are_of_one_step: bool) -> bool | None:
    if not isinstance(space, spaces.Box) or seen.dtype != np.float32 or np.array_equal(original, seen):
        return False
    if are_of_one_step or original.dtype != seen.dtype:
        return True
    if not _is_in_range(original, space):
        return None
    if not _is_in_range(seen, space):
        return True
    if not space.is_bounded("below"):
        return None
    # Scaling makes negative values and fractions, though a tight clip_obs may keep them in range.
    is_as_whole = np.mean(seen % 1 == 0) > NEARLY_AS_MANY * np.mean(original % 1 == 0)
    return False if seen.min() >= 0 or is_as_whole else None


def _is_in_range(observations: np.ndarray, space: spaces.Box) -> bool:
    """The shape is ignored, since SB3 transposes pictures."""
    return bool(space.low.min() <= observations.min() and observations.max() <= space.high.max())


def _has_lost_the_evidence(model: Any) -> bool:
    """An algorithm with a replay buffer keeps an original observation even if it never had a `VecNormalize`."""
    had_the_wrapper = getattr(model, "_last_original_obs", None) is not None and not hasattr(model, "replay_buffer")
    return had_the_wrapper and model._last_obs is None


def _under_its_own(own: Any, given: Any, model: Any, environment: Environment) -> Callable[[Any], Any]:
    """The model's statistics are applied to what it is shown, in place of any others."""
    trained_in = layers_of(model.env) if getattr(model, "env", None) is not None else []
    is_last_step = _is_outermost(own, trained_in) and _is_outermost(given, environment.layers)
    if not is_last_step or own.observation_space.shape != environment.space("observation_space").shape:
        raise ValueError(
            "the model's VecNormalize lay under another wrapper that changes observations, so score it under the "
            "same wrappers in the same order, with its own statistics: VecNormalize.load(file, venv)"
        )
    if given is None:
        return own.normalize_obs
    return lambda observation: own.normalize_obs(given.get_original_obs())


def _is_outermost(layer: Any, layers: list[Any]) -> bool:
    """Whether nothing round it changes observations. A picture that is only transposed is put right by `predict`."""
    around = layers[: layers.index(layer)] if layer in layers else []
    return {type(each).__name__ for each in around} <= {*WATCHING_WRAPPERS, "VecCheckNan", "VecTransposeImage"}


def _has_seen_data(statistics: Any, model: Any) -> bool:
    """More than a reset of the model's games would show them."""
    of_a_reset = min(getattr(model, "n_envs", 0), getattr(model, "num_timesteps", 0))
    return all(each.count >= of_a_reset + 1 for each in _moments(statistics))


def _are_the_same(one: Any, other: Any) -> bool:
    def values(statistics: Any) -> list[Any]:
        moments = [(each.mean.tolist(), each.var.tolist()) for each in _moments(statistics)]
        return [statistics.clip_obs, statistics.epsilon, moments]

    return values(one) == values(other)


def _moments(statistics: Any) -> list[Any]:
    return list(statistics.obs_rms.values()) if isinstance(statistics.obs_rms, dict) else [statistics.obs_rms]


def _is_vec_normalize(layer: Any) -> bool:
    return is_sb3(layer) and "norm_obs" in vars(layer)
