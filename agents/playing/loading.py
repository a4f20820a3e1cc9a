"""`load`: an agent by name or from a run folder."""

import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from snake_agents.games.catalogue import baseline_names
from snake_agents.games.player import Player
from snake_agents.games.spec import GameSpec
from snake_agents.playing.agent import Agent
from snake_agents.playing.environment import Environment
from snake_agents.playing.run import Run
from snake_env.core import PathLike, blaming, brief, needs

SHIPPED = Path(__file__).parents[1] / "shipped"


def load(name: PathLike, env: Any = None) -> Agent:
    """A baseline, a shipped agent or a run folder, as a player of `env`.

    Args:
        name: A baseline such as "planner", a shipped agent such as "snake-6x6", or the path of a run folder.
        env: An Env, a VectorEnv or an SB3 VecEnv. Without it, a trained agent makes the environment
            that it was trained in, as `agent.env`. One that sees Snake through a window plays any size,
            any walls and mazes.

    Returns:
        An agent with Stable-Baselines3's `predict`, which needs no reset between games. Asking twice gives the same
        action, except from "random" and from a network that samples. If the observation is None, is the present one
        of `env`, or came through a wrapper, the agent reads the position from `env`. It acts on any other
        observation that shows enough, and otherwise raises an error: a network needs the view that it was trained
        on, and a baseline the whole position, as in "grid".
    """
    source = Source(name)
    if env is None:
        if source.run is None:
            raise ValueError(f"the baseline {source.name} needs an environment to play")
        env = source.run.spec.make()
    return source.bound_to(Environment(env))


class Source:
    """What a name stands for: a run, which is read once, or else a baseline. An existing folder wins."""

    def __init__(self, name: PathLike) -> None:
        if not isinstance(name, str | os.PathLike):
            raise TypeError(f"load takes a name or a run folder, not {brief(name)}; pass your own agent to evaluate")
        self.name = os.fspath(name)
        self._folder = _find_folder(self.name)
        self.run = None if self._folder is None else Run.load(self._folder)

    def bound_to(self, environment: Environment) -> Agent:
        if self.run is None or self._folder is None:
            return Agent(self.name, partial(_baseline, self.name), environment)
        trained = needs("snake_agents.playing.networks.trained", "train")
        with blaming(self._folder):
            network = trained.network_of(self.run)
        factory = partial(trained.NetworkPlayer, self.name, network, self.run.spec)
        return Agent(self.name, factory, environment, self.run)


def _baseline(name: str, spec: GameSpec, seeds: Sequence[int]) -> Player:
    return spec.player(name, seeds)


def _find_folder(name: str) -> Path | None:
    shipped = sorted(path.parent.name for path in SHIPPED.glob("*/run.json"))
    if name and os.path.isdir(name):
        return Path(name)
    if name in shipped:
        return SHIPPED / name
    if name not in baseline_names():
        raise ValueError(f"{name!r} is neither a run folder nor one of {', '.join(baseline_names() + shipped)}")
    return None
