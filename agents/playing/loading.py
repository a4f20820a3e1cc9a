"""`load`: an agent by name, from a run folder or from a model's file."""

import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from snake_agents.games.catalogue import baseline_names
from snake_agents.games.player import Player
from snake_agents.games.spec import GameSpec
from snake_agents.playing.actors import checked_scaling
from snake_agents.playing.agent import Agent
from snake_agents.playing.environment import Environment
from snake_agents.playing.model_files import is_model_file, load_model, load_statistics, models_in, statistics_beside
from snake_agents.playing.normalising import (
    MISSING,
    NormalisedModel,
    check_are_its_own,
    saw_normalised_observations,
    statistics_in,
)
from snake_agents.playing.run import Run
from snake_env.core import PathLike, blaming, brief, flag, needs

SHIPPED = Path(__file__).parents[1] / "shipped"


def load(name: PathLike, env: Any = None, *, trust: bool = False) -> Agent | Any:
    """A baseline, a shipped agent, a run folder or a Stable-Baselines3 model's file, as a player of `env`.

    Args:
        name: A baseline such as "planner", a shipped agent such as "snake-6x6", or the path of a run folder
            or of a file that `model.save` wrote.
        env: An Env, a VectorEnv or an SB3 VecEnv. Without it, a trained agent makes the environment
            that it was trained in, as `agent.env`. One that sees Snake through a window plays any size,
            any walls and mazes.
        trust: True lets a model's file, and its statistics, run the code that they hold or name. A stock model
            needs none.

    Returns:
        An agent with Stable-Baselines3's `predict`, which needs no reset between games. Asking twice gives the same
        action, except from "random" and from a network that samples. If the observation is None, is the present one
        of `env`, or came through a wrapper, the agent reads the position from `env`. It acts on any other
        observation that shows enough, and otherwise raises an error: a network needs the view that it was trained
        on, and a baseline the whole position, as in "grid".

        A model's file gives the model itself. If it was trained under `VecNormalize` and `env` has none, its
        `predict` applies the statistics that RL Zoo or `CheckpointCallback` left beside the file.
    """
    source = Source(name, flag("trust", trust))
    if env is None:
        if source.model is not None:
            return source.with_its_statistics()
        if source.run is None:
            raise ValueError(f"the baseline {source.name} needs an environment to play")
        env = source.run.spec.make()
    return source.bound_to(Environment(env))


class Source:
    """What a name stands for: a run or a model, which is read once, or else a baseline. An existing path wins."""

    def __init__(self, name: PathLike, trust: bool = False) -> None:
        if not isinstance(name, str | os.PathLike):
            raise TypeError(f"load takes a name or a path, not {brief(name)}; pass your own agent to evaluate")
        self.name, self._trust = os.fspath(name), trust
        self.model = load_model(self.name, trust) if is_model_file(self.name) else None
        self._folder = _find_folder(self.name) if self.model is None else None
        self.run = None if self._folder is None else Run.load(self._folder)

    def bound_to(self, environment: Environment) -> Agent | Any:
        if self.model is not None:
            agent = self.with_its_statistics() if statistics_in(environment) is None else self.model
            checked_scaling(agent, environment)
            return agent
        if self.run is None or self._folder is None:
            return Agent(self.name, partial(_baseline, self.name), environment)
        trained = needs("snake_agents.playing.networks.trained", "train")
        with blaming(self._folder):
            network = trained.network_of(self.run)
        factory = partial(trained.NetworkPlayer, self.name, network, self.run.spec)
        return Agent(self.name, factory, environment, self.run)

    def with_its_statistics(self) -> Any:
        """The model, so that it takes the game's own observations."""
        statistics = statistics_left_for(self.name, self.model, self._trust)
        if statistics is not None:
            return NormalisedModel(self.model, statistics)
        if saw_normalised_observations(self.model):
            raise ValueError(f"{self.name}: {MISSING}")
        return self.model


def statistics_left_for(path: str, model: Any, trust: bool) -> Any:
    """The `VecNormalize` beside a model's file, if there is one and it scaled the model's observations."""
    file = statistics_beside(path)
    if file is None or saw_normalised_observations(model) is False:
        return None
    statistics = load_statistics(file, trust)
    if not statistics.norm_obs:
        return None
    with blaming(file):
        check_are_its_own(statistics, model)
    return statistics


def _baseline(name: str, spec: GameSpec, seeds: Sequence[int]) -> Player:
    return spec.player(name, seeds)


def _find_folder(name: str) -> Path | None:
    shipped = sorted(path.parent.name for path in SHIPPED.glob("*/run.json"))
    if name and os.path.isdir(name):
        _check_is_no_folder_of_models(Path(name))
        return Path(name)
    if name in shipped:
        return SHIPPED / name
    if name not in baseline_names():
        raise ValueError(f"{name!r} is neither a run folder nor one of {', '.join(baseline_names() + shipped)}")
    return None


def _check_is_no_folder_of_models(folder: Path) -> None:
    if not (folder / "run.json").exists() and (models := models_in(folder)):
        raise ValueError(f"{folder} is not a run folder; name the model in it, as in {models[0]}")
