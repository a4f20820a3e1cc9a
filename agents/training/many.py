"""`train_seeds`: one run for each seed, on any executor."""

from collections.abc import Iterable
from concurrent.futures import Executor
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

from snake_agents.playing.networks.build import check_recipe
from snake_agents.playing.run import Run
from snake_agents.training.jobs import distinct_seeds, run_jobs
from snake_agents.training.lock import allow_locks, check_unlocked, locked
from snake_agents.training.plan import check_same_plan, is_vacant, new_run
from snake_agents.training.train import carry_out, log_to_tensorboard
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
        changes = _as_begun(folders.values(), changes)
        pending = {}
        for seed, folder in folders.items():
            run = asked = new_run(game, seed, env_kwargs or {}, recipe, start_from, changes)
            if not is_vacant(folder):
                run = Run.load(folder)
                check_same_plan(folder, run, asked.plan())
            if not run.finished:
                pending[folder] = run
        check_recipe(run.recipe, run.spec)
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


def _carry_out_all(runs: dict[Path, Run], executor: Executor | None, tensorboard: bool, progress: bool | None) -> None:
    folders = {folder.name: folder for folder in runs}

    def keep(name: str, finished: Run) -> None:
        finished.save(folders[name])
        if tensorboard:
            log_to_tensorboard(folders[name], finished.curve)

    jobs = {folder.name: partial(carry_out, run, None if executor else folder) for folder, run in runs.items()}
    run_jobs(jobs, keep, executor, progress)
