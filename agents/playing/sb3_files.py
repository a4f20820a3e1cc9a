"""The files that Stable-Baselines3 saves. They are pickles, so loading one runs code."""

import pickle
import zipfile
from typing import Any

from gymnasium import spaces
from sb3_contrib import ARS, QRDQN, TRPO, MaskablePPO, RecurrentPPO
from stable_baselines3 import A2C, DQN, PPO
from stable_baselines3.common.save_util import load_from_zip_file
from stable_baselines3.common.vec_env import VecNormalize

from snake_env.core import blaming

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
# Play needs none of these. Schedules may not load in another version of Python, and a buffer may take gigabytes.
NOT_FOR_PLAY = {
    **dict.fromkeys(("learning_rate", "lr_schedule", "clip_range", "exploration_schedule", "delta_std_schedule"), 0.0),
    "clip_range_vf": None,
    "buffer_size": 1,
    "verbose": 0,
}


def load_model(path: str) -> Any:
    with blaming(path):
        _check_is_model(path)
        settings, _, _ = load_from_zip_file(path, custom_objects=NOT_FOR_PLAY, device="cpu")
        return _algorithm_of(settings or {}).load(path, device="cpu", custom_objects=NOT_FOR_PLAY)


def _check_is_model(path: str) -> None:
    try:
        with zipfile.ZipFile(path) as archive:
            names, damaged = archive.namelist(), archive.testzip()
    except Exception:  # Damage shows as any of several errors.
        raise ValueError("this is not a whole .zip file, as model.save() writes one") from None
    if damaged:
        raise ValueError(f"the file is damaged, in {damaged}")
    if "data" not in names:
        raise ValueError("this .zip is not one that Stable-Baselines3's model.save() wrote")


def _algorithm_of(settings: dict[str, Any]) -> Any:
    policy, actions = settings.get("policy_class"), settings.get("action_space")
    if not isinstance(policy, type) or actions is None:
        raise ValueError("its policy or its spaces could not be unpickled; load it with the libraries that saved it")
    if not isinstance(actions, spaces.Discrete):
        raise ValueError(f"the model chooses from {actions}, and our games have only Discrete actions")
    for algorithm, usual_policy, setting in ALGORITHMS:
        if setting in settings and issubclass(policy, algorithm.policy_aliases[usual_policy]):
            return algorithm
    raise ValueError(
        "it is of no algorithm of Stable-Baselines3 or sb3-contrib; load it in a file, and give FILE.py:NAME"
    )


def normalized(venv: Any, path: str) -> VecNormalize:
    """`venv` under the statistics that `VecNormalize.save` wrote."""
    with blaming(path), open(path, "rb") as file:
        try:
            wrapper = pickle.load(file)
        except Exception:  # Whatever is not a pickle fails in a way of its own.
            wrapper = None
        if not isinstance(wrapper, VecNormalize):
            raise ValueError("this is not a file that VecNormalize.save() wrote")
        shape, wanted = wrapper.observation_space.shape, venv.observation_space.shape
        if shape != wanted:
            raise ValueError(f"the statistics are for observations of the shape {shape}, but the game shows {wanted}")
        wrapper.set_venv(venv)
        return wrapper
