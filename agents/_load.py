"""`load`: an agent by name or from a run folder."""

import os
from pathlib import Path
from typing import Any

import gymnasium as gym

from snake_agents._agent import Agent
from snake_agents._baselines import BASELINE_NAMES, baseline
from snake_agents._run import Run
from snake_env._core.checks import needs
from snake_env._core.files import PathLike, blaming

SHIPPED = Path(__file__).with_name("shipped")


def find_run(name: PathLike) -> Path | None:
    """The folder of this run or shipped agent, or None for a baseline. An existing folder wins."""
    text, shipped = os.fspath(name), sorted(path.parent.name for path in SHIPPED.glob("*/run.json"))
    if text and os.path.isdir(text):
        return Path(text)
    if text in shipped:
        return SHIPPED / text
    if text not in BASELINE_NAMES:
        raise ValueError(f"{text!r} is neither a run folder nor one of {', '.join(BASELINE_NAMES + shipped)}")
    return None


def load(name: PathLike, env: Any = None) -> Agent:
    """A baseline, a shipped agent or a run folder, as a player of `env`.

    Without `env`, a trained agent makes the environment that it was trained in, as `agent.env`.
    """
    folder, text = find_run(name), os.fspath(name)
    if folder is None:
        if env is None:
            raise ValueError(f"the baseline {text} needs an environment to play")
        return Agent(text, baseline(text), env)
    run = Run.load(folder)
    trained = needs("snake_agents._network.trained", "train")
    with blaming(folder):
        network = trained.network_of(run)
    env = gym.make(run.games.env_id, **run.games.kwargs) if env is None else env
    return Agent(text, trained.factory_for(text, network, run.games), env, run.curve)
