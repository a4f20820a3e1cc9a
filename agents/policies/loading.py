"""The door. Whatever we are given as an agent, only this file asks what kind it is, and makes it a `Policy`."""

import os
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from snake_agents.games.catalogue import GAMES, baseline_names
from snake_agents.policies.built_in import Agent, BaselinePolicy, BuiltInPolicy
from snake_agents.policies.checkpoints import Checkpoint, CheckpointPolicy, checkpoints_in, is_checkpoint_file
from snake_agents.policies.kinds import BatchPolicy, Policy, PredictPolicy, TablePolicy
from snake_agents.policies.models import ModelPolicy, SavedModelPolicy, is_model, is_model_file, models_in
from snake_agents.policies.normalising import NormalisedModel
from snake_agents.policies.table_files import is_table_file, read_table
from snake_agents.policies.user_code import is_code, named_object, program_of
from snake_agents.runs.run import Run
from snake_agents.support.formats import is_log_file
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
    if not isinstance(name, str | os.PathLike):
        raise TypeError(f"load takes a name or a path, not {brief(name)}; pass your own agent to evaluate")
    policy = policy_for(name, trust=flag("trust", trust), activation=activation)
    if activation is not None and not isinstance(policy, CheckpointPolicy):
        raise ValueError("activation is a name such as 'relu', and is only for a PyTorch checkpoint")
    return policy.loaded(env)


def policy_for(agent: Any, *, batched: bool = False, trust: bool = False, activation: str | None = None) -> Policy:
    """For anything that `evaluate` or the shell takes. Of a name's meanings, an existing path wins."""
    if not isinstance(agent, str | os.PathLike):
        return _policy_of(agent, batched)
    name = os.fspath(agent)
    if is_table_file(name):
        with blaming(name):
            return TablePolicy(read_table(name), name)
    if is_model_file(name):
        return SavedModelPolicy(name, trust)
    if is_checkpoint_file(name):
        return CheckpointPolicy(Checkpoint(name, activation))
    if folder := run_folder_named(name):
        return _trained(name, folder)
    if isinstance(agent, os.PathLike) and not os.path.exists(agent):
        raise ValueError(f"there is no file or folder {name}")
    if name in baseline_names():
        return BaselinePolicy(name)
    if is_code(name):
        return _in_code(name, batched)
    raise ValueError(_why_no_agent(name))


def run_folder_named(name: str) -> Path | None:
    """The folder of that name, or else that of the shipped agent."""
    if os.path.isdir(name):
        return Path(name)
    return SHIPPED / name if name in _shipped_names() else None


def holds_models(folder: Path) -> list[Path]:
    """The saved models or checkpoints in a folder."""
    return models_in(folder) or checkpoints_in(folder)


def _policy_of(agent: Any, batched: bool) -> Policy:
    if isinstance(agent, Agent):
        return agent._policy
    if isinstance(agent, np.ndarray | list | tuple):
        return TablePolicy(agent, "table")
    if isinstance(agent, Checkpoint):
        return CheckpointPolicy(agent)
    if isinstance(agent, NormalisedModel):
        return ModelPolicy(agent.model, agent.statistics)
    if hasattr(agent, "predict"):
        return ModelPolicy(agent) if is_model(agent) else PredictPolicy(agent)
    if callable(agent):
        return BatchPolicy(agent) if batched else Policy(agent)
    raise TypeError(f"an agent is a name, a model with predict(), a function or a table, not {brief(agent)}")


def _in_code(name: str, batched: bool) -> Policy:
    """It has its own modules whenever it plays, though others are loaded beside it."""
    agent = named_object(name)
    if isinstance(agent, type):
        raise ValueError(f"{name} is a class; make an instance of it in that file, and give the instance's name")
    policy = _policy_of(agent, batched)
    policy.program, policy.may_run_code = program_of(name.rpartition(":")[0]), True
    return policy


def _trained(name: str, folder: Path) -> BuiltInPolicy:
    if not (folder / "run.json").exists():
        if any(folder.glob("*.npy")):
            each = f"evaluate {folder / '*.npy'} --game GAME"
            raise ValueError(f"{name} is not a run folder; to score its tables, use {each}")
        if models := holds_models(folder):
            raise ValueError(f"{folder} is not a run folder; name the model in it, as in {models[0]}")
    run = Run.load(folder)
    trained = needs("snake_agents.runs.trained", "train")
    with blaming(folder):
        network = trained.network_of(run)
    return BuiltInPolicy(name, partial(trained.NetworkPlayer, name, network, run.spec), run)


def _shipped_names() -> list[str]:
    return sorted(path.parent.name for path in SHIPPED.glob("*/run.json"))


def _why_no_agent(name: str) -> str:
    path = Path(name)
    if Path(f"{name}.zip").is_file():
        return f"there is no {name}; for the model, write {name}.zip"
    if is_log_file(name):
        return f"{name} is a log, not an agent; score it with snake-env evaluate {name}, or GameLog.load(path).card()"
    if name in GAMES:
        return f"{name} is a game, not an agent; name both, as in: random --game {name}"
    if path.suffix == ".py":
        return f"name the agent in that file too, as in {name}:policy"
    if not path.exists() and any(mark in name for mark in (".", "/", os.sep)):
        return f"there is no {'file' if path.suffix else 'file or folder'} {name}"
    refusal = f"{name!r} is neither a run folder nor one of {', '.join(baseline_names() + _shipped_names())}"
    kinds = "a .zip of Stable-Baselines3, a .pth or .pt of PyTorch, or FILE.py:NAME"
    return f"{refusal}. Your own agent is {kinds}" if path.is_file() else refusal
