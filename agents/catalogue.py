"""The games by their short names. Each one's `GameSpec` is imported only when it is needed."""

from __future__ import annotations

import pkgutil
import reprlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from snake_agents.spec import GameSpec

GAMES: dict[str, str | type[GameSpec]] = {
    "snake": "snake_agents.snake.spec:SnakeSpec",
    "ladders": "snake_agents.ladders.spec:LaddersSpec",
    "ladders-random": "snake_agents.ladders.spec:RandomLaddersSpec",
    "ladders-dice": "snake_agents.ladders.spec:DiceSpec",
}


def spec_classes() -> list[type[GameSpec]]:
    return [pkgutil.resolve_name(entry) if isinstance(entry, str) else entry for entry in GAMES.values()]


def spec_class(game: str) -> type[GameSpec]:
    """The class for a short name or an id."""
    for candidate in spec_classes():
        if game in (candidate.name, candidate.batch_class.env_id):
            return candidate
    raise ValueError(f"game must be one of {', '.join(GAMES)}, not {reprlib.repr(game)}")


def spec_for(game: str, kwargs: dict[str, Any]) -> GameSpec:
    """The game with this short name or id, and these arguments."""
    return spec_class(game)(kwargs)


def games_taking(argument: str) -> list[str]:
    return [each.name for each in spec_classes() if argument in each.batch_class.arguments()]


def baseline_names() -> list[str]:
    return sorted({name for each in spec_classes() for name in each.baselines})
