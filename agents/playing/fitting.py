"""Whether a Stable-Baselines3 model fits an environment, and if not, which settings it would fit."""

from typing import Any

import numpy as np
from gymnasium import spaces

from snake_agents.games.catalogue import GAMES, newest_id, spec_for
from snake_agents.games.spec import GameSpec
from snake_agents.games.training import Training
from snake_agents.playing.environment import Environment
from snake_agents.playing.views import bounds_of, frames_in, has_layout_of, is_picture, is_unbounded

MOST_NAMED = 6
SMALLEST_USUAL_SIDE = 4
NORMALIZED = "it was trained under a wrapper such as NormalizeObservation, whose statistics a model does not keep"
STACKERS = "VecFrameStack or FrameStackObservation"


class Misfit(ValueError):
    """`settings` lists every change of the game's arguments that the model's spaces would fit."""

    def __init__(self, cause: str, settings: list[dict[str, Any]], games: list[str]) -> None:
        super().__init__(cause, settings, games)
        self.cause, self.settings, self.games = cause, settings, games

    def __str__(self) -> str:
        return self.explained(lambda changes: ", ".join(f"{key}={value!r}" for key, value in changes.items()), "{}")

    def explained(self, spelt: Any, game_form: str) -> str:
        """`spelt(changes)` is how the user would type some settings, and `game_form` how they would name a game."""
        choices = [spelt(each) for each in self.settings] or [game_form.format(game) for game in self.games]
        if not choices:
            return (
                f"{self.cause}; make env with the arguments and wrappers that the model was trained under, "
                "and pass it to snake_agents.evaluate"
            )
        if len(choices) == 1:
            return f"{self.cause}; it would fit with {choices[0]}"
        listed = "; or ".join(choices[:MOST_NAMED]) + "; and more" * (len(choices) > MOST_NAMED)
        return f"{self.cause}. Give the one that it was trained with, since each of these would fit: {listed}"


def check_fits(model: Any, environment: Environment) -> None:
    actions, observations = environment.space("action_space"), environment.space("observation_space")
    own, spec = _space_of(model, observations), environment.spec
    if not _sees(own, observations, spec):
        cause = _difference(own, observations)
    elif model.action_space != actions:
        cause = f"the model chooses from {model.action_space}, but env takes {actions}"
    else:
        return
    if is_unbounded(own) and not is_unbounded(observations):
        raise Misfit(f"{cause}: {NORMALIZED}", [], [])
    if not environment.shows_own_observations and environment.wrappers != ["VecNormalize"]:
        raise Misfit(cause, [], [])

    settings = _settings_that_fit(own, model.action_space, spec)
    if on_this_board := [each for each in settings if _keeps_board(each, spec)]:
        raise Misfit(cause, on_this_board, [])
    if count := _frames_stacked(own, model.action_space, spec):
        other_board = " (or else it was trained on another board, which you must then give)" if settings else ""
        raise Misfit(f"{cause}, as if {count} frames were stacked by {STACKERS}{other_board}", [], [])
    games = [game for game in map(newest_id, GAMES) if _suits(own, model.action_space, spec_for(game, {}))]
    raise Misfit(cause, settings, games)


def _space_of(model: Any, shown: spaces.Space) -> spaces.Space:
    """What the model was given. `VecNormalize` changes the space of a picture, and its statistics are checked apart."""
    own, original = model.observation_space, getattr(model, "_last_original_obs", None)
    is_scaled = is_picture(shown) and own.dtype != shown.dtype and getattr(original, "dtype", None) == shown.dtype
    return spaces.Box(*bounds_of(shown), own.shape, np.uint8) if is_scaled else own


def _sees(own: Any, shown: Any, spec: GameSpec) -> bool:
    if isinstance(own, spaces.Box) and isinstance(shown, spaces.Box):
        return has_layout_of(own, shown) and _mean_the_same(own, shown, spec)
    if isinstance(own, spaces.Discrete) and isinstance(shown, spaces.Discrete):
        return own.start == shown.start and own.n >= shown.n
    if isinstance(own, spaces.Dict) and isinstance(shown, spaces.Dict):
        return set(own) == set(shown) and all(_sees(own[key], shown[key], spec) for key in own)
    return own == shown


def _mean_the_same(own: spaces.Box, shown: spaces.Box, spec: GameSpec) -> bool:
    """The game's own bounds and types differ between its versions, and with walls, while no value's meaning does."""
    may_be_rounded = own.dtype.kind != "f" and shown.dtype.kind == "f" and not is_picture(own)
    if bounds_of(own) == bounds_of(shown) and not may_be_rounded:
        return True
    games = [version for game in (spec.name, *Training.of(spec).kin) for version in (game, newest_id(game))]
    specs = [spec, *(spec_for(game, spec.own_interface) for game in games)]
    views = [each.sample.observation_space for each in specs if isinstance(each.sample.observation_space, spaces.Box)]
    if may_be_rounded and own.dtype not in [view.dtype for view in views]:
        return False
    lows, highs = {bounds_of(view)[0] for view in views}, {bounds_of(view)[1] for view in views}
    return all(low in lows and high in highs for low, high in map(bounds_of, (own, shown)))


def _difference(own: spaces.Space, shown: spaces.Space) -> str:
    are_alike = isinstance(own, spaces.Box) and isinstance(shown, spaces.Box) and has_layout_of(own, shown)
    if isinstance(own, spaces.Dict) and isinstance(shown, spaces.Dict):
        return f"the model sees {own}, but env shows {shown}"
    in_words = _values_in_words if are_alike else _in_words
    return f"the model sees {in_words(own)}, but env shows {in_words(shown)}"


def _in_words(space: Any) -> str:
    if isinstance(space, spaces.Dict):
        return f"a Dict with the keys {', '.join(map(repr, space))}"
    return f"the shape {space.shape}" if isinstance(space, spaces.Box) else str(space)


def _values_in_words(space: Any) -> str:
    low, high = bounds_of(space)
    return f"{space.dtype} values from {low:g} to {high:g}"


def _suits(own: spaces.Space, actions: spaces.Space, spec: GameSpec) -> bool:
    sample = spec.sample
    return own.dtype == sample.dtype and actions == sample.action_space and _sees(own, sample.observation_space, spec)


def _settings_that_fit(own: spaces.Space, actions: spaces.Space, spec: GameSpec) -> list[dict[str, Any]]:
    found = []
    for settings in Training.of(spec).settings_showing(own.shape or ()):
        changes = {key: value for key, value in settings.items() if spec.kwargs[key] != value}
        try:
            changed = type(spec)({**spec.kwargs, **changes}, type(spec.sample))
        except ValueError:  # Such as the streets on odd sides.
            continue
        if _suits(own, actions, changed):
            found.append(changes)
    return found


def _keeps_board(changes: dict[str, Any], spec: GameSpec) -> bool:
    return changes.keys() <= set(spec.interface)


def _is_square(changes: dict[str, Any], spec: GameSpec) -> bool:
    changed = {**spec.kwargs, **changes}
    return changed.get("width") == changed.get("height", 0) >= SMALLEST_USUAL_SIDE


def _frames_stacked(own: spaces.Space, actions: spaces.Space, spec: GameSpec) -> int | None:
    """How many frames the model's observation holds, if it may be a stack: of this board, or else of a square one."""
    of_another_board = None
    for count, frame in frames_in(own):
        settings = _settings_that_fit(frame, actions, spec)
        if _suits(frame, actions, spec) or any(_keeps_board(each, spec) for each in settings):
            return count
        if any(_is_square(each, spec) for each in settings):
            of_another_board = of_another_board or count
    return of_another_board
