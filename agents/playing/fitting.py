"""Whether a Stable-Baselines3 model fits an environment, and if not, which settings it would fit."""

from typing import Any

from gymnasium import spaces

from snake_agents.games.catalogue import GAMES, newest_id, spec_for
from snake_agents.games.parts import Training
from snake_agents.games.spec import GameSpec
from snake_agents.playing.environment import Environment

MOST_NAMED = 6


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
    if not _sees(model, observations):
        cause = f"the model sees {_in_words(model.observation_space)}, but env shows {_in_words(observations)}"
    elif model.action_space != actions:
        cause = f"the model chooses from {model.action_space}, but env takes {actions}"
    else:
        return
    if not environment.shows_own_observations and environment.wrappers != ["VecNormalize"]:
        raise Misfit(cause, [], [])
    games = [game for game in map(newest_id, GAMES) if _suits(model, spec_for(game, {}))]
    raise Misfit(cause, _settings_that_fit(model, environment.spec), games)


def _sees(model: Any, space: spaces.Space) -> bool:
    own = model.observation_space
    if isinstance(own, spaces.Discrete) and isinstance(space, spaces.Discrete):
        return own.n >= space.n
    return sorted(own.shape or ()) == sorted(space.shape or ())  # SB3 may transpose images.


def _in_words(space: spaces.Space) -> str:
    return str(space) if isinstance(space, spaces.Discrete) else f"the shape {space.shape}"


def _suits(model: Any, spec: GameSpec) -> bool:
    sample = spec.sample
    is_same_kind = model.observation_space.dtype == sample.dtype
    return is_same_kind and _sees(model, sample.observation_space) and model.action_space == sample.action_space


def _settings_that_fit(model: Any, spec: GameSpec) -> list[dict[str, Any]]:
    """Those that keep the board come first. Only if there are none are other boards named."""
    found = []
    for settings in Training.of(spec).settings_showing(model.observation_space.shape or ()):
        changes = {key: value for key, value in settings.items() if spec.kwargs[key] != value}
        try:
            changed = type(spec)({**spec.kwargs, **changes}, type(spec.sample))
        except ValueError:  # Such as the streets on odd sides.
            continue
        if _suits(model, changed):
            found.append(changes)
    return [each for each in found if each.keys() <= set(spec.interface)] or found
