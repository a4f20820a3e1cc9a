"""Whether a model or a checkpoint fits an environment, and if not, which settings it would fit."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from gymnasium import spaces

from snake_agents.games.catalogue import GAMES, spec_for
from snake_agents.games.environment import Environment
from snake_agents.games.spec import GameSpec
from snake_agents.games.training import Training

MOST_NAMED = 6
MOST_FRAMES = 64
PICTURE_BOUNDS = (0, 255)
SMALLEST_USUAL_SIDE = 4
NORMALIZED = "it was trained under a wrapper such as NormalizeObservation, whose statistics a model does not keep"
STACKERS = "VecFrameStack or FrameStackObservation"


class Misfit(ValueError):
    """`settings` lists every change of the game's arguments that the model's spaces would fit."""

    def __init__(self, cause: str, settings: list[dict[str, Any]], games: list[str]) -> None:
        super().__init__(cause, settings, games)
        self.cause, self.settings, self.games = cause, settings, games

    def __str__(self) -> str:
        return self.explained("{}={!r}", ", ", "{}")

    def explained(self, setting_form: str, between: str, game_form: str) -> str:
        """The forms are how the user would type a setting and a game."""
        choices = [between.join(setting_form.format(*change) for change in each.items()) for each in self.settings]
        choices = choices or [game_form.format(game) for game in self.games]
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
        cause = f"the model sees {_in_words(own, observations)}, but env shows {_in_words(observations, own)}"
    elif model.action_space != actions:
        cause = f"the model chooses from {model.action_space}, but env takes {actions}"
    else:
        return
    if _is_unbounded(own) and not _is_unbounded(observations):
        raise Misfit(f"{cause}: {NORMALIZED}", [], [])
    if not environment.shows_own_observations and environment.wrappers != ["VecNormalize"]:
        raise Misfit(cause, [], [])

    settings = _settings_that_fit(own, model.action_space, spec)
    if on_this_board := [each for each in settings if _keeps_board(each, spec)]:
        raise Misfit(cause, on_this_board, [])
    if count := _frames_stacked(own, model.action_space, spec):
        other_board = " (or else it was trained on another board, which you must then give)" if settings else ""
        raise Misfit(f"{cause}, as if {count} frames were stacked by {STACKERS}{other_board}", [], [])
    others = [spec_for(game, {}) for game in GAMES]
    raise Misfit(cause, settings, [other.env_id for other in others if _suits(own, model.action_space, other)])


def check_sizes_fit(checkpoint: Any, environment: Environment) -> None:
    """Of bare weights, only the numbers of inputs and outputs are known."""
    observations, actions = environment.space("observation_space"), environment.space("action_space")
    if checkpoint.fits(observations, actions):
        return
    cause = (
        f"the network has {checkpoint.inputs} inputs and {checkpoint.outputs} outputs, "
        f"but env shows {_in_words(observations, None)} and takes {actions}"
    )
    if not environment.shows_own_observations:
        raise Misfit(cause, [], [])

    def suits(spec: GameSpec) -> bool:
        return checkpoint.fits(spec.sample.observation_space, spec.sample.action_space)

    spec = environment.spec
    settings = [each for each in _settings_that(suits, (checkpoint.inputs,), spec) if _keeps_board(each, spec)]
    raise Misfit(cause, settings, [other.env_id for game in GAMES if suits(other := spec_for(game, {}))])


def _space_of(model: Any, shown: spaces.Space) -> spaces.Space:
    """What the model was given. `VecNormalize` changes the space of a picture, and its statistics are checked apart."""
    own, original = model.observation_space, getattr(model, "_last_original_obs", None)
    is_scaled = _is_picture(shown) and own.dtype != shown.dtype and getattr(original, "dtype", None) == shown.dtype
    return spaces.Box(*_bounds_of(shown), own.shape, np.uint8) if is_scaled else own


def _sees(own: Any, shown: Any, spec: GameSpec) -> bool:
    if isinstance(own, spaces.Box) and isinstance(shown, spaces.Box):
        return _has_layout_of(own, shown) and _mean_the_same(own, shown, spec)
    if isinstance(own, spaces.Discrete) and isinstance(shown, spaces.Discrete):
        return own.start == shown.start and own.n >= shown.n
    if isinstance(own, spaces.Dict) and isinstance(shown, spaces.Dict):
        return set(own) == set(shown) and all(_sees(own[key], shown[key], spec) for key in own)
    return own == shown


def _mean_the_same(own: spaces.Box, shown: spaces.Box, spec: GameSpec) -> bool:
    """The game's own bounds differ with its size and its walls, while no value's meaning does."""
    may_be_rounded = own.dtype.kind != "f" and shown.dtype.kind == "f" and not _is_picture(own)
    if _bounds_of(own) == _bounds_of(shown) and not may_be_rounded:
        return True
    specs = [spec, *(spec_for(game, spec.own_interface) for game in (spec.name, *Training.of(spec).kin))]
    views = [each.sample.observation_space for each in specs if isinstance(each.sample.observation_space, spaces.Box)]
    lows, highs = {_bounds_of(view)[0] for view in views}, {_bounds_of(view)[1] for view in views}
    if any(view.dtype.kind == "f" for view in views) and max(highs) > 1:
        lows.add(1)  # These floats are the numbers of squares, which are whole and start at 1.
    elif may_be_rounded and own.dtype not in [view.dtype for view in views]:
        return False
    return all(low in lows and high in highs for low, high in map(_bounds_of, (own, shown)))


def _in_words(space: Any, other: Any) -> str:
    """What sets `space` apart from `other`."""
    if isinstance(space, spaces.Dict) and not isinstance(other, spaces.Dict):
        return f"a Dict with the keys {', '.join(map(repr, space))}"
    if not isinstance(space, spaces.Box):
        return str(space)
    if isinstance(other, spaces.Box) and (_has_layout_of(space, other) or _has_layout_of(other, space)):
        low, high = _bounds_of(space)
        return f"{space.dtype} values from {low:g} to {high:g}"
    return f"the shape {space.shape}"


def _suits(own: spaces.Space, actions: spaces.Space, spec: GameSpec) -> bool:
    sample = spec.sample
    return own.dtype == sample.dtype and actions == sample.action_space and _sees(own, sample.observation_space, spec)


def _settings_that_fit(own: spaces.Space, actions: spaces.Space, spec: GameSpec) -> list[dict[str, Any]]:
    return _settings_that(partial(_suits, own, actions), own.shape or (), spec)


def _settings_that(suit: Callable[[GameSpec], bool], shape: tuple[int, ...], spec: GameSpec) -> list[dict[str, Any]]:
    found = []
    for settings in Training.of(spec).settings_showing(shape):
        changes = {key: value for key, value in settings.items() if spec.kwargs[key] != value}
        try:
            changed = type(spec)({**spec.kwargs, **changes})
        except ValueError:  # Such as the streets on odd sides.
            continue
        if suit(changed):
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
    for count, frame in _frames_in(own):
        settings = _settings_that_fit(frame, actions, spec)
        if _suits(frame, actions, spec) or any(_keeps_board(each, spec) for each in settings):
            return count
        if any(_is_square(each, spec) for each in settings):
            of_another_board = of_another_board or count
    return of_another_board


def _bounds_of(space: Any) -> tuple[float, float]:
    """The least and the greatest value anywhere in a Box."""
    return float(space.low.min()), float(space.high.max())


def _is_unbounded(space: spaces.Space) -> bool:
    return isinstance(space, spaces.Box) and _bounds_of(space) == (-math.inf, math.inf)


def _is_picture(space: spaces.Space) -> bool:
    """By Stable-Baselines3's rule."""
    is_bytes = isinstance(space, spaces.Box) and space.dtype == np.uint8 and len(space.shape) == 3
    return is_bytes and _bounds_of(space) == PICTURE_BOUNDS


