"""A player bound to an environment, behind Stable-Baselines3's `predict`."""

from collections.abc import Sequence
from typing import Any

import gymnasium as gym
import numpy as np

from snake_agents._catalogue import make_games
from snake_agents._envs import ask, check_is_ours, games_under, shows_own_observations
from snake_agents._player import Player, PlayerFactory, still_playing
from snake_env._core.games import Games


class Agent:
    """What `load` returns: a baseline or a trained network, as a player of `env`."""

    def __init__(self, name: str, factory: PlayerFactory, env: Any, curve: Sequence[Any] = ()) -> None:
        check_is_ours(env)
        self.name, self.env = name, env
        self._factory, self._curve = factory, list(curve)
        self._like = games_under(env)[0]
        self._trusts_observations = shows_own_observations(env)
        self._stand_in: tuple[Games, Player] | None = None
        self._begin(range(getattr(env, "num_envs", 1)))  # An agent that does not suit the game says so now.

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
        if rows is None:
            costs = self._costs(None, bool(deterministic))
            masks = _checked_masks(action_masks, costs.shape)
        else:
            masks = _checked_masks(action_masks, (len(rows), self._like.actions))
            costs = self._costs_seeing(rows, masks, bool(deterministic))
        if masks is not None:
            costs = np.where(masks, np.nan_to_num(costs), np.inf)
        actions = costs.argmin(axis=1)
        return actions if self._is_batch(observation, rows) else actions[0], None

    def _begin(self, seeds: Sequence[int]) -> None:
        self._players = [
            self._factory(games, seeds[k : k + games.count]) for k, games in enumerate(games_under(self.env))
        ]

    def _costs(self, wanted: np.ndarray | None, deterministic: bool) -> np.ndarray:
        """The costs in each game of `env` as it stands. They are 0 in games that are over, or not wanted."""
        parts = []
        for k, (games, player) in enumerate(zip(ask(self.env, "_running"), self._players, strict=True)):
            slots = still_playing(games)
            if wanted is not None:
                slots = slots[wanted[k + slots]]
            player.sample(not deterministic)
            costs = np.zeros((games.count, games.actions))
            costs[slots] = player.costs(games, slots)
            parts.append(costs)
        return np.concatenate(parts)

    def _rows_from_elsewhere(self, observation: Any) -> np.ndarray | None:
        """`observation` as a batch, if it is the game's own but does not show `env` as it stands."""
        if not self._trusts_observations or not isinstance(observation, np.ndarray | np.integer | int | list):
            return None
        given, shape = np.asarray(observation), self._like.shape
        if given.dtype.kind not in "iuf" or shape not in (given.shape, given.shape[1:]) or not given.size:
            return None
        rows = given.reshape(-1, *shape)
        present = ask(self.env, "_present_observations")
        if all(part is not None for part in present) and np.array_equal(np.concatenate(present), rows):
            return None
        return rows if self._like.is_observation(rows) else None

    def _costs_seeing(self, rows: np.ndarray, masks: np.ndarray | None, deterministic: bool) -> np.ndarray:
        if self._stand_in is None or self._stand_in[0].count != len(rows):
            games = make_games(self._like.env_id, self._like.kwargs, len(rows))
            self._stand_in = games, self._factory(games, range(len(rows)))
        games, player = self._stand_in
        player.sample(not deterministic)
        try:
            return player.costs_seeing(games, rows, masks)
        except ValueError as error:
            raise ValueError(
                f"{self.name} cannot act on this observation, which is not the present one of its environment: "
                f"{error}. To play another environment, bind it to that one with load(name, env)"
            ) from None

    def _is_batch(self, observation: Any, rows: np.ndarray | None) -> bool:
        if rows is not None:
            return np.shape(observation) != self._like.shape
        if not isinstance(self.env, gym.Env):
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
