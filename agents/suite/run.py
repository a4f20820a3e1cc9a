"""`run_suite`: trains and scores an algorithm on every task, for each seed."""

import pickle
import re
import sys
import time
from collections.abc import Callable, Iterable
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import cloudpickle
import gymnasium as gym

from snake_agents.playing.seeds import seeded
from snake_agents.scoring.card import Scorecard
from snake_agents.scoring.evaluate import evaluate
from snake_agents.suite.budget import Budget
from snake_agents.suite.results import FILE, FORMAT, SeedResult, SuiteResults
from snake_agents.suite.tasks import GAMES_SEED, SUITES, VERSION, OracleName, Task
from snake_agents.support.printable import printable
from snake_agents.support.records import write_text
from snake_agents.support.versions import versions
from snake_agents.training.jobs import distinct_seeds, run_jobs, turn_to_train
from snake_agents.training.lock import locked
from snake_agents.training.workers import check_is_guarded
from snake_env.core import PathLike, brief, flag, needs, read_json, write_json

USUAL_SEEDS = (0, 1, 2)
HIGHEST_SEED = 2**32 - 1
"""NumPy's global generator, which most training seeds, takes no more."""
PAGE, CARDS = "results.html", "cards"
ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")
UNCHECKED = "If the algorithm has changed, choose another folder."
UNCOUNTED = "No training steps were seen, so if they were taken in other processes, the budget was not checked."


def run_suite(
    train: Callable[[str, int, int], Any],
    out: PathLike,
    seeds: Iterable[int] | None = None,
    *,
    name: str | None = None,
    resume: bool = False,
    executor: Executor | None = None,
    progress: bool | None = None,
) -> SuiteResults:
    """Train and score an algorithm on each task of the suite. See docs/suite.md.

    Each task and seed has a local process, which imports your script: so make this call under
    `if __name__ == "__main__":`. If any fails or goes over its budget, the others are finished and kept,
    and then RuntimeError names it.

    Args:
        train: `train(env_id, steps, seed)` learns for at most `steps` steps, and returns anything that
            `evaluate` takes, such as an SB3 model or a function from an observation to an action.
        out: The folder for the results. One that holds results already is refused, unless you resume.
        seeds: The training seeds. By default 0, 1 and 2.
        name: What to call the algorithm. By default, the name of `train`, and a `partial`'s settings.
        resume: Keep the runs that `out` holds, and do only those that are missing. The name must be the same.
            Nothing else is compared, so you vouch that the code and its settings have not changed.
        executor: Any `concurrent.futures.Executor`, such as a Dask client's, in place of local processes.
        progress: As for `evaluate`.

    Returns:
        The `SuiteResults` of these seeds. They are also in `out`, as JSON, CSV, Markdown and an HTML page.
    """
    check_is_guarded()
    if not callable(train):
        raise TypeError(f"train must be a function of env_id, steps and seed, not {brief(train)}")
    folder, chosen = Path(out), distinct_seeds(USUAL_SEEDS if seeds is None else seeds, HIGHEST_SEED)
    needs("snake_agents.report.page", "report")
    pickled_train = cloudpickle.dumps(train)  # Unlike pickle, it takes lambdas and a notebook's functions.
    wanted = {_run_name(task.name, seed): (task, seed) for task in SUITES[VERSION] for seed in chosen}

    with locked(folder):
        stored = _stored_or_new(folder, str(name or _name_of(train)), flag("resume", resume))
        # Fields that only another release knows are written back too.
        fields = read_json(folder / FILE) if (folder / FILE).exists() else stored.to_dict()
        done = {_run_name(run["task"], run["seed"]): run for run in stored.runs}
        jobs = {key: partial(train_and_score, pickled_train, *wanted[key]) for key in wanted if key not in done}
        if reused := len(wanted) - len(jobs):
            note = f"{reused} of {len(wanted)} runs are in {folder} already, and are not trained again."
            print(printable(f"{note} {UNCHECKED}"), file=sys.stderr)

        def keep(key: str, trained: tuple[SeedResult, dict[str, Any]]) -> None:
            run, about_card = trained
            card = replace(Scorecard.from_dict(about_card), agent=stored.name)
            done[key] = run
            write_json(folder / FILE, fields | {"format": FORMAT, "runs": list(done.values())}, own_name=FILE)
            (folder / CARDS).mkdir(exist_ok=True)
            card.save(folder / CARDS / f"{key}.json")

        if jobs:
            run_jobs(jobs, keep, executor, progress)
        results = replace(stored, runs=[done[key] for key in wanted])
        results.write_csv(folder / "results.csv")
        write_text(folder / "results.md", results.to_markdown(), ".md")
        results.write_html(folder / PAGE)
    return results


def _run_name(task: str, seed: int) -> str:
    return f"{task}-seed-{seed}"


def _name_of(train: Any) -> str:
    """That of a `partial` includes its settings."""
    if isinstance(train, partial):
        keywords = [f"{key}={_spelt_out(value)}" for key, value in sorted(train.keywords.items())]
        return " ".join([_name_of(train.func), *map(_spelt_out, train.args), *keywords])
    return getattr(train, "__name__", type(train).__name__)


def _spelt_out(setting: Any) -> str:
    """With no address, which the next process would not match."""
    if isinstance(setting, partial):
        return f"({_name_of(setting)})"
    return getattr(setting, "__name__", None) or ADDRESS.sub("", repr(setting))


def _stored_or_new(folder: Path, name: str, resume: bool) -> SuiteResults:
    if not (folder / FILE).exists():
        if not folder.is_dir() or any(not path.name.startswith(".") for path in folder.iterdir()):
            raise ValueError(f"{folder} exists already, and holds no results of the suite; choose another folder")
        return SuiteResults(name=name, suite=VERSION, runs=[], versions=versions())
    stored = SuiteResults.load(folder)
    if name != stored.name:
        raise ValueError(f"{folder} holds the results of {stored.name}, not of {name}; choose another folder")
    if stored.suite != VERSION:
        raise ValueError(f"{folder} holds the results of suite {stored.suite}, not {VERSION}; choose another folder")
    if not resume:
        raise ValueError(
            f"{folder} holds results already; choose another folder, "
            "or if the code and its settings have not changed, keep them and go on with resume=True"
        )
    return stored


def train_and_score(pickled_train: bytes, task: Task, seed: int) -> tuple[SeedResult, dict[str, Any]]:
    """A worker's job: the run and its card. The agent is scored where it was trained, so it need not be picklable."""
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
    run: SeedResult = {
        "task": task.name,
        "seed": seed,
        "score": card.score,
        "win_rate": card.win_rate,
        "mean_moves": card.mean_moves,
        "mean_food": card.mean_food,
        "games": card.episodes,
        "masks": card.masks,
        "steps": steps,
        "seconds": round(seconds, 1),
        "warnings": card.warnings if steps else [*card.warnings, UNCOUNTED],
    }
    return run, card.to_dict()
