"""The part of a game that says how it is trained."""

from collections.abc import Iterable
from typing import Any

from snake_agents.games.part import Fields, Part
from snake_agents.games.recipe import Recipe, Tuning
from snake_agents.games.spec import GameSpec


class Training(Part):
    """Recipes, and the other games that a trained network may play."""

    kin: tuple[str, ...] = ()
    """The names of the games between which a network may move, if `check_fits` lets it."""
    named_recipes: dict[str, Tuning] = {}
    """Those of this game's shipped agents."""
    networks: dict[str, str] = {}
    """Where to find the trunks that only this game has, by their name in a recipe."""
    loses_if_cut_off = False
    """Whether a game that runs out of patience counts as lost, as lean-ppo takes it to."""
    rules_for_mix: tuple[str, ...] = ()
    """The arguments that the other games of a mix take from this one, unless they have their own."""

    @property
    def loss_reward(self) -> float:
        """What the game pays for a loss, and what lean-ppo adds to an episode that runs out of patience."""
        return 0.0

    def tuned(self, algorithm: str | None, chosen: Fields) -> Tuning:
        """The game's recipe for this algorithm, or for its usual one. `chosen` are the arguments that it must take."""
        return Tuning({}, Recipe())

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
        return type(other)({**other.rules, **self.spec.own_interface})

    def _made_for(self, name: str, other: GameSpec) -> str:
        return f"{name} was made for {self.spec.describe()}, not {other.describe()}"
