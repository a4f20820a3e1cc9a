"""Settings that a run would never read. They are refused when it begins, so a stored run can always go on."""

from collections.abc import Collection, Iterator

from snake_agents.games.recipe import LEAN, Recipe
from snake_agents.playing.run import Run


def check_all_used(run: Run, changed: Collection[str], env_kwargs: Collection[str], tensorboard: bool) -> None:
    for names, reason in _unused(run.recipe):
        for name in names:
            if name in changed:
                raise ValueError(f"{name} has no effect here, since {reason}; leave it out")
    if "window" in env_kwargs and run.spec.kwargs["observation"] != "window":
        raise ValueError("window has no effect here, since it is for observation=window; give that, or leave it out")
    if tensorboard and not run.recipe.check_games:
        raise ValueError("tensorboard has no effect here, since check_games=0 leaves no curve to log; leave it out")


def _unused(recipe: Recipe) -> Iterator[tuple[tuple[str, ...], str]]:
    algorithm = recipe.algorithm
    if algorithm == "dqn":
        yield ("gae_lambda", "entropy", "clip", "value_weight"), "it is for PPO, and this run uses dqn"
    else:
        yield ("replay", "exploration", "target_interval"), f"it is for dqn, and this run uses {algorithm}"
    if algorithm != LEAN:
        yield ("muon_factor", "bfloat16"), f"it is for {LEAN}, and this run uses {algorithm}"
    if algorithm == "imitate":
        yield ("learning_rate", "epochs"), "imitation has its own imitation_rate and imitation_epochs"
        yield ("entropy", "clip"), "it is for PPO, and this run only imitates"
    if not recipe.steps_of_imitation:
        yield ("imitation_rate", "imitation_epochs"), "this run has no imitation_steps"
    if not recipe.careful_steps:
        yield ("careful_rate", "caution", "careful_prior"), "this run has no careful_steps"
    if not recipe.street_prior:
        yield ("careful_prior",), "this run has no street_prior"
    if recipe.network == "table":
        yield ("layers",), "a table has no layers"
