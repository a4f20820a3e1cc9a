"""The three Snakes and Ladders environments. Their arguments are those of the classes in games.py."""

from functools import cached_property
from typing import Any

import numpy as np

from snake_env.core.base import EnvBase
from snake_env.core.checks import real
from snake_env.core.single import SingleEnv
from snake_env.core.vector import BatchEnv
from snake_env.ladders.batch import DiceBatch, LaddersBatch, RandomLaddersBatch
from snake_env.ladders.board import Board
from snake_env.ladders.chance import optimal_costs


class _OnOneBoard(EnvBase):
    _batch: LaddersBatch

    @cached_property
    def P(self) -> dict[int, dict[int, list[tuple[float, int, float, bool]]]]:
        """`P[square][action]` lists (probability, next square, reward, terminated), as in toy-text."""
        return self._batch.model.toy_text()

    def optimal_values(self, discount: float = 1.0) -> tuple[np.ndarray, np.ndarray]:
        """V* (squares,) and Q* (squares, actions). Undiscounted, they are -inf where no finish is sure."""
        values = 0.0 - optimal_costs(self._batch.model, real("discount", discount, 0, 1))
        return values.max(axis=1), values


class LaddersEnv(_OnOneBoard, SingleEnv):
    _batch_class: Any = LaddersBatch

    @property
    def board(self) -> Board:
        return self._batch.board()


class DiceLaddersEnv(LaddersEnv):
    _batch_class = DiceBatch


class RandomLaddersEnv(SingleEnv):
    _batch_class = RandomLaddersBatch

    @property
    def board(self) -> Board:
        """The board of the present episode."""
        return self._running().board()


class LaddersVectorEnv(_OnOneBoard, BatchEnv):
    _batch_class: Any = LaddersBatch

    @property
    def board(self) -> tuple[Board, ...]:
        """The board of each game: here, the same one."""
        return (self._batch.board(),) * self.num_envs


class DiceLaddersVectorEnv(LaddersVectorEnv):
    _batch_class = DiceBatch


class RandomLaddersVectorEnv(BatchEnv):
    _batch_class = RandomLaddersBatch

    @property
    def board(self) -> tuple[Board, ...]:
        """The board of each game's present episode."""
        return tuple(self._running().board(i) for i in range(self.num_envs))
