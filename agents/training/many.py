"""`train_seeds`: one run for each seed, on any executor."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from concurrent.futures import Executor, Future, as_completed
from contextlib import ExitStack
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from snake_agents.networks.build import check_fits
from snake_agents.runs.run import Run
from snake_agents.support.progress import progress_bars
from snake_agents.training.lock import allow_locks, check_unlocked, locked
from snake_agents.training.plan import check_same_plan, is_vacant, new_run
from snake_agents.training.train import carry_out, log_to_tensorboard
from snake_agents.training.workers import check_is_guarded, local_workers
from snake_env.core import PathLike, needs, whole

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

    By default each run has a local process, which imports your script: so make this call under
    `if __name__ == "__main__":`. Workers of `executor` need no disk in common with the caller. A process
    trains one seed at a time, however many threads it has, and a default Dask worker is one process:
    start it with `--nworkers N --nthreads 1`.

    If any run fails, the others are finished and kept, and then RuntimeError names it.
    """
    check_is_guarded()
    distinct = dict.fromkeys(whole("a seed", seed, 0) for seed in islice(seeds, MAX_SEEDS + 1))
    whole("the number of seeds", len(distinct), 1, MAX_SEEDS)
    folders = {seed: Path(out) / f"seed-{seed}" for seed in distinct}
    allow_locks(len(folders))
    with ExitStack() as locks:
        # A lock for each seed, so that commands with different seeds can share `out`.
        for seed in sorted(folders):
            locks.enter_context(locked(folders[seed]))
        check_unlocked(Path(out))
        if (Path(out) / "run.json").exists():
            raise ValueError(f"{out} holds a single run; choose another folder")
        changes = _as_begun(folders.values(), changes)
        pending = {}
        for seed, folder in folders.items():
            run = asked = new_run(game, seed, env_kwargs or {}, recipe, start_from, changes)
            if not is_vacant(folder):
                run = Run.load(folder)
                check_same_plan(folder, run, asked.plan())
            if not run.finished:
                pending[folder] = run
        check_fits(run.recipe, run.spec)
        if tensorboard:
            needs("torch.utils.tensorboard", "tensorboard")
        _carry_out_all(pending, executor, tensorboard, progress)
    return list(folders.values())


def _as_begun(folders: Iterable[Path], changes: dict[str, Any]) -> dict[str, Any]:
    """Seeds that were begun with maskable-ppo go on with it, even if the game's tuned recipe now has another."""
    begun = next((Run.load(folder) for folder in folders if not is_vacant(folder)), None)
    if begun is not None and begun.recipe.algorithm == "maskable-ppo":
        return {"algorithm": "maskable-ppo", **changes}
    return changes


def _carry_out_all(runs: dict[Path, Run], executor: Executor | None, tensorboard: bool, progress: bool) -> None:
    failed_by_cause: dict[str, list[str]] = defaultdict(list)
    with ExitStack() as stack:
        tick = stack.enter_context(progress_bars(progress, keep=True))("seeds", len(runs))
        submit: Callable = executor.submit if executor else stack.enter_context(local_workers())
        futures: dict[Future, Path] = {}
        for folder, run in runs.items():
            future = submit(partial(carry_out, run, None if executor else folder))
            futures[future] = folder
            stack.callback(future.cancel)
        for count, future in enumerate(as_completed(futures), 1):
            folder = futures[future]
            try:
                finished = future.result()
                finished.save(folder)
                if tensorboard:
                    log_to_tensorboard(folder, finished.curve)
            except Exception as error:
                failed_by_cause[f"{type(error).__name__}: {error}"].append(folder.name)
            tick(count)
    if failed_by_cause:
        failures = sorted(f"{', '.join(sorted(names))} ({cause})" for cause, names in failed_by_cause.items())
        raise RuntimeError(f"failed: {', '.join(failures)}; the rest are kept, and a second try skips them")
