"""`train_seeds`: one run for each seed, on any executor."""

from collections.abc import Iterable
from concurrent.futures import Executor
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

from snake_agents.games.training import Training
from snake_agents.playing.networks.build import check_recipe
from snake_agents.playing.run import Run
from snake_agents.training.jobs import distinct_seeds, run_jobs
from snake_agents.training.lock import allow_locks, check_unlocked, locked
from snake_agents.training.plan import check_same_plan, is_vacant, new_run
from snake_agents.training.train import carry_out, log_to_tensorboard
from snake_agents.training.unused import check_all_used
from snake_agents.training.workers import check_is_guarded
from snake_env.core import PathLike, needs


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
    progress: bool | None = None,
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
    folders = {seed: Path(out) / f"seed-{seed}" for seed in distinct_seeds(seeds)}
    allow_locks(len(folders))
    with ExitStack() as locks:
        # A lock for each seed, so that commands with different seeds can share `out`.
        for seed in sorted(folders):
            locks.enter_context(locked(folders[seed]))
        check_unlocked(Path(out))
        if (Path(out) / "run.json").exists():
            raise ValueError(f"{out} holds a single run; choose another folder")
        env_kwargs, changes = _as_begun(folders.values(), env_kwargs or {}, changes)
        pending = {}
        for seed, folder in folders.items():
            run = asked = new_run(game, seed, env_kwargs, recipe, start_from, changes)
            if not is_vacant(folder):
                run = Run.load(folder)
                check_same_plan(folder, run, asked.plan())
            if not run.finished:
                pending[folder] = run
        check_recipe(run.recipe, run.spec)
        if all(map(is_vacant, folders.values())):
            check_all_used(run, changes, env_kwargs, tensorboard)
        if tensorboard:
            needs("torch.utils.tensorboard", "tensorboard")
        _carry_out_all(pending, executor, tensorboard, progress)
    return list(folders.values())


def _as_begun(folders: Iterable[Path], env_kwargs: dict[str, Any], changes: dict[str, Any]) -> tuple[dict, dict]:
    """Seeds that were begun with the tuned values of an earlier release go on with them."""
    begun = next((Run.load(folder) for folder in folders if not is_vacant(folder)), None)
    if begun is None:
        return env_kwargs, changes
    for former in Training.of(begun.spec).former_tunings():
        if former.recipe.algorithm == begun.recipe.algorithm:
            env_kwargs = _in_common(former.env_kwargs, begun.spec.kwargs) | env_kwargs
            changes = _in_common(former.recipe.to_dict(), begun.recipe.to_dict()) | changes
    return env_kwargs, changes


def _in_common(one: dict[str, Any], other: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in one.items() if other[key] == value}


def _carry_out_all(runs: dict[Path, Run], executor: Executor | None, tensorboard: bool, progress: bool | None) -> None:
    folders = {folder.name: folder for folder in runs}

    def keep(name: str, finished: Run) -> None:
        finished.save(folders[name])
        if tensorboard:
            log_to_tensorboard(folders[name], finished.curve)

    jobs = {folder.name: partial(carry_out, run, None if executor else folder) for folder, run in runs.items()}
    run_jobs(jobs, keep, executor, progress)
