"""The tuned recipe of each game, and the recipes of the shipped agents."""

from typing import Any

from snake_agents._catalogue import NAMES, make_games
from snake_agents._recipe import Recipe
from snake_env._core.games import Games
from snake_env._snake.games import SnakeGames

Tuning = tuple[dict[str, Any], Recipe]
"""Arguments for the environment, and the recipe."""

_STREET_VIEW = {"observation": "window", "food_reward": 0.15, "death_reward": -2.0, "win_reward": 2.0}
_DQN = {"algorithm": "dqn", "games": 64, "rollout": 4, "epochs": 2, "batch": 256, "max_grad_norm": 10.0}
_GRAPH = Recipe(
    algorithm="imitate",
    steps=60_000,
    network="graph",
    layers=(8, 12),
    games=128,
    rollout=16,
    batch=128,
    imitation_rate=0.01,
    imitation_epochs=1,
    learning_rate=0.01,
    gamma=0.95,
    value_weight=0.0,
    checkpoints=10,
    check_games=300,
)

NAMED: dict[str, tuple[str, dict[str, Any], Recipe]] = {
    "snake-6x6": (
        "snake",
        {**_STREET_VIEW, "width": 6, "height": 6, "actions": "two-way"},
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
    "snake-10x10": (
        "snake",
        {**_STREET_VIEW, "width": 10, "height": 10, "actions": "two-way"},
        Recipe(steps=198_000_000, careful_steps=18_000_000, layers=(192, 128), street_prior=20, games=512, gamma=0.995),
    ),
    "ladders-random": ("ladders-random", {}, _GRAPH),
}


def tuned(game: str, env_kwargs: dict[str, Any], algorithm: str | None) -> Tuning:
    games = make_games(game, env_kwargs)
    kwargs, recipe = _for_snake(games) if isinstance(games, SnakeGames) else ({}, _for_ladders(games, algorithm))
    if algorithm == "dqn" and recipe.algorithm != "dqn":
        recipe = recipe.changed({**_DQN, "steps": min(recipe.steps, 1_000_000), "learning_rate": 1e-3})
    return kwargs, recipe


def _for_snake(games: SnakeGames) -> Tuning:
    steps = min(max(2400 * games.cells**2, 500_000), 60_000_000)
    if games.width % 2 or games.height % 2:
        kwargs = {**_STREET_VIEW, "actions": "relative", "window": 7, "food_reward": 0.3}
        return kwargs, Recipe(steps=max(steps, 3_000_000), epochs=2)
    small = max(games.width, games.height) <= 6
    kwargs = {**_STREET_VIEW, "actions": "streets", "window": 7 if small else 11}
    return kwargs, Recipe(steps=steps, layers=(192, 128), games=512, gamma=0.99 if small else 0.995)


def _for_ladders(games: Games, algorithm: str | None) -> Recipe:
    game = NAMES[games.env_id]
    if game == "ladders-random":
        return _GRAPH.changed({} if algorithm in (None, "imitate") else {"value_weight": 0.02, "steps": 300_000})
    scale = min(max(games.world.setup.end // 100, 1), 20)
    table = Recipe(network="table", gamma=1.0, checkpoints=10)
    if algorithm == "dqn" or (game == "ladders" and algorithm is None):
        return table.changed(
            {**_DQN, "steps": 400_000 * scale, "replay": 10**6, "learning_rate": 0.1, "target_interval": 1024}
        )
    rates = {"learning_rate": 0.05, "imitation_rate": 0.1, "entropy": 0.05, "value_weight": 0.02}
    return table.changed({**rates, "steps": 1_000_000 * scale, "rollout": 32, "epochs": 2})
