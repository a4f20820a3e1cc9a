"""What only some games have. A game lists its own subclasses in `GameSpec.parts`, and gets the plain ones otherwise."""

from typing import Any, Self

from snake_agents.games.spec import GameSpec

Fields = dict[str, Any]
"""Part of a scorecard, as JSON values."""


class Part:
    def __init__(self, spec: GameSpec) -> None:
        self.spec, self.sample = spec, spec.sample

    @classmethod
    def of(cls, spec: GameSpec) -> Self:
        return cls.class_for(type(spec))(spec)

    @classmethod
    def class_for(cls, game: type[GameSpec]) -> type[Self]:
        return next((part for part in game.parts if issubclass(part, cls)), cls)
