"""Turns what the user asked for into a run, before anything is written."""

import math
import os
import sys
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from snake_agents.games.catalogue import rules_named_by, spec_classes, spec_for
from snake_agents.games.recipe import DQN, LEAN, MAX_STEPS, Recipe, Tuning, check_names
from snake_agents.games.spec import GameSpec
from snake_agents.games.training import Training
from snake_agents.policies.loading import run_folder_named
from snake_agents.runs.run import OUR_FILES, Run
from snake_agents.training.lock import LOCK_FILE
from snake_env.core import PathLike, brief, whole

MAX_SEED = 2**63
NETWORK_VALUES = ("network", "layers", "street_prior")
"""The values of a recipe that a set of weights fixes."""


def new_run(
    game: str, seed: int | None, env_kwargs: dict, named: PathLike | None, start_from: PathLike | None, changes: dict
) -> Run:
    """Settings come from four places. Each overrides those before it:

    1. the game's tuned recipe;
    2. a named recipe, or the run in a folder, which also gives its board and its seed;
    3. the run that is started from, which fixes the environment and the network, unless a run is made again;
    4. the user's own `env_kwargs` and `changes`, and a size that is part of the id.
    """
    check_names(changes)
    env_kwargs = {**rules_named_by(game), **env_kwargs}
    asked = spec_for(game, env_kwargs)
    source = None if start_from is None else _source(start_from, asked)
    original = None if named is None else _run_in(named)
    if original is not None:
        _check_same_start(str(named), original, start_from)
    if named is not None:
        tuning = _named(named, original, asked, env_kwargs, changes)
    elif source is not None:
        inherited = {**_inherited_kwargs(source, asked, env_kwargs), **env_kwargs}
        tuning = _tuned(game, inherited, changes.get("algorithm", _algorithm_after(source.recipe)))
    else:
        tuning = _tuned(game, env_kwargs, changes.get("algorithm"))
    if source is not None and original is None:
        network = {key: getattr(source.recipe, key) for key in NETWORK_VALUES}
        tuning = Tuning(_inherited_kwargs(source, asked, env_kwargs), tuning.recipe.changed(network))
    spec = spec_for(game, {**tuning.env_kwargs, **env_kwargs})
    if seed is None:
        seed = 0 if original is None else original.seed
    run = Run(spec, _with_changes(tuning.recipe, changes), whole("seed", seed, 0, MAX_SEED))
    spec.check_scorable()
    run.games()  # Checks the mix.
    if start_from is not None:
        take_weights(run, start_from)
    return run


def take_weights(run: Run, start_from: PathLike) -> None:
    source = _source(start_from, run.spec)
    run.started_from = {"name": Path(start_from).name, "steps": source.steps}
    run.tensors["weights"] = source.tensors["weights"]


def _tuned(game: str, chosen: dict[str, Any], algorithm: str | None) -> Tuning:
    env_kwargs, recipe = Training.of(spec_for(game, chosen)).tuned(algorithm, chosen)
    if algorithm == "dqn" and recipe.algorithm != "dqn":
        recipe = recipe.changed({**DQN, "steps": min(recipe.steps, 1_000_000), "learning_rate": 1e-3})
    return Tuning(env_kwargs, recipe.changed({"algorithm": algorithm or recipe.algorithm}))


def _algorithm_after(recipe: Recipe) -> str:
    """Weights that have been trained already go on with rewards, not with imitation."""
    return recipe.algorithm if recipe.algorithm in (LEAN, "dqn") else "maskable-ppo"


def _owners_of_recipes() -> dict[str, str]:
    return {recipe: each.name for each in spec_classes() for recipe in Training.class_for(each).named_recipes}


def _run_in(name: PathLike) -> Run | None:
    """That of a run folder, or the first in a folder of seeds. A shipped recipe's name is never taken for a folder."""
    if name in _owners_of_recipes():
        return None
    found = [*Path(name).glob("run.json"), *sorted(Path(name).glob("seed-*/run.json"))]
    return Run.without_tensors(found[0].parent) if found else None


def _check_same_start(name: str, original: Run, start_from: PathLike | None) -> None:
    began_with = original.started_from and original.started_from["name"]
    if began_with and start_from is None:
        raise ValueError(
            f"{name} began with the weights of {began_with}, so its recipe alone would not make it again; "
            "name those with --start-from"
        )


def _tuning_of(name: PathLike, run: Run, env_kwargs: dict[str, Any]) -> Tuning:
    if run.careful_stage or run.recipe.street_prior:
        raise ValueError(f"the recipe of {name} has a careful stage or a street prior, which can no longer be trained")
    return Tuning(run.spec.own_interface | Training.of(run.spec).rules_with(env_kwargs), run.recipe)


def _named(name: PathLike, run: Run | None, spec: GameSpec, env_kwargs: dict, changes: dict) -> Tuning:
    """`run` is the one that `name` holds, if it is a folder."""
    owners = _owners_of_recipes()
    if run is None and name not in owners:
        raise ValueError(f"recipe must be a run folder or one of {', '.join(owners)}, not {brief(name)}")
    if (owner := run.spec.name if run else owners[str(name)]) != spec.name:
        raise ValueError(f"the recipe {name} is for {owner}, not {spec.name}")
    tuning = _tuning_of(name, run, env_kwargs) if run else Training.of(spec).named_recipes[str(name)]
    if tuning.recipe.algorithm == LEAN and changes.get("algorithm", LEAN) != LEAN:
        raise ValueError(f"the recipe {name} is for {LEAN}, not {changes['algorithm']}; leave out one of the two")
    return tuning


