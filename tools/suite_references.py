"""`make references`: runs the suite with SB3's algorithms, and writes the results that are shown beside a user's.

The runs are kept in build/references, so a second call goes on from where the first stopped.
Delete that folder to train afresh.
"""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import snake_agents
from snake_agents.suite.results import references_folder
from snake_agents.suite.tasks import VERSION
from snake_agents.training.algorithms import ALGORITHMS, Algorithm

FOLDER = Path(__file__).parents[1] / "build" / "references" / f"suite-{VERSION}"

if __name__ == "__main__":
    published = references_folder(VERSION)
    published.mkdir(exist_ok=True)
    with ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn")) as workers:
        for name in ALGORITHMS:
            results = snake_agents.run_suite(
                Algorithm(name, {}), FOLDER / name, name=name, resume=True, executor=workers
            )
            results.save(published / f"{name}.json")
            minutes = sum(run["seconds"] for run in results.runs) / 60 / len({run["seed"] for run in results.runs})
            print(f"{name}: {minutes:.1f} minutes of training a seed", flush=True)
