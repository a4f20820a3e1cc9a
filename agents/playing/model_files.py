"""Knows a Stable-Baselines3 model's file, and finds what lies beside it. Only loading one imports torch."""

import os
import re
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from snake_agents.playing.imports import Program
from snake_env.core import PathLike, needs

MEMBERS = {"data", "policy.pth"}
CHECKPOINT = re.compile(r"(?P<prefix>.*)_(?P<steps>\d+_steps)")
ZOO_STATISTICS = "vecnormalize.pkl"
ZOO_BEST = "best_model"


def is_model_file(name: PathLike) -> bool:
    """`model.save` adds no .zip to a name with a dot in it. Any .zip counts, so that its fault gets named."""
    if not os.path.isfile(name):
        return False
    if os.fspath(name).lower().endswith(".zip"):
        return True
    try:
        with zipfile.ZipFile(name) as archive:
            return set(archive.namelist()) >= MEMBERS
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        return False


def models_in(folder: Path) -> list[Path]:
    """Those in a folder such as RL Zoo's, or else in the folders just under it. Checkpoints come last."""
    found = list(filter(is_model_file, folder.glob("*"))) or list(filter(is_model_file, folder.glob("*/*.zip")))
    return sorted(found, key=lambda path: (CHECKPOINT.fullmatch(path.stem) is not None, path.stem == ZOO_BEST, path))


def statistics_beside(model: PathLike) -> Path | None:
    """The file that `CheckpointCallback` or RL Zoo wrote for this model."""
    path = Path(model)
    name = path.stem if path.suffix.lower() == ".zip" else path.name
    places = [path.parent / name / ZOO_STATISTICS]
    if checkpoint := CHECKPOINT.fullmatch(name):
        places.append(path.with_name(f"{checkpoint['prefix']}_vecnormalize_{checkpoint['steps']}.pkl"))
    if checkpoint or name == ZOO_BEST:  # RL Zoo keeps one file for all the models of a run, beside its settings.
        zoos = [each.with_name(ZOO_STATISTICS) for each in path.parent.glob("*/config.yml")]
        places += zoos if len(zoos) == 1 else []
    return next((place for place in places if place.is_file()), None)


def load_model(path: PathLike, trust: bool) -> Any:
    load = _sb3_files().load_model
    if not trust:
        return load(path)
    program = _program_beside(path)
    model = program.run(load, path, trust)
    model.predict = program.running(model.predict)
    return model


def load_statistics(path: PathLike, trust: bool) -> Any:
    """A `VecNormalize` with no environment under it."""
    load: Callable[..., Any] = _sb3_files().load_statistics
    return _program_beside(path).run(load, path, trust) if trust else load(path)


def _sb3_files() -> Any:
    return needs("snake_agents.playing.sb3_files", "train")


def _program_beside(path: PathLike) -> Program:
    """Only a trusted file's folder is searched for modules: any file there could stand in for a library's."""
    return Program([Path(path).resolve().parent, Path.cwd()])
