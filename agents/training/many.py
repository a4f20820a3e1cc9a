"""`train_seeds`: one run for each seed, on any executor."""

from collections.abc import Iterable
from concurrent.futures import Executor
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

from snake_agents.runs.networks import check_recipe
from snake_agents.runs.run import Run
from snake_agents.training import plan
from snake_agents.training.jobs import distinct_seeds, run_jobs
from snake_agents.training.lock import allow_locks, check_unlocked, locked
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
    recipe: PathLike | None = None,
    start_from: PathLike | None = None,
    tensorboard: bool = False,
    progress: bool | None = None,
    **changes: Any,
) -> list[Path]:
    """`train` into `out/seed-N` for each seed, and return those folders. Finished runs are not repeated.

    Once `out` holds a run, every seed gets the recipe in its run.json, and a setting that differs is refused.

    By default each run has a local process, which imports your script: so make this call under
    `if __name__ == "__main__":`. Workers of `executor` need no disk in common with the caller. A process
    trains one seed at a time, however many threads it has, and a default Dask worker is one process:
    start it with `--nworkers N --nthreads 1`.

    If any run fails, the others are finished and kept, and then RuntimeError names it.
    """
    check_is_guarded()
    folders = {seed: Path(out) / f"seed-{seed}" for seed in distinct_seeds(seeds, plan.MAX_SEED)}
    allow_locks(len(folders))
    with ExitStack() as locks:
        # A lock for each seed, so that commands with different seeds can share `out`.
        for seed in sorted(folders):
            locks.enter_context(locked(folders[seed]))
        check_unlocked(Path(out))
        if (Path(out) / "run.json").exists():
            raise ValueError(f"{out} holds a single run; choose another folder")
        env_kwargs, begun = env_kwargs or {}, _begun_in(Path(out), folders.values())
        if begun is None:
            model = plan.new_run(game, 0, env_kwargs, recipe, start_from, changes)
            check_recipe(model.recipe, model.spec)
            plan.check_all_used(model, changes, env_kwargs, tensorboard)
        else:
            model = Run.without_tensors(begun)
            plan.check_as_asked(begun, model, game, env_kwargs, recipe, start_from, changes)
        runs = {folder: _run_like(model, seed, folder, start_from) for seed, folder in folders.items()}
        pending = {folder: run for folder, run in runs.items() if not run.finished}
        if tensorboard:
            needs("torch.utils.tensorboard", "tensorboard")
        if progress is not False and pending:
            plan.say_what_is_trained(model)
        _carry_out_all(pending, executor, tensorboard, progress)
    return list(folders.values())


def _begun_in(out: Path, asked: Iterable[Path]) -> Path | None:
    """The folder of a seed that has a run, and if possible of one that was asked for."""
    return next((folder for folder in [*asked, *sorted(out.glob("seed-*"))] if (folder / "run.json").exists()), None)


def _run_like(model: Run, seed: int, folder: Path, start_from: PathLike | None) -> Run:
    """The run in `folder`, or a new one, which differs from `model` only in its seed."""
    if not plan.is_vacant(folder):
        run = Run.load(folder)
        plan.check_can_go_on(folder, run)
        plan.check_same_settings(folder, run, dict.fromkeys(run.settings()) | model.settings() | {"seed": seed})
        return run
    if model.careful_stage or (model.recipe.street_prior and not model.started_from):
        removed = "careful stage (careful_steps)" if model.careful_stage else "street_prior"
        raise ValueError(
            f"the seeds in {folder.parent} had the {removed}, which has been removed; choose another folder"
        )
    run = Run(model.spec, model.recipe, seed)
    if start_from is not None:
        plan.take_weights(run, start_from)
    if run.started_from != model.started_from:
        raise ValueError(
            f"the seeds in {folder.parent} started from {model.started_from}; name that run with --start-from"
        )
    return run


def _carry_out_all(runs: dict[Path, Run], executor: Executor | None, tensorboard: bool, progress: bool | None) -> None:
    folders = {folder.name: folder for folder in runs}

    def keep(name: str, finished: Run) -> None:
        finished.save(folders[name])
        if tensorboard:
            log_to_tensorboard(folders[name], finished.curve)

    jobs = {folder.name: partial(carry_out, run, None if executor else folder) for folder, run in runs.items()}
    run_jobs(jobs, keep, executor, progress)
