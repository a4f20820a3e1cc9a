"""The three Snakes and Ladders environments. Their arguments are those of the classes in games.py."""

from functools import cached_property
from typing import Any

import numpy as np

from snake_env._core.checks import real
from snake_env._core.host import Host
from snake_env._core.single import SingleEnv
from snake_env._core.vector import BatchEnv
from snake_env._ladders.board import Board
from snake_env._ladders.chance import optimal_costs
from snake_env._ladders.games import DiceGames, LaddersGames, RandomGames


class _OnOneBoard(Host):
    _games: LaddersGames

    @cached_property
    def P(self) -> dict[int, dict[int, list[tuple[float, int, float, bool]]]]:
        """`P[square][action]` lists (probability, next square, reward, terminated), as in toy-text."""
        return self._games.model.toy_text()

    def optimal_values(self, discount: float = 1.0) -> tuple[np.ndarray, np.ndarray]:
        """V* (squares,) and Q* (squares, actions). Undiscounted, they are -inf where no finish is sure."""
        values = 0.0 - optimal_costs(self._games.model, real("discount", discount, 0, 1))
        return values.max(axis=1), values


class LaddersEnv(_OnOneBoard, SingleEnv):
    _Games: Any = LaddersGames

    @property
    def board(self) -> Board:
        return self._games.board()


class DiceLaddersEnv(LaddersEnv):
    _Games = DiceGames


class RandomLaddersEnv(SingleEnv):
    _Games = RandomGames

    @property
    def board(self) -> Board:
        """The board of the present episode."""
        return self._running().board()


class LaddersVectorEnv(_OnOneBoard, BatchEnv):
    _Games: Any = LaddersGames

    @property
    def board(self) -> tuple[Board, ...]:
        """The board of each game: here, the same one."""
        return (self._games.board(),) * self.num_envs


class DiceLaddersVectorEnv(LaddersVectorEnv):
    _Games = DiceGames


class RandomLaddersVectorEnv(BatchEnv):
    _Games = RandomGames

    @property
    def board(self) -> tuple[Board, ...]:
        """The board of each game's present episode."""
        return tuple(self._running().board(i) for i in range(self.num_envs))
