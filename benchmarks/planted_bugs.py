"""Plants classic bugs in the one-file PPO, one at a time, and tries each on the quick check and on `ladders`."""

import multiprocessing
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import gymnasium as gym
import torch
from quick_marks import passing_seeds

import snake_agents
from snake_agents.suite.tasks import LADDERS

SEEDS = range(100, 105)
SOURCE = (Path(__file__).parents[1] / "examples" / "cleanrl_style_ppo.py").read_text(encoding="utf-8")
# The text to find in the example, and what to put in its place.
BUGS = {
    "none": {},
    "bootstraps past the end of a game": {" * ~is_terminal[t]": "", " * ~is_last[t]": ""},
    "advantages are off by one step": {
        "returns = advantages + values": "returns, advantages = advantages + values, advantages.roll(1, dims=0)"
    },
    "stores the observation after the step": {"rows.append((seen,": "rows.append((as_input(observation),"},
    "sums advantages forwards in time": {"reversed(range(ROLLOUT))": "range(ROLLOUT)"},
    "never zeroes the gradients": {"optimizer.zero_grad()": "pass"},
}


def train_with(bug: str, env_id: str, steps: int, seed: int) -> Any:
    source = SOURCE
    for right, wrong in BUGS[bug].items():
        if source.count(right) != 1:
            raise ValueError(f"the example no longer has one {right!r}")
        source = source.replace(right, wrong)
    names: dict[str, Any] = {"__name__": "planted"}
    exec(source, names)
    return names["train"](env_id, steps, seed)


def ladders_score(bug: str, seed: int) -> float | None:
    """On the full suite's first task, where every reward is the same, and only the end of the game tells."""
    torch.set_num_threads(1)
    agent = train_with(bug, LADDERS.env_id, LADDERS.steps, seed)
    return snake_agents.evaluate(agent, gym.make(LADDERS.env_id), episodes=1, baselines=[]).score


if __name__ == "__main__":
    with ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn")) as workers:
        for bug in BUGS:
            with tempfile.TemporaryDirectory() as out:
                results = snake_agents.run_suite(partial(train_with, bug), out, SEEDS, quick=True, executor=workers)
            print(f"{bug}: {passing_seeds(results)}", flush=True)
            scores = list(workers.map(partial(ladders_score, bug), SEEDS))
            each_seed = ", ".join(f"{score:.2f}" for score in scores)
            print(f"  ladders: median {median(scores):.2f} of {each_seed}", flush=True)
