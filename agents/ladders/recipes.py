"""The tuned recipes for the Snakes and Ladders games."""

from snake_agents.runs.recipe import DQN, Recipe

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


def for_new_boards(algorithm: str | None) -> Recipe:
    return GRAPH if algorithm in (None, "imitate") else GRAPH.changed({"value_weight": 0.02, "steps": 300_000})


def for_one_board(size: int, algorithm: str | None) -> Recipe:
    """A table with a row for each square."""
    scale = min(max(size // 100, 1), 20)
    table = Recipe(network="table", gamma=1.0, checkpoints=10)
    if algorithm == "dqn":
        return table.changed(
            {**DQN, "steps": 400_000 * scale, "replay": 10**6, "learning_rate": 0.1, "target_interval": 1024}
        )
    rates = {"learning_rate": 0.05, "imitation_rate": 0.1, "entropy": 0.05, "value_weight": 0.02}
    return table.changed({**rates, "steps": 1_000_000 * scale, "rollout": 32, "epochs": 2})
