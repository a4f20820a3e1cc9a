"""Asks each kind of agent for its actions, in the way that it expects."""

import inspect
from typing import Any

import gymnasium as gym
import numpy as np

from snake_agents._agent import Agent
from snake_agents._envs import ask, games_under, layers
from snake_env._core.checks import brief
from snake_env._core.stream import stream_of


class Actor:
    """Plays a round of games in `env`, one in each slot."""

    masks = False

    def __init__(self, agent: Any, env: Any, deterministic: bool) -> None:
        self.agent, self.env, self.deterministic = agent, env, deterministic
        self.single = isinstance(env, gym.Env)

    def begin(self, seeds: list[int]) -> None:
        self.last: list[Any] = [None] * len(seeds)

    def act(self, observation: Any, playing: np.ndarray) -> Any:
        """Calls a plain function on each game still being played. The others repeat their last action."""
        if self.single:
            return self.agent(observation)
        for i in np.flatnonzero(playing).tolist():
            self.last[i] = self.agent(_row(observation, i))
        return np.array(self.last)


class OwnActor(Actor):
    masks = True

    def __init__(self, agent: Agent, env: Any, deterministic: bool) -> None:
        super().__init__(Agent(agent.name, agent._factory, env), env, deterministic)
        if _space(env, "action_space") != games_under(env)[0].action_space:
            raise ValueError(f"{agent.name} plays the game's own actions, which a wrapper of env replaces")

    def begin(self, seeds: list[int]) -> None:
        self.agent._begin([stream_of(seed) for seed in seeds])  # As in the baselines' rows.

    def act(self, observation: Any, playing: np.ndarray) -> Any:
        actions = self.agent._costs(playing, self.deterministic).argmin(axis=1)
        return actions[0] if self.single else actions


class ModelActor(Actor):
    """Anything with `predict`, which is passed whichever of SB3's arguments it names."""

    def __init__(self, agent: Any, env: Any, deterministic: bool) -> None:
        super().__init__(agent, env, deterministic)
        self.takes = inspect.signature(agent.predict).parameters
        self.masks = "action_masks" in self.takes
        if is_model(agent):
            actions, shape = _space(env, "action_space"), _space(env, "observation_space").shape
            if agent.action_space != actions:
                raise ValueError(f"the model chooses from {agent.action_space}, but env takes {actions}")
            if sorted(agent.observation_space.shape or ()) != sorted(shape or ()):  # SB3 may transpose images.
                raise ValueError(
                    f"the model sees the shape {agent.observation_space.shape}, but env shows {shape}; "
                    "make env with the arguments and wrappers that the model was trained under"
                )

    def begin(self, seeds: list[int]) -> None:
        self.state, self.starts = None, np.ones(len(seeds), np.bool_)

    def act(self, observation: Any, playing: np.ndarray) -> Any:
        offered = {"state": self.state, "episode_start": self.starts, "deterministic": self.deterministic}
        if self.masks:
            offered["action_masks"] = _masks(self.env)
        answer = self.agent.predict(observation, **{key: offered[key] for key in offered if key in self.takes})
        actions, self.state = answer if isinstance(answer, tuple) else (answer, None)
        self.starts = np.zeros_like(self.starts)
        return actions


def actor_for(agent: Any, env: Any, deterministic: bool) -> Actor:
    if isinstance(agent, Agent):
        return OwnActor(agent, env, deterministic)
    if hasattr(agent, "predict"):
        return ModelActor(agent, env, deterministic)
    if callable(agent):
        return Actor(agent, env, deterministic)
    raise TypeError(f"an agent is a name, a model with predict(), a function or a table, not {brief(agent)}")


def is_model(agent: Any) -> bool:
    """Whether this is an SB3 model or policy, which depends on nothing but what it is passed."""
    return any(kind.__module__.startswith("stable_baselines3.") for kind in type(agent).__mro__)


def _space(env: Any, name: str) -> Any:
    return getattr(env, "single_" + name) if isinstance(env, gym.vector.VectorEnv) else getattr(env, name)


def _masks(env: Any) -> np.ndarray:
    """From the outermost layer that has masks, since a wrapper may have its own."""
    for layer in layers(env):
        if "action_masks" in vars(layer) or hasattr(type(layer), "action_masks"):
            return np.asarray(layer.action_masks())
    return np.stack(ask(env, "action_masks"))


def _row(observation: Any, i: int) -> Any:
    if isinstance(observation, dict):
        return {key: _row(part, i) for key, part in observation.items()}
    return tuple(_row(part, i) for part in observation) if isinstance(observation, tuple) else observation[i]