def _has_layout_of(own: spaces.Box, shown: spaces.Box) -> bool:
    """Whether the axes agree, in order. Stable-Baselines3 itself moves a picture's channels to the front."""
    if _is_picture(own) and own.shape == shown.shape[-1:] + shown.shape[:-1]:
        return True
    return own.shape == shown.shape


def _frames_in(space: spaces.Space) -> Iterator[tuple[int, spaces.Space]]:
    """Each way to read `space` as a stack: how many frames, and the space of one."""
    if isinstance(space, spaces.MultiDiscrete):
        yield space.nvec.size, spaces.Discrete(int(space.nvec.max()))
    if not isinstance(space, spaces.Box) or not space.shape:
        return
    first, last = space.shape[0], space.shape[-1]
    readings = [(first, space.shape[1:])] if len(space.shape) > 1 else []  # Gymnasium stacks on a new axis.
    for count in range(2, MOST_FRAMES + 1):  # Stable-Baselines3 lengthens the first or the last.
        if first % count == 0:
            readings.append((count, (first // count, *space.shape[1:])))
        if last % count == 0:
            readings.append((count, (*space.shape[:-1], last // count)))
    for count, shape in dict.fromkeys(readings):
        yield count, spaces.Box(*_bounds_of(space), shape, space.dtype.type)
