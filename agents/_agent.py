"""A player bound to an environment, behind Stable-Baselines3's `predict`."""

from collections.abc import Callable, Sequence
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium import spaces

from snake_agents._catalogue import make_games
from snake_agents._envs import ask, check_is_ours, games_under, is_bare
from snake_env._core.games import Games
from snake_env._snake.games import SnakeGames

Player = Callable[[Any, np.ndarray], np.ndarray]
"""Given a batch and the numbers of some of its games, the cost of each choice in each: lowest is best.

The choices are the four directions in Snake, whatever its actions, and otherwise the actions.
"""
PlayerFactory = Callable[[Any, Sequence[int], bool], Player]
"""Makes the player of a batch, given a seed for each game and whether to play deterministically."""


def by_action(games: Games, slots: np.ndarray, costs: np.ndarray) -> np.ndarray:
    if isinstance(games, SnakeGames):
        return np.take_along_axis(costs, games.directions()[slots], axis=1)
    return costs


def best_actions(player: Player, games: Games, slots: np.ndarray) -> np.ndarray:
    return by_action(games, slots, player(games, slots)).argmin(axis=1)


class Agent:
    """What `load` returns. It reads the present position from `env`, so wrappers cannot mislead it."""

    def __init__(self, name: str, factory: PlayerFactory, env: Any, curve: Sequence[Any] = ()) -> None:
        check_is_ours(env)
        self.name, self.env = name, env
        self._factory, self._curve = factory, list(curve)
        self._begin(range(getattr(env, "num_envs", 1)))
        self._make_players(True)  # An agent that does not suit the game says so now.
        self._sees_squares = isinstance(games_under(env)[0].observation_space, spaces.Discrete) and is_bare(env)

    def __repr__(self) -> str:
        return f"<Agent {self.name}>"

    def _begin(self, seeds: Sequence[int]) -> None:
        self._seeds = list(seeds)
        self._players: dict[bool, list[Player]] = {}

    def _make_players(self, deterministic: bool) -> list[Player]:
        if deterministic not in self._players:
            self._players[deterministic] = [
                self._factory(games, self._seeds[k : k + games.count], deterministic)
                for k, games in enumerate(games_under(self.env))
            ]
        return self._players[deterministic]

    def _act(self, wanted: np.ndarray, deterministic: bool, parts: list[Games] | None = None) -> np.ndarray:
        """An action for each wanted game that is not over, and 0 for the others."""
        actions = []
        for k, (games, player) in enumerate(
            zip(parts or ask(self.env, "_running"), self._make_players(deterministic), strict=True)
        ):
            slots = np.flatnonzero(wanted[k : k + games.count] & (games.world.games["ending"] == 0))
            actions.append(np.zeros(games.count, np.int64))
            actions[-1][slots] = best_actions(player, games, slots)
        return np.concatenate(actions)

    def predict(
        self, observation: Any, state: Any = None, episode_start: Any = None, deterministic: bool = True
    ) -> tuple[Any, None]:
        """An action of `env` for its present position, or an array of them for a batch; and no state."""
        parts, wanted = None, np.ones(len(self._seeds), np.bool_)
        squares = np.ravel(observation) if self._sees_squares else np.empty(0)
        if squares.dtype.kind in "iu" and len(squares) == len(wanted):
            # On a fixed board the observation is the whole position, so any square may be asked about.
            (real,) = games_under(self.env)
            if not ((squares >= 0) & (squares < real.observation_space.n)).all():  # type: ignore[attr-defined]
                raise ValueError(f"{observation} is not a square of this board")
            if not hasattr(self, "_stand_in"):
                self._stand_in = make_games(real.env_id, real.kwargs, real.count)
            self._stand_in.world.games["square"], parts = squares, [self._stand_in]
        actions = self._act(wanted, bool(deterministic), parts)
        if not isinstance(self.env, gym.Env):
            return actions, None
        shape = self.env.observation_space.shape
        as_batch = shape is not None and getattr(observation, "shape", None) == (1, *shape)
        return actions if as_batch else actions[0], None
