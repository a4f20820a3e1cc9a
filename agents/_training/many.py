"""`train_seeds`: one run for each seed, on any executor."""

import multiprocessing
import os
from collections.abc import Iterable
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor, as_completed
from contextlib import ExitStack
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from snake_agents._network.build import check_fits
from snake_agents._progress import progress_bars
from snake_agents._run import Run
from snake_agents._training.plan import check_same_plan, is_vacant, new_run
from snake_agents._training.train import carry_out, log_to_tensorboard
from snake_env._core.checks import needs, whole
from snake_env._core.files import PathLike

MAX_SEEDS = 10_000


def train_seeds(
    game: str,
    out: PathLike,
    seeds: Iterable[int],
    *,
    executor: Executor | None = None,
    env_kwargs: dict[str, Any] | None = None,
    recipe: str | None = None,
    start_from: PathLike | None = None,
    tensorboard: bool = False,
    progress: bool = False,
    **changes: Any,
) -> list[Path]:
    """`train` into `out/seed-N` for each seed, and return those folders. Finished runs are not repeated.

    Workers of `executor` need no disk in common with the caller. By default, each run has a local
    process. If any run fails, the others are finished and kept, and then RuntimeError names it.
    """
    distinct = dict.fromkeys(whole("a seed", seed, 0) for seed in islice(seeds, MAX_SEEDS + 1))
    whole("the number of seeds", len(distinct), 1, MAX_SEEDS)
    if (Path(out) / "run.json").exists():
        raise ValueError(f"{out} holds a single run; choose another folder")
    folders, pending = [Path(out) / f"seed-{seed}" for seed in distinct], {}
    for seed, folder in zip(distinct, folders, strict=True):
        run = asked = new_run(game, seed, env_kwargs or {}, recipe, start_from, changes)
        if not is_vacant(folder):
            run = Run.load(folder)
            check_same_plan(folder, run, asked.plan())
        if not run.finished:
            pending[folder] = run
    check_fits(run.recipe, run.games)
    if tensorboard:
        needs("torch.utils.tensorboard", "tensorboard")
    Path(out).mkdir(parents=True, exist_ok=True)

    failures = []
    with ExitStack() as stack:
        tick = stack.enter_context(progress_bars(progress, keep=True))("seeds", len(pending))
        pool = executor or stack.enter_context(ThreadPoolExecutor(os.cpu_count()))
        futures: dict[Future, Path] = {}
        for folder, run in pending.items():
            job = partial(carry_out, run, None) if executor else partial(_in_own_process, run, folder)
            futures[future := pool.submit(job)] = folder
            stack.callback(future.cancel)
        for count, future in enumerate(as_completed(futures), 1):
            folder = futures[future]
            try:
                finished = future.result()
                folder.mkdir(exist_ok=True)
                finished.save(folder)
                if tensorboard:
                    log_to_tensorboard(folder, finished.curve)
            except Exception as error:
                failures.append(f"{folder.name} ({type(error).__name__}: {error})")
            tick(count)
    if failures:
        raise RuntimeError(f"failed: {', '.join(sorted(failures))}; the rest are kept, and a second try skips them")
    return folders


def _in_own_process(run: Run, folder: Path) -> Run:
    """A pool of its own, because one dead process breaks every task of a ProcessPoolExecutor."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(carry_out, run, folder).result()
