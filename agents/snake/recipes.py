"""The tuned recipes for Snake, and those of its shipped agents."""

from typing import Any

from snake_agents.runs.recipe import LEAN, Recipe, Tuning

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
        for_sb3=Tuning(
            {**_WINDOW, "width": 10, "height": 10, "actions": "two-way"},
            Recipe(
                steps=198_000_000, careful_steps=18_000_000, layers=(192, 128), street_prior=20, games=512, gamma=0.995
            ),
        ),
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


def tuned(open_cells: int, longest_side: int, has_streets: bool) -> Tuning:
    steps = min(max(2400 * open_cells**2, 500_000), 60_000_000)
    if has_streets:
        is_small = longest_side <= 6
        kwargs = {**_WINDOW, "actions": "streets", "window": 7 if is_small else 11}
        for_sb3 = Recipe(steps=steps, layers=(192, 128), games=512, gamma=0.99 if is_small else 0.995)
        lean = {"steps": max(steps * 5 // 12, min(steps, 3_000_000)), "batch": 2048, "checkpoints": 5}
    else:
        kwargs = {**_WINDOW, "actions": "relative", "window": 7, "food_reward": 0.3}
        for_sb3 = Recipe(steps=max(steps, 3_000_000), epochs=2)
        lean = {}
    return Tuning(kwargs, for_sb3.changed({"algorithm": LEAN, **lean}), Tuning(kwargs, for_sb3))
