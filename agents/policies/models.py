"""A model of Stable-Baselines3 as an agent, live or from its file. Only loading one imports torch."""

import os
import re
import zipfile
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from snake_agents.games.environment import Environment
from snake_agents.policies import fitting, normalising
from snake_agents.policies.kinds import PredictPolicy
from snake_env.core import PathLike, blaming, needs

SB3_FILES = "snake_agents.policies.sb3_files"
MEMBERS = {"data", "policy.pth"}
CHECKPOINT = re.compile(r"(?P<prefix>.*)_(?P<steps>\d+_steps)")
ZOO_STATISTICS = "vecnormalize.pkl"
ZOO_BEST = "best_model"


class ModelPolicy(PredictPolicy):
    """An SB3 model or policy, which depends on nothing but what it is passed."""

    uses_masks = False

    def __init__(self, model: Any, statistics: Any = None) -> None:
        super().__init__(model)
        self.statistics = statistics or getattr(model, "_vec_normalize_env", None)
        self.saw_normalised_observations = bool(normalising.saw_normalised_observations(model))

    def needs_batch(self, environment: Environment) -> bool:
        return True

    def enter(self, environment: Environment) -> None:
        fitting.check_fits(self.agent, environment)
        self.environment = environment
        self.scaling = normalising.scaling_for(self.agent, environment, self.statistics)

    def act(self, observation: Any, playing: np.ndarray) -> Any:
        return super().act(observation if self.scaling is None else self.scaling(observation), playing)


class SavedModelPolicy(ModelPolicy):
    """A model's file. The statistics beside it are read only if the environment has none."""

    may_run_code = True

    def __init__(self, path: str, trust: bool) -> None:
        super().__init__(needs(SB3_FILES, "train").load_model(path, trust))
        self._path, self._trust = path, trust

    def brings_statistics(self) -> bool:
        return _statistics_beside(self._path) is not None

    def enter(self, environment: Environment) -> None:
        self.statistics = self._left_beside if normalising.statistics_in(environment) is None else None
        super().enter(environment)

    def loaded(self, env: Any) -> Any:
        if env is not None:
            self.enter(Environment(env))
        elif self._left_beside is None and self.saw_normalised_observations:
            raise ValueError(f"{self._path}: {normalising.MISSING}")
        statistics = self._left_beside if env is None else self.statistics
        return self.agent if statistics is None else normalising.NormalisedModel(self.agent, statistics)

    @cached_property
    def _left_beside(self) -> Any:
        """The `VecNormalize` beside the file, if there is one and it scaled the model's observations."""
        file = _statistics_beside(self._path)
        if file is None or normalising.saw_normalised_observations(self.agent) is False:
            return None
        statistics = needs(SB3_FILES, "train").load_statistics(file, self._trust)
        if not statistics.norm_obs:
            return None
        with blaming(file):
            normalising.check_are_its_own(statistics, self.agent)
        return statistics


def is_model(agent: Any) -> bool:
    return any(kind.__module__.startswith("stable_baselines3.") for kind in type(agent).__mro__)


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


def _statistics_beside(model: PathLike) -> Path | None:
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
