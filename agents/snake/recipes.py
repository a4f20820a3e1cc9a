"""The tuned recipes for Snake, and those of its shipped agents."""

from snake_agents.runs.recipe import LEAN, Recipe, Tuning

_WINDOW = {"observation": "window", "food_reward": 0.15, "death_reward": -2.0, "win_reward": 2.0}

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
        Recipe(
            algorithm=LEAN,
            steps=360_000_000,
            layers=(320, 256, 128),
            games=2048,
            batch=8192,
            learning_rate=1e-3,
            muon_factor=8,
            gamma=0.995,
            entropy=0.003,
        ),
        for_sb3=Tuning(
            {**_WINDOW, "width": 10, "height": 10, "actions": "two-way"},
            Recipe(
                steps=198_000_000, careful_steps=18_000_000, layers=(192, 128), street_prior=20, games=512, gamma=0.995
            ),
        ),
    ),
}


def tuned(width: int, height: int) -> Tuning:
    for_sb3 = _tuned_for_sb3(width, height)
    steps = 12_000_000
    recipe = Recipe(algorithm=LEAN, steps=steps, layers=(192, 128), games=512, batch=2048, gamma=0.995, muon_factor=13)
    return Tuning(for_sb3.env_kwargs, recipe, for_sb3)


def _tuned_for_sb3(width: int, height: int) -> Tuning:
    steps = min(max(2400 * (width * height) ** 2, 500_000), 60_000_000)
    if width % 2 or height % 2:  # The streets need even sides.
        kwargs = {**_WINDOW, "actions": "relative", "window": 7, "food_reward": 0.3}
        return Tuning(kwargs, Recipe(steps=max(steps, 3_000_000), epochs=2))
    small = max(width, height) <= 6
    kwargs = {**_WINDOW, "actions": "streets", "window": 7 if small else 11}
    return Tuning(kwargs, Recipe(steps=steps, layers=(192, 128), games=512, gamma=0.99 if small else 0.995))
