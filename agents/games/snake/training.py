"""Which recipe trains Snake, and which other boards a trained network may play."""

import math
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from snake_agents.games.part import Fields
from snake_agents.games.recipe import LEAN, Recipe, Tuning
from snake_agents.games.snake.walls import BOARD, has_loose_walls, has_streets
from snake_agents.games.spec import GameSpec
from snake_agents.games.training import Training
from snake_env.snake import ACTION_MODES, FEATURE_VIEWS, is_drawn

STREET_ACTIONS = ("streets", "two-way")
_WINDOW = {"observation": "window", "food_reward": 0.15, "death_reward": -2.0, "win_reward": 2.0}
_LONG_RUN = Recipe(
    algorithm=LEAN,
    layers=(320, 256, 128),
    games=2048,
    batch=8192,
    learning_rate=1e-3,
    muon_factor=8,
    entropy=0.003,
)


def _squares(game: str, *sides: int) -> list[dict[str, Any]]:
    return [{"game": game, "width": side, "height": side} for side in sides]


NAMED = {
    "snake-6x6": Tuning(
        {**_WINDOW, "width": 6, "height": 6, "actions": "two-way"},
        Recipe(
            steps=50_000_000,
            imitation_steps=10_000_000,
            layers=(256, 256, 128),
            games=512,
            learning_rate=5e-4,
            entropy=0.002,
            check_games=500,
        ),
    ),
    "snake-10x10": Tuning(
        {**_WINDOW, "width": 10, "height": 10, "actions": "streets"},
        _LONG_RUN.changed({"steps": 150_000_000, "gamma": 0.995}),
    ),
    "snake-any": Tuning(
        {**_WINDOW, "width": 10, "height": 10, "actions": "streets", "window": 13},
        _LONG_RUN.changed(
            {
                "steps": 108_000_000,
                "gamma": 0.997,
                "batch": 4096,
                # A board that is named twice gets twice the games. The largest take the longest to learn.
                "mix": _squares("snake", 6, 8, 12, 14, 14, 16, 16, 16, 16) + _squares("snake-maze", 8, 12, 12, 16),
            }
        ),
    ),
}

QUICK_SIDE = 10
QUICK_REWARDS = {"food_reward": 0.2, "death_reward": -4.0, "win_reward": 4.0}
QUICK_VIEW = {"window": 9, **QUICK_REWARDS}
QUICK = {
    "layers": (128, 96),
    "gae_lambda": 0.95,
    "muon_factor": 14,
    "entropy": 0.008,
    "value_weight": 4,
    "rollout": 128,
    "learning_rate": 2.2e-3,
}
"""Where the longer side is the usual one, a smaller view and network learn as well in less time."""
LARGE_CELLS, MIXED_SIDES = 256, (10, 12, 12, 14, 14, 16, 16)
LARGE = {**QUICK, "steps": 36_000_000, "checkpoints": 3, "check_games": 20}
"""A larger board pays too seldom to learn from, so most of the games are played on smaller ones."""

PLAIN_VIEW = {**_WINDOW, **QUICK_REWARDS, "actions": "relative", "window": 11}
AGAINST_LOSSES = {"loss_growth": 3, "hunger_cost": 2, "rewind": 0.9, "sample_share": 0.25, "keeps_best": True}
PLAIN = Recipe(algorithm=LEAN, games=512, batch=2048, gamma=0.995, checkpoints=10, check_games=500).changed(
    {**QUICK, **AGAINST_LOSSES, "layers": (192, 128), "learning_rate": 1.5e-3}
)
"""For a snake that has no streets, and must itself learn not to be shut in."""
PLAIN_STEPS, MOST_PLAIN_STEPS = 14_000, 220_000_000
"""The first is for each open cell, squared."""
PLAIN_LARGE_CELLS, PLAIN_SIDES, PLAIN_LARGE_CHECKS = 144, (9, 11, 13, 15), 100
CAUTIOUS = {"gamma": 0.997, "entropy": 0.003, "loss_growth": 6}
"""For boards where a snake must often wait for a way to open: large ones, and those that no tour can cover."""
EVERY_BOARD = {
    "steps": 400_000_000,
    "layers": (256, 160),
    "mix": _squares("snake", 5, 6, 7, 8, 9, 11, 12, 13, 14, 15, 16, 17, 19, 20, 20),
    "hunger_cost": 3,
    "keeps_best": False,  # The best on one board need not be the best on the others.
}
NAMED["snake-plain"] = Tuning({**PLAIN_VIEW, "width": 10, "height": 10}, PLAIN.changed(CAUTIOUS | EVERY_BOARD))


class SnakeTraining(Training):
    kin = ("snake", "snake-maze")
    named_recipes = NAMED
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
            view = {**_WINDOW, "actions": "relative", "window": 7, "food_reward": 0.3}
            return Tuning(view, recipe.changed({"steps": max(steps, 3_000_000), "epochs": 2}))
        side = max(board.width, board.height)
        view = {**_WINDOW, "actions": "streets", "window": 7 if side <= 6 else 11}
        values: dict[str, Any] = {"layers": (192, 128), "games": 512, "gamma": 0.99 if side <= 6 else 0.995}
        if is_lean:
            values |= {"steps": max(steps * 5 // 12, min(steps, 3_000_000)), "batch": 2048, "checkpoints": 5}
        if is_lean and side == QUICK_SIDE:
            view, values = view | QUICK_VIEW, values | QUICK
        if is_lean and self._learns_on_smaller_boards():
            view, values = view | QUICK_REWARDS, values | LARGE | {"mix": self._mix_of(MIXED_SIDES)}
        return Tuning(view, recipe.changed(values))

    def _plain(self) -> Tuning:
        board = self.sample
        steps = min(max(PLAIN_STEPS * board.open_cells**2, 3_000_000), MOST_PLAIN_STEPS)
        values: dict[str, Any] = {"steps": steps}
        if board.open_cells > PLAIN_LARGE_CELLS or board.open_cells % 2:
            values |= CAUTIOUS
        if self._learns_on_smaller_boards(PLAIN_LARGE_CELLS):
            sides = [side for side in PLAIN_SIDES if side < max(board.width, board.height)]
            values |= {"mix": self._mix_of(sides), "check_games": PLAIN_LARGE_CHECKS}
        return Tuning(PLAIN_VIEW, PLAIN.changed(values))

    def _mix_of(self, sides: Iterable[int]) -> list[dict[str, Any]]:
        """Square boards, which wrap if its own does."""
        return [{**game, "wrap": True} if self.sample.wrap else game for game in _squares("snake", *sides)]

    def _learns_on_smaller_boards(self, most_cells: int = LARGE_CELLS) -> bool:
        """Those must look like its own, which rules out walls and a view of the whole board."""
        board = self.sample
        is_large = board.open_cells > most_cells and min(board.width, board.height) >= min(MIXED_SIDES)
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
