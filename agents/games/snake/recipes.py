"""The values of Snake's recipes. `training.py` chooses among them for a board."""

from typing import Any

from snake_agents.games.recipe import LEAN, Recipe, Tuning

WINDOW = {"observation": "window", "food_reward": 0.15, "death_reward": -2.0, "win_reward": 2.0}
_LONG_RUN = Recipe(
    algorithm=LEAN,
    layers=(320, 256, 128),
    games=2048,
    batch=8192,
    learning_rate=1e-3,
    muon_factor=8,
    entropy=0.003,
)


def squares(game: str, *sides: int) -> list[dict[str, Any]]:
    return [{"game": game, "width": side, "height": side} for side in sides]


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

PLAIN_VIEW = {**WINDOW, **QUICK_REWARDS, "actions": "relative", "window": 11}
PLAIN = Recipe(
    algorithm=LEAN,
    layers=(192, 128),
    games=512,
    rollout=128,
    batch=2048,
    learning_rate=1.5e-3,
    muon_factor=14,
    gamma=0.995,
    gae_lambda=0.95,
    entropy=0.008,
    value_weight=4,
    loss_growth=3,
    hunger_cost=2,
    rewind=0.9,
    sample_share=0.25,
    keeps_best=True,
    checkpoints=10,
    check_games=500,
)
"""For a snake that has no streets, and must itself learn not to be shut in."""
PLAIN_STEPS, FEWEST_PLAIN_STEPS, MOST_PLAIN_STEPS = 14_000, 3_000_000, 220_000_000
"""The first is for each open cell, squared."""
PLAIN_LARGE_CELLS, PLAIN_SIDES, PLAIN_LARGE_CHECKS = 144, (9, 11, 13, 15), 100
CAUTIOUS = {"gamma": 0.997, "entropy": 0.003, "loss_growth": 6}
"""For boards where a snake must often wait for a way to open: large ones, and those that no tour can cover."""

NAMED = {
    "snake-6x6": Tuning(
        {**WINDOW, "width": 6, "height": 6, "actions": "two-way"},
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
        {**WINDOW, "width": 10, "height": 10, "actions": "streets"},
        _LONG_RUN.changed({"steps": 150_000_000, "gamma": 0.995}),
    ),
    "snake-any": Tuning(
        {**WINDOW, "width": 10, "height": 10, "actions": "streets", "window": 13},
        _LONG_RUN.changed(
            {
                "steps": 108_000_000,
                "gamma": 0.997,
                "batch": 4096,
                # A board that is named twice gets twice the games. The largest take the longest to learn.
                "mix": squares("snake", 6, 8, 12, 14, 14, 16, 16, 16, 16) + squares("snake-maze", 8, 12, 12, 16),
            }
        ),
    ),
    "snake-plain": Tuning(
        {**PLAIN_VIEW, "width": 10, "height": 10},
        PLAIN.changed(
            {
                **CAUTIOUS,
                "steps": 400_000_000,
                "layers": (256, 160),
                "hunger_cost": 3,
                "keeps_best": False,  # The best on one board need not be the best on the others.
                # With odd sides alone, it went round a loop on 6 x 6.
                "mix": squares("snake", 5, 6, 7, 8, 9, 11, 12, 13, 14, 15, 16, 17, 19, 20, 20),
            }
        ),
    ),
}
