"""One task with one seed, as a worker runs it."""

import pickle
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import gymnasium as gym

from snake_agents.scoring.evaluate import evaluate
from snake_agents.scoring.seeded import seeded
from snake_agents.suite.budget import Budget
from snake_agents.suite.tasks import GAMES_SEED, VERSION, Task
from snake_agents.training.jobs import ONE_AT_A_TIME


class Trained(NamedTuple):
    card: dict[str, Any]
    steps: int
    seconds: float


def train_and_score(pickled_train: bytes, task: Task, seed: int) -> Trained:
    """The agent is scored where it was trained, so it need not be picklable."""
    train, budget = pickle.loads(pickled_train), Budget(task.steps)
    with ONE_AT_A_TIME, _one_torch_thread():
        start = time.perf_counter()
        with seeded(seed), budget.counting():
            agent = train(task.env_id, task.steps, seed)
        seconds = time.perf_counter() - start
        if agent is None:
            raise TypeError("train returned None; it must return the agent, such as a model or a function")
        steps = budget.settle(agent)
        card = evaluate(agent, gym.make(task.env_id, **task.scored_with), task.games, GAMES_SEED, baselines=[])
    oracle = card.oracle["name"], card.oracle["version"]
    if oracle != task.oracle:
        raise ValueError(f"suite {VERSION} is scored against {task.oracle}, but this worker's oracle is {oracle}")
    return Trained(card.to_dict(), steps, seconds)


@contextmanager
def _one_torch_thread() -> Iterator[None]:
    """There is a worker for each core. If torch is yet to be imported, OMP_NUM_THREADS does the same."""
    torch = sys.modules.get("torch")
    if torch is None:
        yield
        return
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)
