"""`train`: one run, with checkpoints."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from snake_agents.games.catalogue import rules_named_by, spec_for
from snake_agents.games.recipe import LEAN, Recipe
from snake_agents.playing.agent import Agent
from snake_agents.playing.environment import Environment
from snake_agents.playing.networks import trained
from snake_agents.playing.run import Run
from snake_agents.scoring.cautions import about_curve
from snake_agents.support.progress import progress_bars
from snake_agents.training.callback import CHECK_SEED, curve_point
from snake_agents.training.lean.learner import LeanLearner
from snake_agents.training.lock import locked
from snake_agents.training.plan import check_same_origin, check_same_plan, is_vacant, new_run
from snake_agents.training.sb3_learner import Sb3Learner
from snake_agents.training.teacher import Teacher
from snake_agents.training.torch_use import torch_for_training
from snake_agents.training.unused import check_all_used
from snake_env.core import PathLike, needs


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
    progress: bool | None = None,
    **changes: Any,
) -> Path:
    """Train an agent into the new run folder `out`, and return that.

    Args:
        game: A short name such as "snake", or an id.
        out: The run folder. One that exists, or that another training is using, is refused.
        seed: 0 unless given.
        env_kwargs: Arguments for the environment.
        recipe: The name of a shipped agent, to use its recipe in place of the game's tuned one.
        start_from: A run or a shipped agent whose weights to begin with.
        resume: Go on from the last checkpoint in `out`.
        tensorboard: Also log the learning curve for TensorBoard.
        progress: As for `evaluate`.
        **changes: New values for the recipe, such as `steps=100_000`, as listed below. The learning rates and the
            entropy bonus fall to zero in a straight line over each stage. A value that the run would never read
            is refused.

    Keyword Args:
        algorithm: "lean-ppo", "ppo", "maskable-ppo", "dqn" or "imitate". All play with the mask once trained.
        steps: Steps in all, rounded up to a whole rollout. If only this is changed, the stages keep their shares.
        imitation_steps: A first stage, by DAgger: the network plays, and learns what the oracle says that each move
            would cost there. It has its own `imitation_rate` and `imitation_epochs`.
        careful_steps: A last stage for Snake, at `careful_rate`, with no entropy bonus or gradient clipping.
            `death_reward` is multiplied by `caution`, and any `street_prior` is raised by `careful_prior` as the
            stage begins, and again as it ends.
        network: "mlp", with the ReLU `layers`; "table"; or "graph", which passes messages along a board's own
            moves, and whose `layers` are (width, rounds).
        street_prior: With "two-way" actions, the logits of moves against the streets start lower by this × the
            share of the board that is filled.
        games: How many are played at once.
        rollout: The steps of each game between two updates.
        batch: The size of a minibatch. "maskable-ppo" raises it a little if it would leave a last one of one step.
        epochs: Passes over a rollout, or for DQN gradient steps.
        learning_rate: As in Stable-Baselines3, like `gamma`, `gae_lambda` and `max_grad_norm`.
        entropy: PPO's `ent_coef`. Likewise `clip` is its `clip_range`, and `value_weight` its `vf_coef`.
        muon_factor: In "lean-ppo" the hidden layers learn by Muon, at this × `learning_rate`. With 0 they use Adam.
        bfloat16: Whether "lean-ppo" may use 16-bit numbers in the hidden layers, on a processor that has them.
        mix: More games for "lean-ppo", such as `[{"game": "snake-maze", "width": 8, "height": 8}]`. They take the
            run's view, actions and rewards, and share `games` evenly with its own game, on which the curve is scored.
        replay: The size of DQN's buffer.
        exploration: DQN's final epsilon.
        target_interval: The steps between two updates of DQN's target network.
        checkpoints: How many are saved.
        check_games: The games that are scored at each checkpoint, for the learning curve. 0 turns that off.
        threads: torch's threads. Another number gives other weights.
    """
    folder, env_kwargs = Path(out), env_kwargs or {}
    if resume and not folder.exists():
        raise ValueError(f"there is no run to resume in {folder}")
    with locked(folder):
        if is_vacant(folder):
            run = new_run(game, 0 if seed is None else seed, env_kwargs, recipe, start_from, changes)
            check_all_used(run, changes, env_kwargs, tensorboard)
        elif resume:
            run = _stored_run(folder, game, seed, env_kwargs, changes)
            check_same_origin(folder, run, recipe, start_from, changes)
        else:
            raise ValueError(f"{folder} exists already; choose another folder, or go on with --resume")
        if tensorboard:
            needs("torch.utils.tensorboard", "tensorboard")
        with progress_bars(progress, keep=True) as bar:
            carry_out(run, folder, tensorboard, lambda: bar(run.spec.describe(), run.recipe.steps))
    return folder


def _stored_run(folder: Path, game: str, seed: int | None, env_kwargs: dict[str, Any], changes: dict) -> Run:
    run = Run.load(folder)
    spec, values = spec_for(game, env_kwargs), run.recipe.changed(changes).to_dict()
    asked = {
        "env_id": run.spec.env_id if game == run.spec.name else spec.env_id,  # A short name fits any version.
        "env_kwargs": {key: spec.kwargs[key] for key in [*rules_named_by(game), *env_kwargs]},
        "recipe": {key: values[key] for key in changes},
        "seed": run.seed if seed is None else seed,
    }
    check_same_plan(folder, run, asked)
    return run


def carry_out(run: Run, folder: Path | None, tensorboard: bool = False, bar: Callable | None = None) -> Run:
    """Train `run` from where it stands to its end, with checkpoints in `folder` if there is one."""
    if run.finished and not run.awaits_score:
        return run
    recipe = run.recipe
    with torch_for_training(recipe.threads):
        learner = _learner_of(run)
        network = learner.network
        if "weights" in run.tensors:
            trained.load_weights(network, run.tensors["weights"])
        if "optimizer" in run.tensors:
            trained.load_optimizers(learner.optimizers, run.tensors["optimizer"])
        teacher, taught_by = None, run.teacher
        if run.steps < recipe.steps_of_imitation:
            teacher, taught_by = Teacher(run.spec, learner.batch), _present_teacher(run)
        environment = Environment(run.spec.make())
        agent = Agent("agent", partial(trained.NetworkPlayer, "agent", network, run.spec), environment)
        tick = bar() if bar else lambda done, **fields: None

        def checkpoint() -> None:
            run.steps, run.tensors = learner.done, {"weights": trained.dump_weights(network)}
            if not run.finished:
                run.tensors["optimizer"] = trained.dump_optimizers(learner.optimizers)
            if folder is not None:
                run.save(folder)

        def score() -> None:
            """Only a checkpoint that is safely stored is scored."""
            if not run.awaits_score:
                return
            point = curve_point(agent, environment, recipe.check_games, CHECK_SEED, learner.done)
            run.curve.append(point)
            if folder is not None:
                run.save(folder)
                if tensorboard:
                    log_to_tensorboard(folder, [point])
            tick(learner.done, note=_standing(run.curve))

        checkpoint()
        score()
        while not run.finished:
            learner.learn(_next_checkpoint(recipe, learner.done), teacher, tick)
            run.learned_from(taught_by)
            checkpoint()
            score()
    return run


def _learner_of(run: Run) -> Any:
    if run.recipe.algorithm == LEAN:
        return LeanLearner(run.games(), run.recipe, run.seed, run.steps)
    return Sb3Learner(run.spec, run.recipe, run.seed, run.steps)


def _next_checkpoint(recipe: Recipe, done: int) -> int:
    """Checkpoints divide the steps evenly, each rounded up to a whole step."""
    number = done * recipe.checkpoints // recipe.steps + 1
    return (recipe.steps * number + recipe.checkpoints - 1) // recipe.checkpoints


def _present_teacher(run: Run) -> Any:
    """The teacher on this machine today. It may be a later version of the run's own, but not another player."""
    name, version, _ = run.spec.expert()
    present = {"name": name, "version": version}
    if run.teacher is not None and run.teacher["name"] != name:
        raise ValueError(
            f"this run was taught by {run.teacher['name']} version {run.teacher['version']}, and its teacher would "
            f"now be {name} version {version}; resume it with the exact tables that it began with, "
            "or keep its weights with --start-from"
        )
    return present


def log_to_tensorboard(folder: Path, points: list[dict[str, Any]]) -> None:
    with needs("torch.utils.tensorboard", "tensorboard").SummaryWriter(folder / "tensorboard") as writer:
        for point in points:
            for key, value in point.items():
                if key != "steps" and value is not None:
                    writer.add_scalar(f"oracle/{key}", value, point["steps"])


def _standing(curve: list[Any]) -> str:
    """The curve's last point in a few words. Until there are wins the score is 0, and only food tells."""
    point = curve[-1]
    if not point["win_rate"] and "mean_food" in point:
        return f"food {point['mean_food']:.1f}, no wins yet"
    words = f"won {point['win_rate']:.0%}"
    if point["score"] is not None:
        words = f"score {point['score']:.3f}, {words}"
    return f"{words}, against a newer oracle than before" if any(about_curve(curve)) else words
