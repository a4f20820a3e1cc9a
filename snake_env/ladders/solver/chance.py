"""Snakes and Ladders under chance: expected rolls, the best choice of die, and an episode's length.

scipy is imported inside the functions, to keep it out of `import snake_env`.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from snake_env.core.checks import real, whole
from snake_env.ladders.board import Board, as_board
from snake_env.ladders.solver.model import D6, Dice, Model

MAX_LENGTH_WORK = 2 * 10**9
MAX_LISTED_ROLLS = 10**7
NEGLIGIBLE = 1e-15


class TooLong(ValueError):
    def __init__(self) -> None:
        super().__init__("games on this board run too long for their length to be followed roll by roll")


def expected_rolls(board: Board, dice: Dice = D6) -> float:
    """The mean length of an episode under the best choice of die; inf unless a finish is certain.

    `dice` lists the equally likely faces of each die. The default is one six-sided die.
    """
    board = as_board(board)
    return float(optimal_costs(Model.of(board, dice))[board.start].min())


def optimal_costs(model: Model, discount: float = 1.0) -> np.ndarray:
    """Expected (discounted) rolls after each action on each square, by policy iteration: (squares, dice)."""
    from snake_env.ladders.solver.linear import expected_steps

    squares = np.arange(len(model.rests))
    live, policy = _sure_to_finish(model)
    if discount < 1:
        live[:] = True
    values = np.where(live, 0.0, np.inf)
    live[-1] = False
    while True:
        if live.any():
            moves = discount * transitions(model, model.chances[policy])[live]
            leaving = 1 - discount + moves[:, [len(live) - 1]].toarray().ravel()
            moves = moves[:, live]
            values[live] = expected_steps(moves, leaving)
        costs = 1 + discount * model.expect(values)
        costs[-1] = 0
        if not (costs.min(axis=1) < costs[squares, policy] * (1 - 1e-11)).any():
            return costs
        policy = model.improve(values.copy(), policy, discount)


def transitions(model: Model, weights: np.ndarray) -> Any:
    """The sparse (squares, squares) matrix of one throw, given each roll's chance on each square."""
    from scipy import sparse

    possible = weights != 0
    row_starts = np.zeros(len(weights) + 1, np.int32)
    np.cumsum(possible.sum(axis=1), out=row_starts[1:])
    entries = weights[possible].astype(float, copy=False), model.rests[possible], row_starts
    matrix = sparse.csr_array(entries, (len(weights),) * 2)
    matrix.sum_duplicates()
    return matrix


def hops_to_end(model: Model, rolls: np.ndarray) -> np.ndarray:
    """The fewest throws from each square to the end, using the rolls marked in (squares, rolls)."""
    from scipy.sparse import csgraph

    return csgraph.dijkstra(transitions(model, rolls).T, indices=len(rolls) - 1, unweighted=True)


def fewest_roll_costs(model: Model) -> np.ndarray:
    """(squares, rolls): the fewest rolls to the end that begin with each, for a player who chooses them."""
    costs = 1 + hops_to_end(model, np.ones_like(model.rests))[model.rests]
    costs[-1] = 0
    return costs


def squares_in_reach(model: Model, start: int) -> np.ndarray:
    from scipy.sparse import csgraph

    any_roll = transitions(model, np.ones_like(model.rests))
    return csgraph.breadth_first_order(any_roll, start, return_predecessors=False)


def squares_with_a_move(model: Model, start: int) -> np.ndarray:
    """The squares on which some episode has to choose an action, in order: those in reach, but for the last."""
    return np.setdiff1d(squares_in_reach(model, start), [len(model.rests) - 1])


def _sure_to_finish(model: Model) -> tuple[np.ndarray, np.ndarray]:
    """The squares from which some policy finishes for certain, and such a policy.

    Dice that may leave the set are struck out, then squares that cannot reach the end, until none is.
    """
    possible = model.chances > 0
    hops = np.zeros(len(model.rests))
    while True:
        safe = np.isfinite(model.expect(hops)) & np.isfinite(hops)[:, None]
        before, hops = hops, hops_to_end(model, safe @ possible)
        if np.array_equal(np.isinf(before), np.isinf(hops)):
            break
    gains = (hops[model.rests] < hops[:, None]) @ possible.T
    return np.isfinite(hops), np.where(safe & gains, model.expect(hops), np.inf).argmin(axis=1)


