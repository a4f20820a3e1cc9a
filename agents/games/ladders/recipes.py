"""The tuned recipes for the Snakes and Ladders games."""

from typing import Any

from snake_agents.games.recipe import DQN, Recipe, Tuning
from snake_agents.games.spec import GameSpec
from snake_agents.games.training import Training

MAX_GRAPH = 256
GRAPH = Recipe(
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


def _for_one_board(size: int, algorithm: str | None) -> Recipe:
    """A table with a row for each square."""
    scale = min(max(size // 100, 1), 20)
    table = Recipe(network="table", gamma=1.0, checkpoints=10)
    if algorithm == "dqn":
        return table.changed(
            {**DQN, "steps": 400_000 * scale, "replay": 10**6, "learning_rate": 0.1, "target_interval": 1024}
        )
    rates = {"learning_rate": 0.05, "imitation_rate": 0.1, "entropy": 0.05, "value_weight": 0.02}
    return table.changed({**rates, "steps": 1_000_000 * scale, "rollout": 32, "epochs": 2})


class OneBoardTraining(Training):
    def tuned(self, changes: dict[str, Any]) -> Tuning:
        usual = "maskable-ppo" if "dice" in self.spec.kwargs else "dqn"
        return Tuning({}, _for_one_board(self.sample.size, changes.get("algorithm", usual)))

    def check_fits(self, name: str, other: GameSpec) -> None:
        super().check_fits(name, other)
        if self.sample.size != other.sample.size:
            raise ValueError(self._made_for(name, other))
        for key, words in ("board", "another board"), ("dice", "other dice"):
            if self.spec.kwargs.get(key) != other.kwargs.get(key):
                raise ValueError(f"{name} was made for {words}")


class NewBoardsTraining(Training):
    named_recipes = {"ladders-random": Tuning({}, GRAPH)}
    networks = {"graph": "snake_agents.games.ladders.graph:Graph"}

    def tuned(self, changes: dict[str, Any]) -> Tuning:
        imitates = changes.get("algorithm", "imitate") == "imitate"
        return Tuning({}, GRAPH if imitates else GRAPH.changed({"value_weight": 0.02, "steps": 300_000}))

    def check_recipe(self, recipe: Recipe) -> None:
        super().check_recipe(recipe)
        if recipe.network == "graph" and max(recipe.layers) > MAX_GRAPH:
            raise ValueError(f"the graph network's width and rounds are {MAX_GRAPH} at most, not {recipe.layers}")
