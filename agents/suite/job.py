"""One task with one seed, as a worker runs it."""

import pickle
import time
from typing import Any, NamedTuple

import gymnasium as gym

from snake_agents.playing.seeded import seeded
from snake_agents.scoring.evaluate import evaluate
from snake_agents.suite.budget import Budget
from snake_agents.suite.tasks import GAMES_SEED, VERSION, OracleName, Task
from snake_agents.training.jobs import turn_to_train


class Trained(NamedTuple):
    card: dict[str, Any]
    steps: int
    seconds: float


def train_and_score(pickled_train: bytes, task: Task, seed: int) -> Trained:
    """The agent is scored where it was trained, so it need not be picklable."""
    train, budget = pickle.loads(pickled_train), Budget(task.steps)
    with turn_to_train(threads=1):  # There is a worker for each core.
        start = time.perf_counter()
        with seeded(seed), budget.counting():
            agent = train(task.env_id, task.steps, seed)
        seconds = time.perf_counter() - start
        if agent is None:
            raise TypeError("train returned None; it must return the agent, such as a model or a function")
        steps = budget.settle(agent)
        env = gym.make(task.env_id, **task.scored_with)
        card = evaluate(agent, env, task.games, GAMES_SEED, progress=False, baselines=[])
    oracle = OracleName(card.oracle["name"], card.oracle["version"])
    if oracle != task.oracle:
        raise ValueError(f"suite {VERSION} is scored against {task.oracle}, but this worker's oracle is {oracle}")
    return Trained(card.to_dict(), steps, seconds)
