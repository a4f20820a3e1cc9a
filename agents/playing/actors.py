"""Asks each kind of agent for its actions, in the way that it expects."""

import inspect
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
from gymnasium import spaces

from snake_agents.playing.agent import Agent
from snake_agents.playing.environment import Environment
from snake_agents.playing.fitting import check_fits
from snake_agents.playing.normalising import NormalisedModel, check_has_seen_data, scaling_for
from snake_agents.support.blame import call_users
from snake_env.core import brief, stream_of

WRAP_THE_MODULE = (
    "the torch.nn.Module failed on a NumPy observation. Wrap it in a function that returns an action, as in: "
    "def policy(observation): return int(network(torch.as_tensor(observation).float()[None]).argmax())"
)


class Actor:
    """Plays a round of games in an environment, one in each slot."""

    masks = False

    def __init__(self, agent: Any, environment: Environment, deterministic: bool) -> None:
        self.agent, self.environment, self.deterministic = agent, environment, deterministic

    def begin(self, seeds: list[int]) -> None:
        self.last: list[Any] = [None] * len(seeds)

    def act(self, observation: Any, playing: np.ndarray) -> Any:
        """Calls a plain function on each game still being played. The others repeat their last action."""
        if self.environment.is_single:
            return self.ask(observation)
        for i in np.flatnonzero(playing).tolist():
            self.last[i] = self.ask(_row(observation, i))
        return np.array(self.last)

    def ask(self, observation: Any) -> Any:
        try:
            return call_users(self.agent, observation)
        except Exception as error:
            if _is_torch_module(self.agent) and not _is_foreign_array(observation):
                raise TypeError(WRAP_THE_MODULE) from error
            raise


class BatchActor(Actor):
    """A function from a batch of observations to their actions, in any library's arrays."""

    def act(self, observation: Any, playing: np.ndarray) -> Any:
        is_single = self.environment.is_single
        answer = self.ask(_batch_of_one(observation) if is_single else observation)
        actions = np.asarray(answer.detach().cpu() if hasattr(answer, "detach") else answer)
        self._check(actions, len(playing))
        if _is_foreign_array(observation) and _is_foreign_array(answer):
            actions = answer  # A wrapper that shows another library's arrays takes them too.
        return actions[0] if is_single else actions

    def _check(self, actions: np.ndarray, games: int) -> None:
        space = self.environment.space("action_space")
        shape = (games, *(space.shape or ()))
        if actions.shape != shape:
            raise ValueError(
                f"with batched=True the function must return an action for each observation, in the shape {shape}, "
                f"not {actions.shape}; if it has a value for each action, return their argmax over the last axis"
            )
        if isinstance(space, spaces.Discrete) and actions.dtype.kind not in "iu":
            raise ValueError(f"with batched=True the function must return whole numbers, not {actions.dtype}")


class OwnActor(Actor):
    """What `load` returns."""

    masks = True

    def __init__(self, agent: Agent, environment: Environment, deterministic: bool) -> None:
        super().__init__(agent._bound_to(environment), environment, deterministic)
        if environment.space("action_space") != environment.spec.sample.action_space:
            raise ValueError(f"{agent.name} plays the game's own actions, which a wrapper of env replaces")

    def begin(self, seeds: list[int]) -> None:
        self.agent._begin([stream_of(seed) for seed in seeds])  # As in the baselines' rows.

    def act(self, observation: Any, playing: np.ndarray) -> Any:
        actions = self.agent._costs(playing, self.deterministic).argmin(axis=1)
        return actions[0] if self.environment.is_single else actions


def keywords_of(predict: Any) -> list[str]:
    """The arguments that it names after the observation, which may itself be called `state`."""
    return list(inspect.signature(predict).parameters)[1:]


class ModelActor(Actor):
    """Anything with `predict`, which is passed whichever of SB3's arguments it names."""

    def __init__(self, agent: Any, environment: Environment, deterministic: bool) -> None:
        self.scaling = checked_scaling(agent, environment)
        agent = agent.model if isinstance(agent, NormalisedModel) else agent
        super().__init__(agent, environment, deterministic)
        self.takes = keywords_of(agent.predict)
        self.masks = "action_masks" in self.takes

    def begin(self, seeds: list[int]) -> None:
        self.state, self.starts = None, np.ones(len(seeds), np.bool_)

    def act(self, observation: Any, playing: np.ndarray) -> Any:
        offered = {"state": self.state, "episode_start": self.starts, "deterministic": self.deterministic}
        if self.masks:
            offered["action_masks"] = _masks(self.environment)
        taken = {key: offered[key] for key in offered if key in self.takes}
        seen = observation if self.scaling is None else self.scaling(observation)
        answer = call_users(self.agent.predict, seen, **taken)
        actions, self.state = answer if isinstance(answer, tuple) else (answer, None)
        self.starts = np.zeros_like(self.starts)
        return actions


def checked_scaling(agent: Any, environment: Environment) -> Callable[[Any], Any] | None:
    """What a model's observations must yet go through, if anything. A model that cannot play here is refused."""
    if not is_model(agent):
        check_has_seen_data(environment)
        return None
    model, own = (agent.model, agent.statistics) if isinstance(agent, NormalisedModel) else (agent, None)
    check_fits(model, environment)
    return scaling_for(model, environment, own)


def actor_for(agent: Any, environment: Environment, deterministic: bool, batched: bool) -> Actor:
    if isinstance(agent, Agent):
        return OwnActor(agent, environment, deterministic)
    if hasattr(agent, "predict"):
        return ModelActor(agent, environment, deterministic)
    if callable(agent):
        check_has_seen_data(environment)
        return (BatchActor if batched else Actor)(agent, environment, deterministic)
    raise TypeError(f"an agent is a name, a model with predict(), a function or a table, not {brief(agent)}")


def is_model(agent: Any) -> bool:
    """Whether this is an SB3 model or policy, which depends on nothing but what it is passed."""
    is_sb3s = any(kind.__module__.startswith("stable_baselines3.") for kind in type(agent).__mro__)
    return is_sb3s or isinstance(agent, NormalisedModel)


def _is_torch_module(agent: Any) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(agent, torch.nn.Module)


def _masks(environment: Environment) -> np.ndarray:
    """From the outermost layer that has masks, since a wrapper may have its own."""
    for layer in environment.layers:
        if "action_masks" in vars(layer) or hasattr(type(layer), "action_masks"):
            return np.asarray(layer.action_masks())
    return np.stack(environment.ask("action_masks"))


def _is_foreign_array(value: Any) -> bool:
    return hasattr(value, "__dlpack__") and not isinstance(value, np.ndarray | np.generic)


def _batch_of_one(observation: Any) -> Any:
    if isinstance(observation, dict):
        return {key: _batch_of_one(part) for key, part in observation.items()}
    if isinstance(observation, tuple):
        return tuple(_batch_of_one(part) for part in observation)
    return observation[None] if _is_foreign_array(observation) else np.asarray(observation)[None]


def _row(observation: Any, i: int) -> Any:
    if isinstance(observation, dict):
        return {key: _row(part, i) for key, part in observation.items()}
    return tuple(_row(part, i) for part in observation) if isinstance(observation, tuple) else observation[i]
