"""A baseline or a trained network of ours: as a policy, and behind Stable-Baselines3's `predict`."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from snake_agents.games.analysis import Provenance
from snake_agents.games.environment import Environment
from snake_agents.games.player import Player
from snake_agents.games.spec import GameSpec
from snake_agents.policies.kinds import Policy
from snake_agents.runs.run import Run
from snake_env.core import Batch, inspection, stream_of

PlayerFactory = Callable[[GameSpec, Sequence[int]], Player]


class BuiltInPolicy(Policy):
    """It reads the games underneath any wrappers."""

    can_sample = uses_masks = True

    def __init__(self, name: str, factory: PlayerFactory, run: Run | None = None) -> None:
        super().__init__(None, name)
        self.factory, self.run = factory, run

    def cautions(self) -> Iterator[str]:
        if self.run is not None and not self.run.finished:
            yield (
                f"The run {self.name} is unfinished: it has trained for {self.run.steps:,} of its "
                f"{self.run.recipe.steps:,} steps. Resume its training before you judge it."
            )

    def needs_batch(self, environment: Environment) -> bool:
        return True

    def enter(self, environment: Environment) -> None:
        self.environment = environment
        self.factory(environment.spec, [0])  # One that does not suit the game says so now.
        if environment.space("action_space") != environment.spec.sample.action_space:
            raise ValueError(f"{self.name} plays the game's own actions, which a wrapper of env replaces")

    def loaded(self, env: Any) -> "Agent":
        if env is None:
            if self.run is None:
                raise ValueError(f"the baseline {self.name} needs an environment to play")
            env = self.run.spec.make()
        return Agent(self, Environment(env))

    def begin(self, playing_in: Environment, seeds: list[int], deterministic: bool) -> None:
        super().begin(playing_in, seeds, deterministic)
        self._players = Players(self.factory, playing_in, [stream_of(seed) for seed in seeds])  # As in a card's rows.

    def act(self, observation: Any, playing: np.ndarray) -> Any:
        actions = self._players.costs(playing, self.deterministic).argmin(axis=1)
        return actions[0] if self.playing_in.is_single else actions


class BaselinePolicy(BuiltInPolicy):
    origin = Provenance.BASELINE

    def __init__(self, name: str) -> None:
        super().__init__(name, self._player)

    def _player(self, spec: GameSpec, seeds: Sequence[int]) -> Player:
        return spec.player(self.name, seeds)

    def enter(self, environment: Environment) -> None:
        super().enter(environment)
        self.sees_observation = environment.spec.baselines[self.name].sees_observation


class Players:
    """A fresh player for each batch under an environment."""

    def __init__(self, factory: PlayerFactory, environment: Environment, seeds: Sequence[int]) -> None:
        size = len(seeds) // environment.parts
        self._environment = environment
        self._players = [factory(environment.spec, seeds[first : first + size]) for first in range(0, len(seeds), size)]

    def costs(self, wanted: np.ndarray, deterministic: bool) -> np.ndarray:
        """The costs in each game as it stands. They are 0 in games that are over, or not wanted."""
        batches = self._environment.visit(inspection.running_batch)
        costs = np.zeros((len(wanted), batches[0].actions))
        for part, (batch, player) in enumerate(zip(batches, self._players, strict=True)):
            first, slots = part * batch.count, batch.playing()
            slots = slots[wanted[first + slots]]
            player.sample(not deterministic)
            costs[first + slots] = player.costs(batch, slots)
        return costs


class Agent:
    """What `load` returns: a baseline or a trained network, as a player of `env`."""

    def __init__(self, policy: BuiltInPolicy, environment: Environment) -> None:
        self.name, self.env = policy.name, environment.env
        self._policy, self._environment = policy, environment
        self._players = Players(policy.factory, environment, range(environment.slots))
        self._stand_in: tuple[Batch, Player] | None = None

    def __repr__(self) -> str:
        return f"<Agent {self.name}>"

    def predict(
        self,
        observation: Any,
        state: Any = None,
        episode_start: Any = None,
        deterministic: bool = True,
        action_masks: Any = None,
    ) -> tuple[Any, None]:
        """An action, or an array of them for a batch; and None, where SB3 returns a state.

        If `observation` is None, is the present one of `env`, or came through a wrapper, the agent reads
        the position from `env`. It acts on any other observation of the game that shows it enough, and
        otherwise raises ValueError. No action is chosen for which `action_masks` is False.
        """
        rows = self._rows_from_elsewhere(observation)
        games = self._environment.slots if rows is None else len(rows)
        masks = _checked_masks(action_masks, (games, self._environment.spec.sample.actions))
        if rows is None:
            costs = self._players.costs(np.ones(games, np.bool_), bool(deterministic))
        else:
            costs = self._costs_seeing(rows, masks, bool(deterministic))
        if masks is not None:
            costs = np.where(masks, np.nan_to_num(costs), np.inf)
        actions = costs.argmin(axis=1)
        return actions if self._is_batch(observation, rows) else actions[0], None

    def _rows_from_elsewhere(self, observation: Any) -> np.ndarray | None:
        """`observation` as a batch, if it is the game's own but does not show `env` as it stands."""
        environment, sample = self._environment, self._environment.spec.sample
        if not environment.shows_own_observations or not isinstance(observation, np.ndarray | np.integer | int | list):
            return None
        given = np.asarray(observation)
        if given.dtype.kind not in "iuf" or sample.shape not in (given.shape, given.shape[1:]) or not given.size:
            return None
        rows = given.reshape(-1, *sample.shape)
        present = [part for part in environment.visit(inspection.present_observations) if part is not None]
        if len(present) == environment.parts and np.array_equal(np.concatenate(present), rows):
            return None
        return rows if sample.is_observation(rows) else None

    def _costs_seeing(self, rows: np.ndarray, masks: np.ndarray | None, deterministic: bool) -> np.ndarray:
        """The costs in games of our own that stand in for the ones observed."""
        if self._stand_in is None or self._stand_in[0].count != len(rows):
            spec = self._environment.spec
            self._stand_in = spec.batch(len(rows)), self._policy.factory(spec, range(len(rows)))
        batch, player = self._stand_in
        player.sample(not deterministic)
        try:
            return player.costs_seeing(batch, rows, masks)
        except ValueError as error:
            raise ValueError(
                f"{self.name} cannot act on this observation, which is not the present one of its environment: "
                f"{error}. To play another environment, bind it to that one with load(name, env)"
            ) from None

    def _is_batch(self, observation: Any, rows: np.ndarray | None) -> bool:
        if rows is not None:
            return np.shape(observation) != self._environment.spec.sample.shape
        if not self._environment.is_single:
            return True
        shape = self.env.observation_space.shape
        return shape is not None and getattr(observation, "shape", None) == (1, *shape)


def _checked_masks(action_masks: Any, shape: tuple[int, ...]) -> np.ndarray | None:
    if action_masks is None:
        return None
    masks = np.atleast_2d(action_masks).astype(np.bool_)
    if masks.shape != shape:
        raise ValueError(f"action_masks must have the shape {shape}, not {np.shape(action_masks)}")
    return masks
