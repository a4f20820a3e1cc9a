"""The part of a game behind `snake-env solve`."""

from collections.abc import Callable
from typing import NamedTuple

from snake_agents.games.part import Fields, Part
from snake_agents.games.spec import GameSpec


class SolveOptions(NamedTuple):
    """The options of `snake-env solve`."""

    out: str | None
    within: int | None
    seed: int | None
    large: bool
    picture: str | None
    discount: float | None


class Solver(Part):
    @classmethod
    def solve(cls, game: type[GameSpec], kwargs: Fields, options: SolveOptions, say: Callable[[str], None]) -> Fields:
        """What `snake-env solve` says, and then returns as JSON. It may take boards that are too large to play."""
        raise ValueError(f"{game.name} has no solver")