def occupancy(model: Model, weights: np.ndarray, start: int) -> Iterator[np.ndarray]:
    """The probability of being on each square after 0, 1, 2, ... throws. The last square keeps its own."""
    forward = transitions(model, weights).T.tocsr()
    chances = np.zeros(len(weights))
    chances[start] = 1
    for _ in range(MAX_LENGTH_WORK // (forward.nnz + 5000)):
        yield chances
        chances = forward @ chances
    raise TooLong


class GameLength:
    """The distribution of an episode's length. Only as much of it is computed as a question needs."""

    def __init__(self, model: Model, policy: np.ndarray, start: int) -> None:
        self._steps = occupancy(model, model.chances[policy], start)
        self._hopeful = np.isfinite(hops_to_end(model, model.chances[policy] > 0))
        self._hopeful[-1] = False
        self._done: list[float] = []
        self._to_come = 1.0

    def _extend(self) -> bool:
        if self._to_come < NEGLIGIBLE:
            return False
        chances = next(self._steps, None)
        if chances is None:
            raise TooLong
        self._done.append(float(chances[-1]))
        self._to_come = float(chances @ self._hopeful)
        return True

    def within(self, rolls: int) -> float:
        """The probability to be done within this many rolls."""
        rolls = whole("rolls", rolls, 0)
        while len(self._done) <= rolls and self._extend():
            pass
        return self._done[min(rolls, len(self._done) - 1)]

    def probabilities(self, rolls: int | None = None) -> np.ndarray:
        """Entry k is the probability that an episode takes exactly k rolls, for k from 0 to `rolls`.

        Without `rolls`, it goes on until less than 1e-15 is to come. Episodes that never end are in no entry.
        """
        if rolls is None:
            while self._extend():
                pass
            rolls = len(self._done) - 1
        rolls = whole("rolls", rolls, 0, MAX_LISTED_ROLLS)
        self.within(rolls)
        chances = np.diff(self._done[: rolls + 1], prepend=0).clip(min=0)
        return np.pad(chances, (0, rolls + 1 - len(chances)))

    def quantile(self, share: float) -> int | None:
        """The fewest rolls within which this share of all episodes are done; None if so many never are."""
        if not 0 < real("share", share) < 1:
            raise ValueError(f"share must be above 0 and below 1, not {share}")
        enough = float(share) * (1 - 2e-12)  # Rounding must not hide a share that is met exactly.
        while not (self._done and self._done[-1] >= enough) and self._extend():
            pass
        return int(np.searchsorted(self._done, enough)) if self._done[-1] >= enough else None

    @property
    def median(self) -> int | None:
        """The fewest rolls within which half of all episodes are done; None if half never are."""
        return self.quantile(0.5)

    @property
    def most_likely(self) -> int | None:
        """The most likely length; None if no episode ends."""
        self.within(0)
        peak = float(np.diff(self._done, prepend=0).max())
        while self._to_come > peak and self._extend():
            peak = max(peak, self._done[-1] - self._done[-2])
        return int(np.argmax(np.diff(self._done, prepend=0) >= peak * (1 - 1e-12))) if peak > 0 else None


def game_length(board: Board, dice: Dice = D6, policy: Any = None) -> GameLength:
    """How long an episode takes under `policy`, or else when each die is chosen for the fewest expected rolls.

    `dice` lists the equally likely faces of each die. The default is one six-sided die.
    `policy` has the index of a die for each square from 0, or is a Q table, whose first greatest entry is played.
    The result has `median`, `most_likely`, `within(rolls)`, `quantile(share)` and `probabilities(rolls)`.
    """
    board = as_board(board)
    model = Model.of(board, dice)
    if policy is not None:
        choices = policy_from(policy, board.size + 1, len(model.chances))
    elif len(model.chances) > 1:
        choices = optimal_costs(model).argmin(axis=1)
    else:
        choices = np.zeros(board.size + 1, np.int64)
    return GameLength(model, choices, board.start)


def policy_from(table: Any, squares: int, actions: int) -> np.ndarray:
    """The action on each square. A Q table's is its first greatest entry."""
    values = np.asarray(table)
    if values.dtype.kind not in "iuf":
        raise TypeError(f"a table must hold numbers, not {values.dtype.name}")
    if values.shape not in ((squares,), (squares, actions)):
        raise ValueError(
            f"a policy table has the shape ({squares},) and a Q table ({squares}, {actions}), "
            f"with a row for square 0, not {values.shape}"
        )
    bad = np.isnan(values).any(axis=1) if values.ndim == 2 else ~np.isin(values, range(actions))
    if bad.any():
        square = int(bad.argmax())
        raise ValueError(f"the table names no action from 0 to {actions - 1} on square {square}: {values[square]}")
    return values.argmax(axis=1) if values.ndim == 2 else values.astype(np.int64)
