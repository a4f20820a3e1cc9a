"""Turns what the user asked for into a run, before anything is written."""

import os
from pathlib import Path
from typing import Any

from snake_agents._catalogue import INTERFACE, make_games
from snake_agents._load import find_run
from snake_agents._run import OUR_FILES, Run
from snake_agents._scoring.oracle import check_scorable
from snake_agents._training.lock import LOCK_FILE
from snake_agents._training.tuned import NAMED, tuned
from snake_env._core.checks import brief, one_of, whole
from snake_env._core.files import PathLike


def new_run(
    game: str, seed: int, env_kwargs: dict[str, Any], named: str | None, start_from: PathLike | None, changes: dict
) -> Run:
    kwargs, recipe = tuned(game, env_kwargs, changes.get("algorithm"))
    env_id, source = make_games(game, env_kwargs).env_id, None
    if named is not None:
        named_game, kwargs, recipe = NAMED[one_of("recipe", named, NAMED)]
        if make_games(named_game, {}).env_id != env_id:
            raise ValueError(f"the recipe {named} is for {named_game}, not {game}")
    if start_from is not None:
        source = _source(start_from, env_id)
        kwargs = {key: value for key, value in source.games.kwargs.items() if key != "patience"}
        if named is None:
            shown = {key: kwargs[key] for key in INTERFACE if key in kwargs}
            algorithm = changes.get("algorithm", "dqn" if source.recipe.algorithm == "dqn" else "maskable-ppo")
            recipe = tuned(game, {**kwargs, **env_kwargs, **shown}, algorithm)[1].changed({"algorithm": algorithm})
        recipe = recipe.changed({key: getattr(source.recipe, key) for key in ("network", "layers", "street_prior")})
    if "steps" in changes:  # The stages keep their shares.
        steps = whole("steps", changes["steps"], 1, 10**12)
        stages = {key: getattr(recipe, key) * steps // recipe.steps for key in ("imitation_steps", "careful_steps")}
        changes = stages | changes
    run = Run(make_games(game, {**kwargs, **env_kwargs}), recipe.changed(changes), whole("seed", seed, 0, 2**63))
    check_scorable(run.games)
    if source is not None and start_from is not None:
        run.started_from = {"name": Path(start_from).name, "steps": source.steps}
        run.tensors["weights"] = source.tensors["weights"]
    return run


def _source(name: PathLike, env_id: str) -> Run:
    folder = find_run(name)
    if folder is None:
        raise ValueError(f'{os.fspath(name)} has no weights to start from; to learn from the oracle, use "imitate"')
    source = Run.load(folder)
    if source.games.env_id != env_id:
        raise ValueError(f"{os.fspath(name)} was made for {source.games.env_id}, not {env_id}")
    return source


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
