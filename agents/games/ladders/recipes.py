"""The tuned recipes for the Snakes and Ladders games."""

from snake_agents.games.part import Fields
from snake_agents.games.recipe import DQN, Recipe, Tuning
from snake_agents.games.spec import GameSpec
from snake_agents.games.training import Training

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


class OneBoardTraining(Training):
    def tuned(self, algorithm: str | None, chosen: Fields) -> Tuning:
        """A table with a row for each square."""
        usual = "maskable-ppo" if "dice" in self.spec.kwargs else "dqn"
        scale = min(max(self.sample.size // 100, 1), 20)
        if (algorithm or usual) == "dqn":
            values = {**DQN, "steps": 400_000 * scale, "replay": 10**6, "learning_rate": 0.1, "target_interval": 1024}
        else:
            rates = {"learning_rate": 0.05, "imitation_rate": 0.1, "entropy": 0.05, "value_weight": 0.02}
            values = {**rates, "steps": 1_000_000 * scale, "rollout": 32, "epochs": 2}
        return Tuning({}, Recipe(network="table", gamma=1.0, checkpoints=10).changed(values))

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

    def tuned(self, algorithm: str | None, chosen: Fields) -> Tuning:
        imitates = algorithm in (None, "imitate")
        return Tuning({}, GRAPH if imitates else GRAPH.changed({"value_weight": 0.02, "steps": 300_000}))
