"""`train`: one run, with checkpoints."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from snake_agents.games.environment import Environment
from snake_agents.games.recipe import LEAN, Recipe
from snake_agents.policies.built_in import BuiltInPolicy
from snake_agents.runs import trained
from snake_agents.runs.networks import check_recipe
from snake_agents.runs.run import UNKNOWN_TEACHER, Run, TeacherName
from snake_agents.scoring.cautions import about_curve
from snake_agents.support.progress import progress_bars
from snake_agents.training import plan
from snake_agents.training.callback import CHECK_SEED, curve_point, scalars_of
from snake_agents.training.jobs import turn_to_train
from snake_agents.training.lean.learner import LeanLearner
from snake_agents.training.lock import locked
from snake_agents.training.sb3_learner import Sb3Learner
from snake_agents.training.torch_use import quick_torch
from snake_env.core import PathLike, needs


def train(
    game: str,
    out: PathLike,
    *,
    seed: int | None = None,
    env_kwargs: dict[str, Any] | None = None,
    recipe: PathLike | None = None,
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
        seed: 0 unless it is given, or `recipe` is a run folder.
        env_kwargs: Arguments for the environment.
        recipe: The name of a shipped agent, to use its recipe in place of the game's tuned one. Or a run folder, to
            make that run again, with its board, observation, actions, rewards and seed unless you give others.
        start_from: A run or a shipped agent whose weights to begin with.
        resume: Go on from the last checkpoint in `out`.
        tensorboard: Also log the learning curve for TensorBoard.
        progress: As for `evaluate`. False also leaves out the line that says what the recipe chose.
        **changes: New values for the recipe, such as `steps=100_000`, as listed below. The learning rates and the
            entropy bonus fall to zero in a straight line over each stage. A value that the run would never read
            is refused.

    Keyword Args:
        algorithm: "lean-ppo", "ppo", "maskable-ppo", "dqn" or "imitate". All play with the mask once trained.
        steps: Steps in all, rounded up to a whole rollout. If only this is changed, the stages keep their shares.
        imitation_steps: A first stage of "maskable-ppo", by DAgger: the network plays, and learns what the oracle
            says that each move would cost there. It has its own `imitation_rate` and `imitation_epochs`.
        network: "mlp", with the ReLU `layers`; "table"; or "graph", which passes messages along a board's own
            moves, and whose `layers` are (width, rounds).
        games: How many sub-environments are stepped at once.
        rollout: The steps of each sub-environment between two updates.
        batch: The size of a minibatch. "maskable-ppo" raises it a little if it would leave a last one of one step.
        epochs: Passes over a rollout, or for DQN gradient steps.
        learning_rate: As in Stable-Baselines3, like `gamma`, `gae_lambda` and `max_grad_norm`.
        entropy: PPO's `ent_coef`. Likewise `clip` is its `clip_range`, and `value_weight` its `vf_coef`.
        muon_factor: In "lean-ppo" the hidden layers learn by Muon, at this × `learning_rate`. With 0 they use Adam.
        bfloat16: Whether "lean-ppo" may use 16-bit numbers in the hidden layers, on a processor that has them.
        mix: More games for "lean-ppo", such as `[{"game": "snake-maze", "width": 8, "height": 8}]`. They take the
            run's observation, actions and rewards, and share `games` evenly with its own game, on which the curve
            is scored.
        loss_growth: In "lean-ppo", the cost of a lost episode grows to so many times `death_reward`.
        hunger_cost: In "lean-ppo", each move after a quarter of the patience has a cost. Over endless hunger, those
            add up to so many lost episodes, after the discount.
        rewind: The chance that "lean-ppo" takes a snake that has crashed back 16 to 48 moves, to try again.
        sample_share: The share of a rollout that "lean-ppo" learns from. A step is drawn in proportion to the size
            of its advantage. Unless you give it, a run of under 80 million steps takes more than its recipe's quarter.
        keeps_best: Whether the run ends with the weights of its best checkpoint, by wins and then by speed.
        replay: The size of DQN's buffer.
        exploration: DQN's final epsilon.
        target_interval: The steps between two updates of DQN's target network.
        checkpoints: How many are saved.
        check_games: The episodes that are scored at each checkpoint, for the learning curve. 0 turns that off.
        threads: torch's threads. Another number gives other weights.
    """
    folder, env_kwargs = Path(out), env_kwargs or {}
    if resume and not folder.exists():
        raise ValueError(f"there is no run to resume in {folder}")
    with locked(folder):
        if plan.is_vacant(folder):
            run = plan.new_run(game, seed, env_kwargs, recipe, start_from, changes)
            plan.check_all_used(run, changes, env_kwargs, tensorboard)
        elif resume:
            run = Run.load(folder)
            plan.check_can_go_on(folder, run)
            plan.check_same_settings(folder, run, {} if seed is None else {"seed": seed})
            plan.check_as_asked(folder, run, game, env_kwargs, recipe, start_from, changes)
        else:
            raise ValueError(f"{folder} exists already; choose another folder, or go on with --resume")
        if tensorboard:
            needs("torch.utils.tensorboard", "tensorboard")
        check_recipe(run.recipe, run.spec)
        if progress is not False and not run.finished:
            plan.say_what_is_trained(run)
        with progress_bars(progress, keep=True) as bar:
            carry_out(run, folder, tensorboard, lambda: bar(run.spec.describe(), run.recipe.steps))
    return folder


