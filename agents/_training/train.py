"""`train`: one run, with checkpoints."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import gymnasium as gym

from snake_agents._agent import Agent
from snake_agents._baselines import has_exact_costs
from snake_agents._baselines.planner import planner
from snake_agents._catalogue import describe, make_games
from snake_agents._network import trained
from snake_agents._progress import progress_bars
from snake_agents._run import Run
from snake_agents._training.callback import CHECK_SEED, curve_point
from snake_agents._training.learner import Learner, torch_for_training
from snake_agents._training.lock import locked
from snake_agents._training.plan import check_same_plan, is_vacant, new_run
from snake_agents._training.teacher import teacher_for
from snake_env._core.checks import needs
from snake_env._core.files import PathLike


def train(
    game: str,
    out: PathLike,
    *,
    seed: int | None = None,
    env_kwargs: dict[str, Any] | None = None,
    recipe: str | None = None,
    start_from: PathLike | None = None,
    resume: bool = False,
    tensorboard: bool = False,
    progress: bool = False,
    **changes: Any,
) -> Path:
    """Train an agent into the new run folder `out`, and return that.

    `game` is a short name or an id. `recipe` names a shipped agent's recipe, in place of the game's
    tuned one, and any further keyword changes one of its values. The seed is 0 unless given.
    A folder that another training is using is refused.
    """
    folder, env_kwargs = Path(out), env_kwargs or {}
    if resume and not folder.exists():
        raise ValueError(f"there is no run to resume in {folder}")
    with locked(folder):
        if is_vacant(folder):
            run = new_run(game, 0 if seed is None else seed, env_kwargs, recipe, start_from, changes)
        elif resume:
            run = _stored_run(folder, game, seed, env_kwargs, changes)
        else:
            raise ValueError(f"{folder} exists already; choose another folder, or go on with --resume")
        if tensorboard:
            needs("torch.utils.tensorboard", "tensorboard")
        with progress_bars(progress, keep=True) as bar:
            carry_out(run, folder, tensorboard, lambda: bar(describe(run.games), run.recipe.steps))
    return folder


def _stored_run(folder: Path, game: str, seed: int | None, env_kwargs: dict[str, Any], changes: dict) -> Run:
    run = Run.load(folder)
    games, values = make_games(game, env_kwargs), run.recipe.changed(changes).to_dict()
    asked = {
        "env_id": games.env_id,
        "env_kwargs": {key: games.kwargs[key] for key in env_kwargs},
        "recipe": {key: values[key] for key in changes},
        "seed": run.seed if seed is None else seed,
    }
    check_same_plan(folder, run, asked)
    return run


def carry_out(run: Run, folder: Path | None, tensorboard: bool = False, bar: Callable | None = None) -> Run:
    """Train `run` from where it stands to its end, with checkpoints in `folder` if there is one."""
    if run.finished:
        return run
    recipe = run.recipe
    with torch_for_training(recipe.threads):
        learner = Learner(run.games, recipe, run.seed, run.steps)
        network = learner.model.policy
        if "weights" in run.tensors:
            trained.load_weights(network, run.tensors["weights"])
        if "optimizer" in run.tensors:
            trained.load_optimizer(network.optimizer, run.tensors["optimizer"])
        teacher, taught_by = None, run.teacher
        if learner.imitating:
            taught_by = _present_teacher(run)
            teacher = teacher_for(learner.env._batch._games)
        env = gym.make(run.games.env_id, **run.games.kwargs)
        agent = Agent("agent", trained.factory_for("agent", network, run.games), env)
        tick = bar() if bar else lambda done, **fields: None

        def checkpoint() -> None:
            run.steps, run.tensors = learner.done, {"weights": trained.dump_weights(network)}
            if not run.finished:
                run.tensors["optimizer"] = trained.dump_optimizer(network.optimizer)
            if folder is not None:
                run.save(folder)

        checkpoint()
        while not run.finished:
            number = learner.done * recipe.checkpoints // recipe.steps + 1
            learner.learn(-(-recipe.steps * number // recipe.checkpoints), teacher, tick)
            run.teacher = taught_by
            point = curve_point(agent, env, recipe.check_games, CHECK_SEED, learner.done)
            run.curve.append(point)
            checkpoint()
            if tensorboard and folder is not None:
                log_to_tensorboard(folder, [point])
            tick(learner.done, note=f"score {point['score'] or 0:.3f}, won {point['win_rate']:.0%}")
    return run


def _present_teacher(run: Run) -> dict[str, Any]:
    """The teacher on this machine today. A run has only one, so that what run.json says of it is true."""
    name, version = ("optimal", 1) if has_exact_costs(run.games) else ("planner", planner.VERSION)
    present = {"name": name, "version": version}
    if run.teacher is not None and run.teacher != present:
        raise ValueError(
            f"this run was taught by {run.teacher['name']} version {run.teacher['version']}, and its teacher would "
            f"now be {name} version {version}; resume it with the exact tables and the release that it began with, "
            "or keep its weights with --start-from"
        )
    return present


def log_to_tensorboard(folder: Path, points: list[dict[str, Any]]) -> None:
    with needs("torch.utils.tensorboard", "tensorboard").SummaryWriter(folder / "tensorboard") as writer:
        for point in points:
            for key, value in point.items():
                if key != "steps" and value is not None:
                    writer.add_scalar(f"oracle/{key}", value, point["steps"])
