"""The part of a game that says how it is trained."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from snake_agents.games.parts import Part
from snake_agents.games.recipe import LEAN, Recipe, Tuning
from snake_agents.games.spec import GameSpec


class Prior(NamedTuple):
    """Actions that a network begins by avoiding, the more so as one of its inputs grows."""

    actions: slice
    input: int
    strength: float


class Training(Part):
    """Recipes, and the other games that a trained network may play."""

    kin: tuple[str, ...] = ()
    """The names of the games between which a network may move, if `check_fits` lets it."""
    named_recipes: dict[str, Tuning] = {}
    """Those of this game's shipped agents."""
    networks: dict[str, str] = {}
    """Where to find the trunks that only this game has, by their name in a recipe."""

    def tuned(self, changes: dict[str, Any]) -> Tuning:
        """The recipe to which the user's `changes` will be made."""
        return Tuning({}, Recipe())

    def former_tunings(self) -> list[Tuning]:
        """What `tuned` gave in earlier releases, with which a folder of seeds may have been begun."""
        return []

    def named(self, name: str, changes: dict[str, Any]) -> Tuning:
        return self.named_recipes[name]

    def check_recipe(self, recipe: Recipe) -> None:
        if recipe.street_prior:
            raise ValueError(f"{self.spec.name} has no street_prior; set it to 0")
        if recipe.careful_steps:
            raise ValueError(f"careful_steps are for a game that can be lost, which {self.spec.name} cannot")
        if recipe.algorithm == LEAN:
            raise ValueError(f"{LEAN} counts a game that is cut off as lost, which does not suit {self.spec.name}")

    def prior(self, recipe: Recipe) -> Prior | None:
        return None

    def make_careful(self, batch: Any, caution: float) -> None:
        """Make a loss in these games cost so many times more."""
        raise NotImplementedError

    def rules_with(self, changes: dict[str, Any]) -> dict[str, Any]:
        """The rules with these arguments changed, and without those that then no longer fit."""
        return {**self.spec.rules, **changes}

    def check_fits(self, name: str, other: GameSpec) -> None:
        """Refuse to let the network `name`, which was trained on this game, play `other`."""
        if (self.spec.name, self.sample.shape) != (other.name, other.sample.shape):
            raise ValueError(self._made_for(name, other))

    def settings_showing(self, shape: tuple[int, ...]) -> Iterable[dict[str, Any]]:
        """Arguments under which the observation may have this shape, with each kind of action. They are then tried."""
        return ()

    def view_of(self, other: GameSpec) -> GameSpec:
        """`other` as a network that was trained on this game sees it. `check_fits` must have passed."""
        return self.spec

    def _made_for(self, name: str, other: GameSpec) -> str:
        return f"{name} was made for {self.spec.describe()}, not {other.describe()}"