def _source(name: PathLike, spec: GameSpec) -> Run:
    folder = run_folder_named(os.fspath(name))
    if folder is None:
        raise ValueError(
            f"{name} has no weights that training can start from, as only a run folder or a shipped agent does; "
            'to learn from the oracle, use "imitate"'
        )
    source = Run.load(folder)
    if source.spec.name not in (spec.name, *Training.of(spec).kin):
        raise ValueError(f"{name} was made for {source.spec.env_id}, not {spec.env_id}")
    return source


def _inherited_kwargs(source: Run, asked: GameSpec, env_kwargs: dict[str, Any]) -> dict[str, Any]:
    """Its view, and of the same game the rules that still fit. The patience is left out, to follow any new size."""
    rules = Training.of(source.spec).rules_with(env_kwargs) if source.spec.name == asked.name else {}
    return {key: value for key, value in (source.spec.own_interface | rules).items() if key != "patience"}


def _with_changes(recipe: Recipe, changes: dict[str, Any]) -> Recipe:
    if "steps" in changes:
        steps = whole("steps", changes["steps"], 1, MAX_STEPS)
        changes = recipe.for_steps(steps) | changes
    return recipe.changed(changes)


def check_all_used(run: Run, changed: Collection[str], env_kwargs: Collection[str], tensorboard: bool) -> None:
    """Refuse settings that a run would never read. This is for a new run, so that a stored one can always go on."""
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
        yield (
            ("muon_factor", "bfloat16", "loss_growth", "hunger_cost", "rewind", "sample_share"),
            f"it is for {LEAN}, and this run uses {algorithm}",
        )
    if algorithm == "imitate":
        yield ("learning_rate", "epochs"), "imitation has its own imitation_rate and imitation_epochs"
        yield ("entropy", "clip"), "it is for PPO, and this run only imitates"
    if not recipe.steps_of_imitation:
        yield ("imitation_rate", "imitation_epochs"), "this run has no imitation_steps"
    if not recipe.check_games:
        yield ("keeps_best",), "check_games=0 leaves no checkpoint with a score"
    if recipe.network == "table":
        yield ("layers",), "a table has no layers"


def is_vacant(folder: Path) -> bool:
    """Whether a run may begin here: there is nothing, or only what a kill left of a first checkpoint."""
    if not folder.exists():
        return True
    if not folder.is_dir():
        return False
    names = [path.name for path in folder.iterdir() if path.name != LOCK_FILE]
    return all(OUR_FILES.fullmatch(name) and ("-0." in name or name[0] == ".") for name in names)


def check_can_go_on(folder: Path, run: Run) -> None:
    if run.careful_stage and not run.finished:
        raise ValueError(
            f"{folder} holds a run that needs the careful stage (careful_steps), which has been removed; "
            "choose another folder, with --start-from to keep the weights"
        )


def check_as_asked(
    folder: Path, stored: Run, game: str, env_kwargs: dict, named: PathLike | None, start_from: Any, changes: dict
) -> None:
    """A stored run goes on as it began, so what the user names must agree with it."""
    check_names(changes)
    asked = Run(spec_for(game, env_kwargs), stored.recipe.changed(changes), stored.seed).settings()
    keys = ["env_id", *rules_named_by(game), *env_kwargs, *changes]
    check_same_settings(folder, stored, {key: asked.get(key) for key in keys})
    if start_from is not None and Path(start_from).name != (stored.started_from or {}).get("name"):
        raise ValueError(f"{folder} holds a run that did not start from {start_from}; leave out --start-from to go on")
    if named is not None:
        tuning = _named(named, _run_in(named), stored.spec, env_kwargs, changes)
        values = _with_changes(tuning.recipe, changes).to_dict()
        inherited = NETWORK_VALUES if stored.started_from else ()
        if any(stored.recipe.to_dict()[key] != value for key, value in values.items() if key not in inherited):
            raise ValueError(f"{folder} holds a run whose recipe is not {named}; leave out --recipe to go on")


def check_same_settings(folder: Path, stored: Run, asked: dict[str, Any]) -> None:
    """`asked` is all or part of a `Run.settings()`."""
    found = stored.settings()
    for name, wanted in asked.items():
        if found.get(name) != wanted:
            raise ValueError(
                f"{folder} holds a run with {name} {brief(found.get(name))}, not {brief(wanted)}; "
                "choose another folder, with --start-from to keep the weights"
            )


def say_what_is_trained(run: Run) -> None:
    """A recipe chooses some of the environment's arguments, so these may not be those of the id."""
    shown = run.spec.own_interface
    if shown.get("observation") != "window":
        shown.pop("window", None)
    rollout = run.recipe.games * run.recipe.rollout
    steps = math.ceil(run.recipe.steps / rollout) * rollout
    line = f"Training {run.recipe.algorithm} for {steps:,} steps on {run.trained_on}"
    if shown:
        line += ", with " + ", ".join(f"{key}={value}" for key, value in shown.items())
    print(f"{line}.", file=sys.stderr)
