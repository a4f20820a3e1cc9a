"""A class for each kind of agent, which answers all that others need to know of it. `loading.py` picks the class."""

import sys
from collections.abc import Callable, Iterator
from operator import itemgetter
from typing import Any

import numpy as np
from gymnasium import spaces

from snake_agents.games.analysis import Provenance
from snake_agents.games.environment import Environment
from snake_agents.games.tables import Tables
from snake_agents.policies.imports import Program
from snake_agents.policies.normalising import check_has_seen_data
from snake_agents.policies.predicting import Predictor
from snake_agents.runs.run import Run
from snake_agents.support.blame import call_users
from snake_env.puzzles import as_array

WRAP_THE_MODULE = (
    "the torch.nn.Module failed on a NumPy observation. Wrap it in a function that returns an action, as in: "
    "def policy(observation): return int(network(torch.as_tensor(observation).float()[None]).argmax())"
)


class Policy:
    """A function from one observation to an action. Each other kind overrides only what differs from that."""

    is_table = can_sample = False
    may_run_code = False
    """Whether it came by name from the user's code, or from a file that can hold some."""
    uses_masks: bool | None = None
    """None where that cannot be known: the user's own code may read them from the environment."""
    run: Run | None = None
    """The run that it comes from, which knows its own game."""
    program: Program | None = None
    """The user's modules, which must be in place while it is asked."""
    statistics: Any = None
    """The `VecNormalize` that it brings."""
    saw_normalised_observations = False
    sees_observation = True
    origin = Provenance.UNKNOWN
    network: str | None = None
    """In words, how a file of bare weights was read."""
    likely_game: str | None = None
    """The id to suggest, if none is given."""

    def __init__(self, agent: Any, name: str | None = None) -> None:
        self.agent = agent
        self.name = str(name or getattr(agent, "name", None) or getattr(agent, "__name__", type(agent).__name__))

    def cautions(self) -> Iterator[str]:
        yield from ()

    def needs_batch(self, environment: Environment) -> bool:
        """Whether a batch should replace a bare `environment`. A function may well be reading `env.unwrapped`."""
        return False

    def brings_statistics(self) -> bool:
        return self.statistics is not None

    def enter(self, environment: Environment) -> None:
        """Get ready to play there, or raise ValueError if no right figure could come of that. It is done once."""
        self.environment = environment
        check_has_seen_data(environment)

    def loaded(self, env: Any) -> Any:
        """What `load` returns for it."""
        return self.agent

    def begin(self, playing_in: Environment, seeds: list[int], deterministic: bool) -> None:
        """A round of episodes starts, one in each slot of the environment or of the batch that stands for it."""
        self.playing_in, self.deterministic = playing_in, deterministic
        self.last: list[Any] = [None] * len(seeds)

    def act(self, observation: Any, playing: np.ndarray) -> Any:
        """Asks about each game that is still being played. The others repeat their last action."""
        if self.playing_in.is_single:
            return self.ask(observation)
        for i in np.flatnonzero(playing).tolist():
            self.last[i] = self.ask(_each_part(itemgetter(i), observation))
        return np.array(self.last)

    def ask(self, observation: Any, **offered: Any) -> Any:
        """The agent's answer. `offered` are arguments of SB3's `predict`, for a kind that takes them."""
        try:
            return self._call(self.agent, observation)
        except Exception as error:
            if _is_torch_module(self.agent) and not _is_foreign_array(observation):
                raise TypeError(WRAP_THE_MODULE) from error
            raise

    def _call(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        if self.program is None:
            return call_users(function, *args, **kwargs)
        return self.program.run(call_users, function, *args, **kwargs)


class TablePolicy(Policy):
    """A policy table or a Q table. It is scored exactly, and plays only to be watched."""

    is_table = True

    def enter(self, environment: Environment) -> None:
        if not environment.is_bare:
            raise ValueError(f"a table plays the bare game, with no wrappers or subclass, not {environment.env}")
        self.environment = environment

    def begin(self, playing_in: Environment, seeds: list[int], deterministic: bool) -> None:
        self._actions = Tables.of(playing_in.spec).policy(self.agent)

    def act(self, observation: Any, playing: np.ndarray) -> Any:
        return self._actions[observation]


class BatchPolicy(Policy):
    """A function from a batch of observations to their actions, in any library's arrays."""

    def needs_batch(self, environment: Environment) -> bool:
        return environment.is_single

    def act(self, observation: Any, playing: np.ndarray) -> Any:
        is_single = self.playing_in.is_single
        answer = self.ask(_each_part(_as_batch, observation) if is_single else observation)
        actions = as_array(answer)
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


class PredictPolicy(Policy):
    """Anything with `predict`, which is passed whichever of SB3's arguments it names."""

    def __init__(self, agent: Any) -> None:
        super().__init__(agent)
        self._predictor = Predictor(agent.predict)
        self.can_sample = "deterministic" in self._predictor.takes
        if "action_masks" in self._predictor.takes:
            self.uses_masks = True

    def begin(self, playing_in: Environment, seeds: list[int], deterministic: bool) -> None:
        super().begin(playing_in, seeds, deterministic)
        self._state, self._starts = None, np.ones(len(seeds), np.bool_)

    def act(self, observation: Any, playing: np.ndarray) -> Any:
        offered = {"state": self._state, "episode_start": self._starts, "deterministic": self.deterministic}
        if self.uses_masks:
            offered["action_masks"] = _masks(self.playing_in)
        self._starts = np.zeros_like(self._starts)
        return self.ask(observation, **offered)

    def ask(self, observation: Any, **offered: Any) -> Any:
        actions, self._state = self._call(self._predictor, observation, **offered)
        return actions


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


def _as_batch(part: Any) -> Any:
    return part[None] if _is_foreign_array(part) else np.asarray(part)[None]


def _each_part(change: Callable[[Any], Any], observation: Any) -> Any:
    if isinstance(observation, dict):
        return {key: _each_part(change, part) for key, part in observation.items()}
    if isinstance(observation, tuple):
        return tuple(_each_part(change, part) for part in observation)
    return change(observation)
