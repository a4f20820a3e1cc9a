"""Which recipe trains Snake, and which other boards a trained network may play."""

import math
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from snake_agents.games.part import Fields
from snake_agents.games.recipe import LEAN, Recipe, Tuning
from snake_agents.games.snake import recipes
from snake_agents.games.snake.walls import BOARD, has_loose_walls, has_streets
from snake_agents.games.spec import GameSpec
from snake_agents.games.training import Training
from snake_env.snake import ACTION_MODES, FEATURE_VIEWS, is_drawn

STREET_ACTIONS = ("streets", "two-way")


class SnakeTraining(Training):
    kin = ("snake", "snake-maze")
    named_recipes = recipes.NAMED
    loses_if_cut_off = True
    rules_for_mix = ("tail",)

    @property
    def loss_reward(self) -> float:
        """A snake that keeps to the streets cannot crash, so it gains nothing by circling."""
        is_safe = self.spec.kwargs["actions"] == "streets" and has_streets(self.sample)
        return 0.0 if is_safe else self.spec.kwargs["death_reward"]

    def tuned(self, algorithm: str | None, chosen: Fields) -> Tuning:
        board, is_lean = self.sample, algorithm in (None, LEAN)
        uses_streets = has_streets(board) and chosen.get("actions", "streets") in STREET_ACTIONS
        if is_lean and not uses_streets:
            return self._plain()
        steps = min(max(2400 * board.open_cells**2, 500_000), 60_000_000)
        recipe = Recipe(algorithm=LEAN if is_lean else "maskable-ppo", steps=steps)
        if not has_streets(board):
            view = {**recipes.WINDOW, "actions": "relative", "window": 7, "food_reward": 0.3}
            return Tuning(view, recipe.changed({"steps": max(steps, 3_000_000), "epochs": 2}))
        side = max(board.width, board.height)
        view = {**recipes.WINDOW, "actions": "streets", "window": 7 if side <= 6 else 11}
        values: dict[str, Any] = {"layers": (192, 128), "games": 512, "gamma": 0.99 if side <= 6 else 0.995}
        if is_lean:
            values |= {"steps": max(steps * 5 // 12, min(steps, 3_000_000)), "batch": 2048, "checkpoints": 5}
        if is_lean and side == recipes.QUICK_SIDE:
            view, values = view | recipes.QUICK_VIEW, values | recipes.QUICK
        if is_lean and self._learns_on_smaller_boards():
            view |= recipes.QUICK_REWARDS
            values |= recipes.LARGE | {"mix": self._mix_of(recipes.MIXED_SIDES)}
        return Tuning(view, recipe.changed(values))

    def _plain(self) -> Tuning:
        board = self.sample
        steps = max(recipes.PLAIN_STEPS * board.open_cells**2, recipes.FEWEST_PLAIN_STEPS)
        values = recipes.PLAIN.for_steps(min(steps, recipes.MOST_PLAIN_STEPS))
        if board.open_cells > recipes.PLAIN_LARGE_CELLS or board.open_cells % 2:
            values |= recipes.CAUTIOUS
        if self._learns_on_smaller_boards(recipes.PLAIN_LARGE_CELLS):
            sides = [side for side in recipes.PLAIN_SIDES if side < max(board.width, board.height)]
            values |= {"mix": self._mix_of(sides), "check_games": recipes.PLAIN_LARGE_CHECKS}
        return Tuning(recipes.PLAIN_VIEW, recipes.PLAIN.changed(values))

    def _mix_of(self, sides: Iterable[int]) -> list[dict[str, Any]]:
        """Square boards, which wrap if its own does."""
        return [{**game, "wrap": True} if self.sample.wrap else game for game in recipes.squares("snake", *sides)]

    def _learns_on_smaller_boards(self, most_cells: int = recipes.LARGE_CELLS) -> bool:
        """Those must look like its own, which rules out walls and a view of the whole board."""
        board = self.sample
        is_large = board.open_cells > most_cells and min(board.width, board.height) >= min(recipes.MIXED_SIDES)
        return is_large and not board.has_walls and board.view in ("window", *FEATURE_VIEWS)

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

    def view_of(self, other: GameSpec) -> GameSpec:
        """The flood fill is meant for networks that were trained on the plain features."""
        if (self.sample.view, other.sample.view) != ("features", "flood"):
            return super().view_of(other)
        return type(other)({**other.rules, **self.spec.own_interface, "observation": "flood"})

    def _looks_like(self, other: GameSpec) -> bool:
        """Other food, or other levels of a maze, are what an agent is tested on, whatever it sees."""
        return self.spec.name == other.name and all(self.spec.kwargs.get(key) == other.kwargs.get(key) for key in BOARD)

    def settings_showing(self, shape: tuple[int, ...]) -> Iterable[dict[str, Any]]:
        return [{**view, "actions": actions} for view in _views_of_shape(shape) for actions in ACTION_MODES]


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
