"""The tuned recipes for Snake, and those of its shipped agents."""

from typing import Any

from snake_agents.games.recipe import LEAN, NOT_LEAN, Recipe, Tuning
from snake_agents.games.snake.walls import has_streets
from snake_env.snake import SnakeBatch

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


NAMED_FOR_SB3 = {
    "snake-10x10": Tuning(
        {**_WINDOW, "width": 10, "height": 10, "actions": "two-way"},
        Recipe(steps=198_000_000, careful_steps=18_000_000, layers=(192, 128), street_prior=20, games=512, gamma=0.995),
    )
}
"""These take the place of a recipe for lean-ppo, where `needs_sb3`."""
CAREFUL_VALUES = ("careful_rate", "caution", "careful_prior")


def needs_sb3(changes: dict[str, Any]) -> bool:
    """Whether these changes ask for another algorithm than lean-ppo, or for a stage that it does not have."""
    if "algorithm" in changes:
        return changes["algorithm"] != LEAN
    return any(changes.get(name) for name in NOT_LEAN) or any(name in changes for name in CAREFUL_VALUES)


QUICK_SIDE = 10
QUICK_VIEW = {"window": 9, "food_reward": 0.2, "death_reward": -4.0, "win_reward": 4.0}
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


def tuned(board: SnakeBatch, for_sb3: bool) -> Tuning:
    tuning = for_any_board(board, for_sb3)
    if for_sb3 or not has_streets(board) or max(board.width, board.height) != QUICK_SIDE:
        return tuning
    return Tuning(tuning.env_kwargs | QUICK_VIEW, tuning.recipe.changed(QUICK))


def for_any_board(board: SnakeBatch, for_sb3: bool) -> Tuning:
    steps = min(max(2400 * board.open_cells**2, 500_000), 60_000_000)
    if has_streets(board):
        is_small = max(board.width, board.height) <= 6
        kwargs = {**_WINDOW, "actions": "streets", "window": 7 if is_small else 11}
        recipe = Recipe(steps=steps, layers=(192, 128), games=512, gamma=0.99 if is_small else 0.995)
        lean = {"steps": max(steps * 5 // 12, min(steps, 3_000_000)), "batch": 2048, "checkpoints": 5}
    else:
        kwargs = {**_WINDOW, "actions": "relative", "window": 7, "food_reward": 0.3}
        recipe, lean = Recipe(steps=max(steps, 3_000_000), epochs=2), {}
    return Tuning(kwargs, recipe if for_sb3 else recipe.changed({"algorithm": LEAN, **lean}))
