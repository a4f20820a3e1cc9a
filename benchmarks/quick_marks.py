"""How often SB3's PPO and DQN pass the quick check. Usage: quick_marks.py FIRST_SEED COUNT [ALGORITHM...]

The runs are kept in build/quick-marks, so a second call goes on from where the first stopped.
Delete that folder after a change to the tasks.
"""

import multiprocessing
import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np

import snake_agents
from snake_agents.suite.results import verdicts
from snake_agents.training.algorithms import Algorithm

FOLDER = Path(__file__).parents[1] / "build" / "quick-marks"


def passing_seeds(results: snake_agents.SuiteResults) -> str:
    """Each seed is judged alone, as `--quick` judges its one."""
    seeds = {run["seed"] for run in results.runs}
    alone = [replace(results, runs=[run for run in results.runs if run["seed"] == seed]) for seed in seeds]
    lines = [f"{sum(each.passed for each in alone)} of {len(seeds)} seeds pass"]
    for on_task in zip(*map(verdicts, alone), strict=True):
        values = [verdict.reached.value for verdict in on_task]
        spread = f"least {min(values):.2f}, median {np.median(values):.2f}, most {max(values):.2f}"
        lines.append(f"  {on_task[0].task.name}: {sum(verdict.passed for verdict in on_task)} pass; {spread}")
    return "\n".join(lines)


if __name__ == "__main__":
    first, count = map(int, sys.argv[1:3])
    with ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn")) as workers:
        for name in sys.argv[3:] or ("ppo", "dqn"):
            train, seeds = Algorithm(name, {}), range(first, first + count)
            results = snake_agents.run_suite(train, FOLDER / name, seeds, quick=True, name=name, executor=workers)
            print(f"{name}: {passing_seeds(results)}", flush=True)
