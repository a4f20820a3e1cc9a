"""The files that Stable-Baselines3 saves. They hold pickles, whose code runs only if the user trusts them."""

import base64
import io
import json
import pickle
import zipfile
from collections.abc import Iterable
from copy import copy
from functools import partial, wraps
from pathlib import Path
from typing import Any

import torch
from gymnasium import spaces
from sb3_contrib import ARS, QRDQN, TRPO, MaskablePPO, RecurrentPPO
from stable_baselines3 import A2C, DQN, PPO
from stable_baselines3.common.running_mean_std import RunningMeanStd
from stable_baselines3.common.sb2_compat.rmsprop_tf_like import RMSpropTFLike
from stable_baselines3.common.torch_layers import CombinedExtractor, FlattenExtractor, NatureCNN
from stable_baselines3.common.vec_env import VecNormalize
from torch import nn, optim

from snake_agents.playing.imports import Program
from snake_agents.playing.unpickling import NeedsTrust, unpickled
from snake_env.core import PathLike, blaming

PICKLED = ":serialized:"
NOT_A_MODEL = "this .zip is not one that Stable-Baselines3's model.save() wrote"
# The settings that play depends on. The actions come first, since no trust would mend the wrong kind.
FOR_PLAY = ("action_space", "observation_space", "policy_class", "policy_kwargs")
# Play needs none of these. A buffer may take gigabytes, and SB3 would import the module that "env" names.
NOT_FOR_PLAY: dict[str, Any] = {
    **dict.fromkeys(("learning_rate", "lr_schedule", "clip_range", "exploration_schedule", "delta_std_schedule"), 0.0),
    **dict.fromkeys(("clip_range_vf", "env", "_vec_normalize_env", "seed", "replay_buffer_class")),
    "replay_buffer_kwargs": {},
    "rollout_buffer_class": None,
    "rollout_buffer_kwargs": {},
    "optimize_memory_usage": False,
    "buffer_size": 1,
    "train_freq": 1,
    "device": torch.device("cpu"),
    "verbose": 0,
}
# A file does not name its algorithm. Its kind of policy, and a setting that it has, tell them apart.
ALGORITHMS: list[tuple[Any, str, str]] = [
    (RecurrentPPO, "MlpLstmPolicy", "clip_range"),
    (MaskablePPO, "MlpPolicy", "clip_range"),
    (PPO, "MlpPolicy", "clip_range"),
    (TRPO, "MlpPolicy", "cg_max_steps"),
    (A2C, "MlpPolicy", "n_steps"),
    (QRDQN, "MlpPolicy", "buffer_size"),
    (DQN, "MlpPolicy", "buffer_size"),
    (ARS, "MlpPolicy", "n_delta"),
]
# The classes that a file may name without --trust.
POLICIES = [policy for algorithm, _, _ in ALGORITHMS for policy in algorithm.policy_aliases.values()]
EXTRACTORS = [CombinedExtractor, FlattenExtractor, NatureCNN]
ACTIVATIONS = [
    *(nn.CELU, nn.ELU, nn.GELU, nn.Hardshrink, nn.Hardsigmoid, nn.Hardswish, nn.Hardtanh, nn.Identity, nn.LeakyReLU),
    *(nn.LogSigmoid, nn.LogSoftmax, nn.Mish, nn.PReLU, nn.ReLU, nn.ReLU6, nn.RReLU, nn.SELU, nn.Sigmoid, nn.SiLU),
    *(nn.Softmax, nn.Softmin, nn.Softplus, nn.Softshrink, nn.Softsign, nn.Tanh, nn.Tanhshrink),
]
OPTIMIZERS = [
    *(optim.Adadelta, optim.Adagrad, optim.Adam, optim.Adamax, optim.AdamW, optim.ASGD, optim.NAdam, optim.RAdam),
    *(optim.RMSprop, optim.Rprop, optim.SGD, RMSpropTFLike),
]
IN_MODELS: list[type] = [*POLICIES, *EXTRACTORS, *ACTIVATIONS, *OPTIMIZERS]
IN_STATISTICS: list[type] = [VecNormalize, RunningMeanStd]


def load_model(path: PathLike, trust: bool) -> Any:
    """A trusted one has its own modules whenever it plays, too."""
    if not trust:
        return _model_in(path, trust)
    program = _program_beside(path)
    model = program.run(_model_in, path, trust)
    model.predict = wraps(model.predict)(partial(program.run, model.predict))
    return model


