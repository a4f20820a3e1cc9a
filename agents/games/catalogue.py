"""The games by their short names. Each one's `GameSpec` is imported only when it is needed."""

from __future__ import annotations

import pkgutil
import reprlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:  # So that `--help` need not wait for NumPy.
    from snake_agents.games.spec import GameSpec

GAMES: dict[str, str | type[GameSpec]] = {
    "snake": "snake_agents.games.snake.spec:SnakeSpec",
    "snake-maze": "snake_agents.games.snake.maze:MazeSpec",
    "ladders": "snake_agents.games.ladders.spec:LaddersSpec",
    "ladders-random": "snake_agents.games.ladders.spec:RandomLaddersSpec",
    "ladders-dice": "snake_agents.games.ladders.spec:DiceSpec",
}
FOR_OTHER_ENVIRONMENTS = (
    "To score an agent in your own Snake game, record its positions with snake_agents.GameLog: the guide is "
    '"Your own game". To test a learner of any other environment, run snake-env diagnose SCRIPT.py; '
    "or train the same agent on one of our ids, such as snake_env/Snake-6x6-v1"
)


def spec_classes() -> list[type[GameSpec]]:
    return [pkgutil.resolve_name(entry) if isinstance(entry, str) else entry for entry in GAMES.values()]


def spec_class(game: str) -> type[GameSpec]:
    """The class for a short name or an id."""
    batch_class, _ = _registered(game)
    for candidate in spec_classes():
        if game in (candidate.name, candidate.batch_class.env_id) or candidate.batch_class is batch_class:
            return candidate
    raise ValueError(
        f"game must be one of {', '.join(GAMES)}, or an id such as Snake-v1, not {reprlib.repr(game)}. "
        f"{FOR_OTHER_ENVIRONMENTS}"
    )


def spec_for(game: str, kwargs: dict[str, Any]) -> GameSpec:
    """The game with this short name or id, and these arguments."""
    return spec_class(game)({**defaults_of(game), **kwargs})


def defaults_of(game: str) -> dict[str, Any]:
    """The arguments that an id sets. A short name sets those of its id."""
    _, defaults = _registered(spec_class(game).batch_class.env_id if game in GAMES else game)
    return defaults


def rules_named_by(game: str) -> dict[str, Any]:
    """The arguments of the game itself that an id sets, such as the size in Snake-6x6-v1."""
    interface = spec_class(game).interface
    return {key: value for key, value in defaults_of(game).items() if key not in interface}


def closest_id(env_id: str, kwargs: dict[str, Any]) -> str:
    """The id of this size, such as Snake-6x6-v1, if there is one. A card holds that of its game, Snake-v1."""
    from gymnasium import registry

    batch_class, _ = _registered(env_id)
    siblings = [other for other in registry if batch_class and _registered(other)[0] is batch_class]
    for other in siblings:
        is_same = all(spec_for(other, {}).kwargs.get(key) == kwargs.get(key) for key in rules_named_by(other))
        if rules_named_by(other) and is_same:
            return other
    return env_id


def _registered(game: str) -> tuple[Any, dict[str, Any]]:
    """The batch class and the default arguments of one of our ids. For anything else, None and no arguments."""
    from gymnasium.envs.registration import load_env_creator, registry

    import snake_env  # noqa: F401 (it registers the ids)

    name = str(game).removeprefix("snake_env:").removeprefix("snake_env/")
    found = registry.get(f"snake_env/{name}")
    if found is None or not isinstance(found.entry_point, str):
        return None, {}
    return getattr(load_env_creator(found.entry_point), "_batch_class", None), found.kwargs


def games_taking(argument: str) -> list[str]:
    return [each.name for each in spec_classes() if argument in each.batch_class.arguments()]


def baseline_names() -> list[str]:
    return sorted({name for each in spec_classes() for name in each.baselines})