def carry_out(run: Run, folder: Path | None, tensorboard: bool = False, bar: Callable | None = None) -> Run:
    """Train `run` from where it stands to its end, with checkpoints in `folder` if there is one."""
    if run.finished and not run.awaits_score:
        return run
    recipe = run.recipe
    with turn_to_train(recipe.threads), quick_torch():
        learner = _learner_of(run)
        network = learner.network
        if "weights" in run.tensors:
            trained.load_weights(network, run.tensors["weights"])
        if "optimizer" in run.tensors:
            trained.load_optimizers(learner.optimizers, run.tensors["optimizer"])
        teacher = _teacher_to_record(run) if run.steps < recipe.steps_of_imitation else run.teacher
        environment = Environment(run.spec.make())
        policy = BuiltInPolicy("agent", partial(trained.NetworkPlayer, "agent", network, run.spec))
        tick = bar() if bar else lambda done, **fields: None

        def save() -> None:
            if folder is not None:
                run.save(folder)

        def checkpoint() -> None:
            """It is stored before it is scored, unless the score decides which weights are kept."""
            earlier, run.tensors = run.tensors, {"weights": trained.dump_weights(network)}
            if not run.finished:
                run.tensors["optimizer"] = trained.dump_optimizers(learner.optimizers)
            if "best" in earlier:
                run.tensors["best"] = earlier["best"]
            if not (recipe.keeps_best and run.awaits_score):
                save()
            if run.awaits_score:
                run.curve.append(curve_point(policy, environment, recipe.check_games, CHECK_SEED, run.steps))
                if recipe.keeps_best:
                    _keep_the_best(run)
                save()
                if folder is not None and tensorboard:
                    log_to_tensorboard(folder, run.curve[-1:])
                tick(run.steps, note=_standing(run.curve))

        checkpoint()
        while not run.finished:
            until = _next_checkpoint(recipe, run.steps)
            while run.steps < until:
                learner.learn(run.steps)
                run.steps += recipe.games * recipe.rollout
                _check_finite(network, run.steps)
                tick(run.steps)
            run.teacher = teacher
            checkpoint()
    return run


def _keep_the_best(run: Run) -> None:
    """Its latest checkpoint has just been scored. A finished run has the best one's weights as its own."""
    if max(reversed(run.curve), key=_merit) is run.curve[-1]:
        run.tensors["best"] = run.tensors["weights"]
    if run.finished:
        run.tensors["weights"] = run.tensors.pop("best", run.tensors["weights"])


def _merit(point: dict[str, Any]) -> tuple[float, float]:
    """Wins count for more than in the score, since a policy ends by buying speed with risk."""
    score = 1.0 if point["score"] is None else point["score"]
    return score * point["win_rate"] ** 2, point.get("mean_food", 0.0)


def _learner_of(run: Run) -> Any:
    # Hashed, so that runs with neighbouring seeds share no games. Scorecards use seeds from 2**62 up.
    seed = int(np.random.SeedSequence([run.seed, run.steps]).generate_state(1)[0])
    if run.recipe.algorithm == LEAN:
        return LeanLearner(run.games(), run.recipe, seed)
    return Sb3Learner(run.spec, run.recipe, seed, run.steps)


def _check_finite(network: Any, done: int) -> None:
    if not all(weights.isfinite().all() for weights in network.parameters()):
        raise RuntimeError(
            f"training diverged: by step {done:,} some weights were NaN or infinite, and they were not saved; "
            "try a lower learning_rate or smaller rewards"
        )


def _next_checkpoint(recipe: Recipe, done: int) -> int:
    """Checkpoints divide the steps evenly, each rounded up to a whole step."""
    number = done * recipe.checkpoints // recipe.steps + 1
    return (recipe.steps * number + recipe.checkpoints - 1) // recipe.checkpoints


def _teacher_to_record(run: Run) -> TeacherName:
    """The one that the run began with. Today's may be a later version of it, but not another player."""
    name, version, _ = run.spec.expert()
    if run.teacher is not None and run.teacher["name"] not in (name, UNKNOWN_TEACHER):
        raise ValueError(
            f"this run was taught by {run.teacher['name']} version {run.teacher['version']}, and its teacher would "
            f"now be {name} version {version}; resume it with the exact tables that it began with, "
            "or keep its weights with --start-from"
        )
    return run.teacher or {"name": name, "version": version}


def log_to_tensorboard(folder: Path, points: list[dict[str, Any]]) -> None:
    with needs("torch.utils.tensorboard", "tensorboard").SummaryWriter(folder / "tensorboard") as writer:
        for point in points:
            for name, value in scalars_of(point).items():
                writer.add_scalar(name, value, point["steps"])


def _standing(curve: list[Any]) -> str:
    """The curve's last point in a few words. Until there are wins the score is 0, and only food tells."""
    point = curve[-1]
    if not point["win_rate"] and "mean_food" in point:
        return f"food {point['mean_food']:.1f}, no wins yet"
    words = f"won {point['win_rate']:.0%}"
    if point["score"] is not None:
        words = f"score {point['score']:.3f}, {words}"
    return f"{words}, against a newer oracle than before" if any(about_curve(curve)) else words
