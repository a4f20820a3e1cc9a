"""Which recipe trains Snake, and which other boards a trained network may play."""

import math
import warnings
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from snake_agents.games.recipe import LEAN, Recipe, Tuning
from snake_agents.games.snake import recipes
from snake_agents.games.snake.walls import BOARD, has_loose_walls
from snake_agents.games.spec import GameSpec
from snake_agents.games.training import Prior, Training
from snake_env.snake import ACTION_MODES, WINDOW_FILL, SnakeBatch, is_drawn

STREET_ACTIONS = ("streets", "two-way")


class SnakeTraining(Training):
    kin = ("snake", "snake-maze")
    named_recipes = recipes.NAMED

    def tuned(self, changes: dict[str, Any]) -> Tuning:
        return recipes.tuned(self.sample, recipes.needs_sb3(changes))

    def former_tunings(self) -> list[Tuning]:
        return [recipes.for_any_board(self.sample, for_sb3) for for_sb3 in (True, False)]

    def named(self, name: str, changes: dict[str, Any]) -> Tuning:
        if name not in recipes.NAMED_FOR_SB3 or not recipes.needs_sb3(changes):
            return recipes.NAMED[name]
        tuning = recipes.NAMED_FOR_SB3[name]
        warnings.warn(
            f"the recipe {name} is for {LEAN}, which cannot do what was asked. Its form for MaskablePPO is used, "
            f'which has more steps and actions="{tuning.env_kwargs["actions"]}"',
            stacklevel=1,
        )
        return tuning

    def check_recipe(self, recipe: Recipe) -> None:
        view = recipe.network, self.spec.kwargs["observation"], self.spec.kwargs["actions"]
        if recipe.street_prior and view != ("mlp", "window", "two-way"):
            raise ValueError('street_prior needs the mlp, observation="window" and actions="two-way"; set it to 0')

    def prior(self, recipe: Recipe) -> Prior | None:
        """The last two of the two-way actions go against the streets, which is riskier as the board fills."""
        return Prior(slice(2, None), WINDOW_FILL, recipe.street_prior) if recipe.street_prior else None

    def make_careful(self, batch: SnakeBatch, caution: float) -> None:
        batch.scale_death_reward(caution)

    def rules_with(self, changes: dict[str, Any]) -> dict[str, Any]:
        """A new map sets the size, a new size leaves the old map behind, and a new board has its own start."""
        changed = {key for key in BOARD if key in changes and not _is_same(changes[key], self.spec.kwargs.get(key))}
        outdated = {"patience", "start"} if changed - {"wrap"} else set()
        if changed & {"width", "height"}:
            outdated.add("walls")
        if "walls" in changed and is_drawn(changes["walls"]):
            outdated |= {"width", "height"}
        return {key: value for key, value in self.spec.rules.items() if key not in outdated} | changes

    def check_fits(self, name: str, other: GameSpec) -> None:
        """The window looks the same on every board, so a network that sees through one plays them all."""
        if self._looks_like(other):
            return
        refusal = self._made_for(name, other)
        if other.name not in self.kin:
            raise ValueError(refusal)
        if self.spec.kwargs["observation"] != "window":
            raise ValueError(f'{refusal}; only a run with observation="window" plays other boards')
        if self.spec.kwargs["actions"] in STREET_ACTIONS and (other.sample.width % 2 or other.sample.height % 2):
            raise ValueError(
                f'{refusal}; its actions="{self.spec.kwargs["actions"]}" follow the streets, which need even sides'
            )
        if self.spec.kwargs["actions"] == "streets" and has_loose_walls(other.sample):
            raise ValueError(f"{refusal}; it cannot leave the streets, so walls must be whole 2 x 2 blocks")

    def _looks_like(self, other: GameSpec) -> bool:
        """Other food, or other levels of a maze, are what an agent is tested on, whatever it sees."""
        return self.spec.name == other.name and all(self.spec.kwargs.get(key) == other.kwargs.get(key) for key in BOARD)

    def settings_showing(self, shape: tuple[int, ...]) -> Iterable[dict[str, Any]]:
        return [{**view, "actions": actions} for view in _views_of_shape(shape) for actions in ACTION_MODES]

    def view_of(self, other: GameSpec) -> GameSpec:
        return type(other)({**other.rules, **self.spec.own_interface})


def _is_same(given: Any, stored: Any) -> bool:
    return not isinstance(given, np.ndarray) and given == stored


def _views_of_shape(shape: tuple[int, ...]) -> Iterator[dict[str, Any]]:
    if len(shape) == 1:
        (size,) = shape
        yield {"observation": "features"}
        # The window is two squares, and fewer than four more numbers for each unit of its side.
        yield {"observation": "window", "window": math.isqrt(size // 2)}
        widths = [width for width in range(2, size // 2 + 1) if size % width == 0]
        for width in sorted(widths, key=lambda width: abs(width - size // width)):
            yield {"observation": "grid", "width": width, "height": size // width}
    elif len(shape) == 3:
        _, height, width = shape
        yield {"observation": "planes", "width": width, "height": height}
        yield {"observation": "pixels"}