def _model_in(path: PathLike, trust: bool) -> Any:
    """SB3 is handed every setting ready made, so it unpickles none itself."""
    with blaming(path):
        file = io.BytesIO(Path(path).read_bytes())  # What is loaded is then what was checked.
        members = _members_of(file)
        settings = _settings_from(_stored_settings(members), trust)
        algorithm = _algorithm_of(settings)
        _check_tensors(members)
        try:
            return algorithm.load(file, device="cpu", custom_objects=settings)
        except (AssertionError, AttributeError, LookupError, RuntimeError) as error:
            raise ValueError(f"its settings and its weights make no model: {_in_a_line(error)}") from error


def load_statistics(path: PathLike, trust: bool) -> VecNormalize:
    """What `VecNormalize.save` wrote, with no environment under it."""
    with blaming(path):
        data = Path(path).read_bytes()
        read = partial(_program_beside(path).run, _read) if trust else _read
        wrapper = read(data, IN_STATISTICS, trust) if data.startswith(pickle.PROTO) else None
        if not isinstance(wrapper, VecNormalize):
            raise ValueError("this is not a file that VecNormalize.save() wrote")
        return wrapper


def _program_beside(path: PathLike) -> Program:
    """Only a trusted file's folder is searched for modules: any file there could stand in for a library's."""
    return Program([Path(path).resolve().parent, Path.cwd()])


def _members_of(file: io.BytesIO) -> dict[str, bytes]:
    """Reading one tests its checksum."""
    try:
        with zipfile.ZipFile(file) as archive:
            return {name: archive.read(name) for name in archive.namelist()}
    except Exception:  # Damage shows as any of several errors.
        raise ValueError("this is damaged, or not a whole .zip file as model.save() writes one") from None


def _stored_settings(members: dict[str, bytes]) -> dict[str, Any]:
    try:
        stored = json.loads(members.get("data", b"").decode())
    except (ValueError, RecursionError):
        raise ValueError(NOT_A_MODEL) from None
    if not isinstance(stored, dict) or not stored.keys() >= set(FOR_PLAY):
        raise ValueError(NOT_A_MODEL)
    return stored


def _settings_from(stored: dict[str, Any], trust: bool) -> dict[str, Any]:
    settings = {}
    for key in FOR_PLAY:
        settings[key] = _setting(stored[key], trust)
        if key == "action_space" and not isinstance(settings[key], spaces.Discrete):
            raise ValueError(f"the model chooses from {settings[key]}, and our games have only Discrete actions")
    for key in stored.keys() - set(FOR_PLAY):
        try:
            settings[key] = copy(NOT_FOR_PLAY[key]) if key in NOT_FOR_PLAY else _setting(stored[key], trust=False)
        except ValueError:  # It is something of training's, such as a log of episodes.
            settings[key] = None
    return settings


def _setting(stored: Any, trust: bool) -> Any:
    if isinstance(stored, dict) and PICKLED in stored:
        return _read(base64.b64decode(stored[PICKLED]), IN_MODELS, trust)
    return stored


def _read(data: bytes, classes: Iterable[type], trust: bool) -> Any:
    try:
        try:
            return unpickled(data, classes)
        except NeedsTrust:
            if not trust:
                raise
        return pickle.loads(data)
    except NeedsTrust:
        raise
    except ModuleNotFoundError as error:
        raise ValueError(
            f"it needs the module {error.name}, which is neither beside it, nor in this folder, nor installed; "
            "put the files that it was trained with beside it"
        ) from error
    except Exception as error:  # A pickle fails in any way at all.
        raise ValueError(
            f"it could not be unpickled ({_in_a_line(error)}); it is damaged, or needs the code that saved it"
        ) from error


def _check_tensors(members: dict[str, bytes]) -> None:
    for name, data in members.items():
        if name.endswith(".pth"):
            try:
                torch.load(io.BytesIO(data), map_location="cpu", weights_only=True)
            except Exception as error:
                raise ValueError(f"its {name} is damaged, or holds more than tensors") from error


def _algorithm_of(settings: dict[str, Any]) -> Any:
    policy = settings["policy_class"]
    if not isinstance(policy, type):
        raise ValueError(NOT_A_MODEL)
    for algorithm, usual_policy, setting in ALGORITHMS:
        if setting in settings and issubclass(policy, algorithm.policy_aliases[usual_policy]):
            return algorithm
    raise ValueError(
        "it is of no algorithm of Stable-Baselines3 or sb3-contrib; load it in a file, and give FILE.py:NAME"
    )


def _in_a_line(error: Exception) -> str:
    return " ".join(f"{type(error).__name__}: {error}".split())
