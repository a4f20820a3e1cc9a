"""A board and its dice as a table of transitions."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from snake_env.core.checks import items, whole
from snake_env.core.compile import kernel
from snake_env.ladders.board import MAX_SIZE, Board, jump_table
from snake_env.ladders.rules import FINISHES, MAX_ROLL, advance

Dice = Iterable[Sequence[int]]
D6 = ((1, 2, 3, 4, 5, 6),)
EFRON = ((0, 0, 4, 4, 4, 4), (3, 3, 3, 3, 3, 3), (2, 2, 2, 2, 6, 6), (1, 1, 1, 5, 5, 5))
CHOSEN_ROLLS = tuple((roll,) for roll in range(1, MAX_ROLL + 1))
MAX_DICE, MAX_FACES, MAX_TRANSITIONS = 100, 1000, 100_000_000


def checked_dice(dice: Dice) -> list[list[int]]:
    listed = [items("each die, as in dice=[[1, 2, 3]],", die) for die in items("dice", dice)]
    whole("the number of dice", len(listed), 1, MAX_DICE)
    for die in listed:
        whole("the number of faces on a die", len(die), 1, MAX_FACES)
    return [[whole("a die's face", face, 0, MAX_SIZE) for face in die] for die in listed]


def distinct_rolls(board: Board, faces: list[list[int]]) -> np.ndarray:
    """Every roll that the dice can make, from the least up, if there are few enough to solve this board."""
    rolls = np.unique(np.concatenate(faces)).astype(np.int64)
    whole("squares × dice or distinct rolls", board.size * max(len(rolls), len(faces)), 1, MAX_TRANSITIONS)
    return rolls


class Model(NamedTuple):
    rests: np.ndarray
    """int32 (squares, rolls): where each distinct roll leads. The last square leads to itself."""
    chances: np.ndarray
    """float64 (dice, rolls): the chance of each distinct roll on each die."""

    @classmethod
    def of(cls, board: Board, dice: Dice) -> "Model":
        faces = checked_dice(dice)
        rolls = distinct_rolls(board, faces)
        rests = np.full((board.size + 1, len(rolls)), board.size, np.int32)
        _fill(jump_table(board), FINISHES.index(board.finish), rolls, rests)
        counts = [np.bincount(np.searchsorted(rolls, die), minlength=len(rolls)) / len(die) for die in faces]
        return cls(rests, np.array(counts))

    def expect(self, values: np.ndarray) -> np.ndarray:
        """The mean of `values` after each die's throw from each square: (squares, dice)."""
        after = values[self.rests]
        endless = np.isinf(after)
        return np.where(endless @ (self.chances.T > 0), np.inf, np.where(endless, 0, after) @ self.chances.T)

    def improve(self, values: np.ndarray, policy: np.ndarray, discount: float) -> np.ndarray:
        """A better policy than the one whose costs are `values`, which this overwrites."""
        better = policy.copy()
        _sweep(self.rests, self.chances, discount, values, better)
        return better

    def toy_text(self) -> dict[int, dict[int, list[tuple[float, int, float, bool]]]]:
        end = len(self.rests) - 1
        table: dict[int, dict[int, list[tuple[float, int, float, bool]]]] = {}
        for square, rests in enumerate(self.rests):
            table[square] = {}
            for action, chances in enumerate(self.chances):
                table[square][action] = [
                    (float(chances[rests == rest].sum()), rest, 0.0 if square == end else -1.0, rest == end)
                    for rest in np.unique(rests[chances > 0]).tolist()
                ]
        return table


@kernel
def _fill(jumps: np.ndarray, finish: int, rolls: np.ndarray, rests: np.ndarray) -> None:
    for square in range(len(jumps) - 1):
        for k in range(len(rolls)):
            rests[square, k] = advance(jumps, finish, square, rolls[k])


@kernel
def _sweep(rests: np.ndarray, chances: np.ndarray, discount: float, values: np.ndarray, policy: np.ndarray) -> None:
    """Sweeping down from the end carries a gain along the whole board in one round, not one square."""
    for _ in range(20):
        for square in range(len(values) - 2, -1, -1):
            for die in range(len(chances)):
                cost = 1.0
                for k in range(chances.shape[1]):
                    if chances[die, k] > 0:
                        cost += discount * chances[die, k] * values[rests[square, k]]
                if cost < values[square] * (1 - 1e-13):
                    values[square], policy[square] = cost, die
