"""The door. Whatever we are given as an agent, only this file asks what kind it is, and makes it an `Policy`."""

import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from snake_agents.games.catalogue import baseline_names
from snake_agents.games.environment import Environment
from snake_agents.games.player import Player
from snake_agents.games.spec import GameSpec
from snake_agents.policies.agent import Agent
from snake_agents.policies.checkpoints import Checkpoint, CheckpointPolicy, checkpoints_in, is_checkpoint_file
from snake_agents.policies.kinds import BatchPolicy, BuiltInPolicy, Policy, PredictPolicy, TablePolicy
from snake_agents.policies.models import ModelPolicy, SavedModelPolicy, is_model, is_model_file, models_in
from snake_agents.policies.normalising import NormalisedModel
from snake_agents.policies.user_code import named_object, program_of
from snake_agents.runs.run import Run
from snake_env.core import PathLike, blaming, brief, flag, needs

SHIPPED = Path(__file__).parents[1] / "shipped"


def load(name: PathLike, env: Any = None, *, trust: bool = False, activation: str | None = None) -> Agent | Any:
    """A baseline, a shipped agent, a run folder, a Stable-Baselines3 model or a PyTorch checkpoint, to play `env`.

    Args:
        name: A baseline such as "planner", a shipped agent such as "snake-6x6", or the path of a run folder,
            of a file that `model.save` wrote, or of a .pth or .pt file with the weights of a stack of linear layers.
        env: An Env, a VectorEnv or an SB3 VecEnv. Without it, a trained agent makes the environment
            that it was trained in, as `agent.env`. One that sees Snake through a window plays any size,
            any walls and mazes.
        trust: True lets a model's file, and its statistics, run the code that they hold or name. A stock model
            needs none, and a checkpoint's code is never run.
        activation: What lies between a checkpoint's layers, such as "relu" or "tanh". The Snake tutorial's
            network needs none.

    Returns:
        An agent with Stable-Baselines3's `predict`, which needs no reset between episodes.

        Asking twice gives the same action, except from "random" and from a network that samples. If the observation
        is None, is the present one of `env`, or came through a wrapper, the agent reads the position from `env`. It
        acts on any other observation that shows enough, and otherwise raises an error. A network needs the
        observation that it was trained on, and a baseline needs the whole position, as in "grid".

        A model's file gives the model itself, without its optimizer or the settings of its training. If it was
        trained under `VecNormalize` and `env` has none, its `predict` applies the statistics that RL Zoo or
        `CheckpointCallback` left beside the file.
    """
    policy = actor_named(name, flag("trust", trust), activation)
    if activation is not None and not isinstance(policy, CheckpointPolicy):
        raise ValueError("activation is a name such as 'relu', and is only for a PyTorch checkpoint")
    return policy.loaded(env)


def actor_for(agent: Any, environment: Environment, batched: bool = False) -> Policy:
    """For anything that `evaluate` takes. One that cannot play in `environment` is refused."""
    policy = actor_named(agent) if isinstance(agent, str | os.PathLike) else actor_of(agent, batched)
    policy.enter(environment)
    return policy


def actor_of(agent: Any, batched: bool = False) -> Policy:
    """For an object."""
    if isinstance(agent, Policy):
        return agent
    if isinstance(agent, Agent):
        return BuiltInPolicy(agent.name, agent._factory, agent._run)
    if isinstance(agent, np.ndarray | list | tuple):
        return TablePolicy(agent)
    if isinstance(agent, Checkpoint):
        return CheckpointPolicy(agent)
    if isinstance(agent, NormalisedModel):
        return ModelPolicy(agent.model, agent.statistics)
    if hasattr(agent, "predict"):
        return ModelPolicy(agent) if is_model(agent) else PredictPolicy(agent)
    if callable(agent):
        return BatchPolicy(agent) if batched else Policy(agent)
    raise TypeError(f"an agent is a name, a model with predict(), a function or a table, not {brief(agent)}")


def actor_in_code(name: str) -> Policy:
    """It has its own modules whenever it plays, though others are loaded beside it."""
    agent = named_object(name)
    if isinstance(agent, type):
        raise ValueError(f"{name} is a class; make an instance of it in that file, and give the instance's name")
    policy = actor_of(agent)
    policy.program = program_of(name.rpartition(":")[0])
    return policy


def actor_named(name: PathLike, trust: bool = False, activation: str | None = None) -> Policy:
    """For a name or a path. An existing path wins."""
    if not isinstance(name, str | os.PathLike):
        raise TypeError(f"load takes a name or a path, not {brief(name)}; pass your own agent to evaluate")
    is_path = not isinstance(name, str) or any(mark in name for mark in (".", "/", os.sep))
    name, shipped = os.fspath(name), sorted(path.parent.name for path in SHIPPED.glob("*/run.json"))
    if is_model_file(name):
        return SavedModelPolicy(name, trust)
    if is_checkpoint_file(name):
        return CheckpointPolicy(Checkpoint(name, activation))
    if os.path.isdir(name):
        return _trained(name, Path(name))
    if name in shipped:
        return _trained(name, SHIPPED / name)
    if name in baseline_names():
        return BuiltInPolicy(name, partial(_baseline, name))
    if is_path and not os.path.exists(name):
        raise ValueError(f"there is no {'file' if Path(name).suffix else 'file or folder'} {name}")
    raise ValueError(f"{name!r} is neither a run folder nor one of {', '.join(baseline_names() + shipped)}")


def _trained(name: str, folder: Path) -> BuiltInPolicy:
    if not (folder / "run.json").exists() and (models := models_in(folder) or checkpoints_in(folder)):
        raise ValueError(f"{folder} is not a run folder; name the model in it, as in {models[0]}")
    run = Run.load(folder)
    trained = needs("snake_agents.runs.trained", "train")
    with blaming(folder):
        network = trained.network_of(run)
    return BuiltInPolicy(name, partial(trained.NetworkPlayer, name, network, run.spec), run)


def _baseline(name: str, spec: GameSpec, seeds: Sequence[int]) -> Player:
    return spec.player(name, seeds)
