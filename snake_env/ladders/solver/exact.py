"""The exact model of Snakes and Ladders on one board."""

from typing import Any

import numpy as np
from scipy import sparse

from snake_env.core.checks import whole
from snake_env.core.model import ExactModel, board_of
from snake_env.ladders.solver.chance import optimal_costs, transitions
from snake_env.ladders.solver.linear import expected_steps

MAX_ENTRIES = 20_000_000


class LaddersModel(ExactModel):
    """A state's number, its position and its observation are all its square. The last square has no moves."""

    _loop_reward = -1.0

    def __init__(self, batch: Any) -> None:
        board, throws, self._board = batch.board(), batch.model, board_of(batch)
        squares, dice = board.size + 1, len(throws.chances)
        entries = board.size * np.count_nonzero(throws.chances)
        whole("for an exact model, squares × the distinct faces of all dice", entries, 1, MAX_ENTRIES)
        self._throws, self._layers = throws, [slice(0, squares)]

        goes_on = throws.rests != board.size
        by_die = sparse.vstack([transitions(throws, chances * goes_on) for chances in throws.chances], format="csr")
        square_by_square = np.arange(dice * squares).reshape(dice, squares).T.ravel()
        self.transitions = sparse.csr_matrix(by_die[square_by_square])
        self.rewards = np.full((squares, dice), self._loop_reward)
        self.rewards[board.size] = 0
        self.start = np.zeros(squares)
        self.start[board.start] = 1

    def position(self, number: int) -> int:
        """The square, which is the state's number."""
        return self._checked_number(number)

    def number(self, position: Any) -> int:
        """The number of this square's state, which is the square."""
        return whole("the square", position, 0, len(self.start) - 1)

    def _numbers(self, batch: Any) -> np.ndarray:
        return batch.records["square"].astype(np.int64)

    def _observe(self, numbers: np.ndarray) -> np.ndarray:
        return numbers

    def _best_values(self, discount: float) -> np.ndarray:
        return 0.0 - optimal_costs(self._throws, discount).min(axis=1)

    def _solve(self, moves: Any, leaving: np.ndarray, rewards: np.ndarray) -> np.ndarray:
        """Every roll pays the same. `expected_steps` also copes with the largest boards."""
        return rewards * expected_steps(moves, leaving)
