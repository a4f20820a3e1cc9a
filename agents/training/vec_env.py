"""The native batch as a Stable-Baselines3 `VecEnv`."""

import time
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.envs.registration import EnvSpec
from gymnasium.vector import AutoresetMode
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import VecEnv


class BatchVecEnv(VecEnv):
    """`gym.make_vec(env_id, num_envs, **kwargs)` for SB3: a `DummyVecEnv` of `Monitor` wrappers, seed for seed."""

    def __init__(self, env_id: str | EnvSpec, num_envs: int = 1, **kwargs: Any) -> None:
        native = gym.make_vec(env_id, num_envs, autoreset_mode=AutoresetMode.DISABLED, **kwargs)
        if not hasattr(native, "_reset_each"):
            raise ValueError(f"{env_id} is not one of the snake_env environments")
        self._native: Any = native
        super().__init__(num_envs, native.single_observation_space, native.single_action_space)
        self.metadata["render_fps"] = native.metadata["render_fps"]
        self._returns, self._lengths = np.zeros(num_envs), np.zeros(num_envs, np.int64)
        self._began = time.time()

    def reset(self) -> np.ndarray:
        observation, info = self._native._reset_each(self._seeds, self._options)
        self.reset_infos = _one_by_one(info)
        self._returns[:] = self._lengths[:] = 0
        self._reset_seeds()
        self._reset_options()
        return observation

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, list[dict[str, Any]]]:
        last, reward, terminated, truncated, info = self._native.step(self._actions)
        observation, done = last, terminated | truncated
        infos = _one_by_one({**info, "TimeLimit.truncated": truncated & ~terminated})
        self._returns += reward
        self._lengths += 1
        if done.any():
            ended = np.flatnonzero(done)
            self._close_episodes(ended, infos)
            observation, fresh = self._native.reset(options={"reset_mask": done})
            for i, first in zip(ended, _one_by_one(fresh, ended), strict=True):
                infos[i]["terminal_observation"], self.reset_infos[i] = last[i].copy(), first
        return observation, reward.astype(np.float32), done, infos

    def _close_episodes(self, ended: np.ndarray, infos: list[dict[str, Any]]) -> None:
        """Report each game's return, length and time as `Monitor` does, which is what SB3 logs."""
        returns, lengths = self._returns[ended].tolist(), self._lengths[ended].tolist()
        seconds = time.time() - self._began
        for i, total, length in zip(ended.tolist(), returns, lengths, strict=True):
            infos[i]["episode"] = {"r": total, "l": length, "t": seconds}
        self._returns[ended] = self._lengths[ended] = 0

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return self._pick(self._native._share(attr_name), indices)

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        if len(list(self._get_indices(indices))) != self.num_envs:
            raise ValueError("the sub-environments share their attributes, so none can be set for only some")
        setattr(self._native, attr_name, value)

    def env_method(self, method_name: str, *args: Any, indices: Any = None, **kwargs: Any) -> list[Any]:
        return self._pick(self._native.call(method_name, *args, **kwargs), indices)

    def _pick(self, values: tuple[Any, ...], indices: Any) -> list[Any]:
        return [values[i] for i in self._get_indices(indices)]

    def env_is_wrapped(self, wrapper_class: type[gym.Wrapper], indices: Any = None) -> list[bool]:
        """SB3 trusts `info["episode"]` only from a `Monitor`, and else adds up rewards that may be scaled."""
        return [wrapper_class is Monitor for _ in self._get_indices(indices)]

    def get_images(self) -> list[np.ndarray | None]:
        return self.env_method("render")

    def close(self) -> None:
        self._native.close()


def _one_by_one(info: dict[str, np.ndarray], games: Any = slice(None)) -> list[dict[str, Any]]:
    columns = {key: column[games] for key, column in info.items() if not key.startswith("_")}
    values = (column.tolist() if column.ndim == 1 else column for column in columns.values())
    return [dict(zip(columns, row, strict=True)) for row in zip(*values, strict=True)]
