"""Turns what the user asked for into a run, before anything is written."""

from pathlib import Path
from typing import Any

from snake_agents.games.catalogue import rules_named_by, spec_classes, spec_for
from snake_agents.games.recipe import DQN, LEAN, MAX_STEPS, Recipe, Tuning
from snake_agents.games.spec import GameSpec
from snake_agents.games.training import Training
from snake_agents.playing.loading import Source
from snake_agents.playing.model_files import is_model_file
from snake_agents.playing.run import OUR_FILES, Run
from snake_agents.training.lock import LOCK_FILE
from snake_env.core import PathLike, brief, one_of, whole

NETWORK_VALUES = ("network", "layers", "street_prior")
"""The values of a recipe that a set of weights fixes."""


def new_run(
    game: str, seed: int, env_kwargs: dict[str, Any], named: str | None, start_from: PathLike | None, changes: dict
) -> Run:
    """Settings come from four places. Each overrides those before it:

    1. the game's tuned recipe;
    2. a named recipe;
    3. the run that is started from, which fixes the environment and the network;
    4. the user's own `env_kwargs` and `changes`, and a size that is part of the id.
    """
    env_kwargs = {**rules_named_by(game), **env_kwargs}
    asked = spec_for(game, env_kwargs)
    source = None if start_from is None else _source(start_from, asked)
    if named is not None:
        tuning = _named(named, asked, changes)
    elif source is not None:
        tuning = _tuned_to_go_on(source, asked, env_kwargs, changes)
    else:
        tuning = _tuned(asked, changes)
    if source is not None:
        network = {key: getattr(source.recipe, key) for key in NETWORK_VALUES}
        tuning = Tuning(_inherited_kwargs(source, asked, env_kwargs), tuning.recipe.changed(network))
    spec = spec_for(game, {**tuning.env_kwargs, **env_kwargs})
    run = Run(spec, _with_changes(tuning.recipe, changes), whole("seed", seed, 0, 2**63))
    spec.check_scorable()
    run.games()  # Checks the mix.
    if source is not None and start_from is not None:
        run.started_from = {"name": Path(start_from).name, "steps": source.steps}
        run.tensors["weights"] = source.tensors["weights"]
    return run


def _tuned(spec: GameSpec, changes: dict[str, Any]) -> Tuning:
    env_kwargs, recipe = Training.of(spec).tuned(changes)
    if changes.get("algorithm") == "dqn" and recipe.algorithm != "dqn":
        recipe = recipe.changed({**DQN, "steps": min(recipe.steps, 1_000_000), "learning_rate": 1e-3})
    return Tuning(env_kwargs, recipe)


def _tuned_to_go_on(source: Run, asked: GameSpec, env_kwargs: dict[str, Any], changes: dict[str, Any]) -> Tuning:
    """Weights that have been trained already go on with rewards, not with imitation."""
    spec = spec_for(asked.name, {**_inherited_kwargs(source, asked, env_kwargs), **env_kwargs})
    if source.recipe.algorithm != LEAN:
        changes = {"algorithm": "dqn" if source.recipe.algorithm == "dqn" else "maskable-ppo", **changes}
    tuning = _tuned(spec, changes)
    algorithm = changes.get("algorithm", tuning.recipe.algorithm)
    return Tuning(tuning.env_kwargs, tuning.recipe.changed({"algorithm": algorithm}))


def _named(name: str, spec: GameSpec, changes: dict[str, Any]) -> Tuning:
    owners = {recipe: each.name for each in spec_classes() for recipe in Training.class_for(each).named_recipes}
    if owners[one_of("recipe", name, owners)] != spec.name:
        raise ValueError(f"the recipe {name} is for {owners[name]}, not {spec.name}")
    return Training.of(spec).named(name, changes)


def _source(name: PathLike, spec: GameSpec) -> Run:
    if is_model_file(name):
        raise ValueError(
            f"{name} is a model of Stable-Baselines3, and training starts only from a run or a shipped agent"
        )
    source = Source(name)
    if source.run is None:
        raise ValueError(f'{source.name} has no weights to start from; to learn from the oracle, use "imitate"')
    if source.run.spec.name not in (spec.name, *Training.of(spec).kin):
        raise ValueError(f"{source.name} was made for {source.run.spec.env_id}, not {spec.env_id}")
    return source.run


def _inherited_kwargs(source: Run, asked: GameSpec, env_kwargs: dict[str, Any]) -> dict[str, Any]:
    """Its view, and of the same game the rules that still fit. The patience is left out, to follow any new size."""
    rules = Training.of(source.spec).rules_with(env_kwargs) if source.spec.name == asked.name else {}
    return {key: value for key, value in (source.spec.own_interface | rules).items() if key != "patience"}


def _with_changes(recipe: Recipe, changes: dict[str, Any]) -> Recipe:
    """If the steps change, the stages keep their shares of them."""
    if "steps" in changes:
        steps = whole("steps", changes["steps"], 1, MAX_STEPS)
        stages = {key: getattr(recipe, key) * steps // recipe.steps for key in ("imitation_steps", "careful_steps")}
        changes = stages | changes
    return recipe.changed(changes)


def is_vacant(folder: Path) -> bool:
    """Whether a run may begin here: there is nothing, or only what a kill left of a first checkpoint."""
    if not folder.exists():
        return True
    if not folder.is_dir():
        return False
    names = [path.name for path in folder.iterdir() if path.name != LOCK_FILE]
    return all(OUR_FILES.fullmatch(name) and ("-0." in name or name[0] == ".") for name in names)


def check_same_plan(folder: Path, stored: Run, asked: dict[str, Any]) -> None:
    """`asked` is all or part of a `Run.plan()`."""
    plan = stored.plan()
    for key, value in asked.items():
        nested = key in ("env_kwargs", "recipe")
        for name, wanted in value.items() if nested else [(key, value)]:
            found = plan[key].get(name) if nested else plan[key]
            if found != wanted:
                raise ValueError(
                    f"{folder} holds a run with {name} {brief(found)}, not {brief(wanted)}; "
                    "choose another folder, with --start-from to keep the weights"
                )


def check_same_origin(folder: Path, stored: Run, named: str | None, start_from: PathLike | None, changes: dict) -> None:
    """A run that goes on takes no new weights or recipe, so those that are named must be the ones it began with."""
    if start_from is not None and Path(start_from).name != (stored.started_from or {}).get("name"):
        raise ValueError(f"{folder} holds a run that did not start from {start_from}; leave out --start-from to go on")
    if named is not None:
        values = _with_changes(_named(named, stored.spec, changes).recipe, changes).to_dict()
        inherited = NETWORK_VALUES if stored.started_from else ()
        if any(stored.recipe.to_dict()[key] != value for key, value in values.items() if key not in inherited):
            raise ValueError(f"{folder} holds a run whose recipe is not {named}; leave out --recipe to go on")
