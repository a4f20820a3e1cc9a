"""The files that Stable-Baselines3 saves. They hold pickles, whose code runs only if the user trusts them."""

import base64
import json
import pickle
import zipfile
from collections.abc import Iterable
from contextlib import suppress
from functools import partial, wraps
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium import spaces
from sb3_contrib import ARS, QRDQN, TRPO, MaskablePPO, RecurrentPPO
from stable_baselines3 import A2C, DQN, PPO
from stable_baselines3.common.running_mean_std import RunningMeanStd
from stable_baselines3.common.sb2_compat.rmsprop_tf_like import RMSpropTFLike
from stable_baselines3.common.torch_layers import CombinedExtractor, FlattenExtractor, NatureCNN
from stable_baselines3.common.vec_env import VecNormalize
from torch import nn, optim

from snake_agents.policies.imports import Program
from snake_agents.policies.torch_files import read_saved
from snake_agents.policies.unpickling import NeedsTrust, unpickled
from snake_env.core import PathLike, blaming

PICKLED = ":serialized:"
NOT_A_MODEL = "this .zip is not one that Stable-Baselines3's model.save() wrote"
# The settings that play depends on. The actions come first, since no trust would mend the wrong kind.
FOR_PLAY = ("action_space", "observation_space", "policy_class", "policy_kwargs")
# What else is kept, if it is of this type. DQN samples by its rate, and the rest tell of any VecNormalize.
OF_TRAINING: dict[str, Any] = {
    **dict.fromkeys(("exploration_rate", "num_timesteps", "n_envs"), Real),
    **dict.fromkeys(("_last_obs", "_last_original_obs"), np.ndarray | dict),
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
    """SB3's own `load` would read the optimizer too, and set every attribute that the file names."""
    with blaming(path):
        data, policy = _members_of(path, "data", "policy.pth")
        stored = _stored_settings(data)
        settings = _settings_from(stored, trust)
        algorithm = _algorithm_of(settings["policy_class"], stored)
        weights, _ = read_saved(policy, remedy="save the model again")
        try:
            model = algorithm(settings["policy_class"], env=None, device="cpu", _init_setup_model=False)
            vars(model).update(settings, n_envs=1)
            if hasattr(model, "buffer_size"):  # A replay buffer may take gigabytes.
                model.buffer_size = 1
            model._setup_model()
            model.policy.load_state_dict(weights)
        except (AssertionError, AttributeError, LookupError, RuntimeError, TypeError) as error:
            raise ValueError(f"its settings and its weights make no model: {_in_a_line(error)}") from error
    for key, kind in OF_TRAINING.items():
        with suppress(ValueError):
            if isinstance(value := _setting(stored.get(key), trust=False), kind):
                setattr(model, key, value)
    return model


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


def _members_of(path: PathLike, *names: str) -> list[bytes]:
    """Reading one tests its checksum."""
    try:
        with zipfile.ZipFile(path) as archive:
            return [archive.read(name) for name in names]
    except KeyError:
        raise ValueError(NOT_A_MODEL) from None
    except PermissionError:
        raise
    except Exception:  # Damage shows as any of several errors.
        raise ValueError("this is damaged, or not a whole .zip file as model.save() writes one") from None


def _stored_settings(data: bytes) -> dict[str, Any]:
    try:
        stored = json.loads(data.decode())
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


def _algorithm_of(policy: Any, stored: dict[str, Any]) -> Any:
    if not isinstance(policy, type):
        raise ValueError(NOT_A_MODEL)
    for algorithm, usual_policy, setting in ALGORITHMS:
        if setting in stored and issubclass(policy, algorithm.policy_aliases[usual_policy]):
            return algorithm
    raise ValueError(
        "it is of no algorithm of Stable-Baselines3 or sb3-contrib; load it in a file, and give FILE.py:NAME"
    )


def _in_a_line(error: Exception) -> str:
    return " ".join(f"{type(error).__name__}: {error}".split())
