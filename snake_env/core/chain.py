"""The values of a Markov chain: what a game becomes once the policy is fixed."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph, linalg

MAX_REFINEMENTS = 30
PRECISION = 1e-12

Solver = Callable[[Any, np.ndarray, np.ndarray], np.ndarray]


class TooManyMoves(ValueError):
    def __str__(self) -> str:
        return (
            "some games take too many moves (about 10**15 or more) to compute in double precision; "
            "a lower discount helps, or rounding a policy's tiny probabilities to 0"
        )


def endless_return(reward: float, discount: float) -> float:
    """The discounted sum of this reward, paid at every move for ever."""
    if reward == 0:
        return 0.0
    return reward / (1 - discount) if discount < 1 else reward * np.inf


def chain_values(moves: Any, leaving: np.ndarray, rewards: np.ndarray, endless: float, solve: Solver) -> np.ndarray:
    """The expected sum of the rewards from each state, until the chain is left.

    Row s of `moves` sums to 1 - `leaving[s]`. A state from which the chain is never left is worth `endless`,
    which is 0 or infinite. An infinite reward has the same sign.
    """
    settled = ~_can_reach(moves, leaving > 0)
    if np.isinf(endless):
        settled = _can_reach(moves, settled | np.isinf(rewards))
    if not settled.any():
        return solve(moves, leaving, rewards)
    values, rest = np.full(len(rewards), endless), np.flatnonzero(~settled)
    if len(rest):
        rows = moves[rest]
        values[rest] = solve(rows[:, rest], leaving[rest] + rows @ settled, rewards[rest])
    return values


def chain_visits(moves: Any, leaving: np.ndarray, arrivals: np.ndarray) -> np.ndarray:
    """The expected visits to each state, when the chain is entered at each with the weight in `arrivals`.

    They are infinite in a loop that is reached, and never left.
    """
    _, groups = csgraph.connected_components(moves, connection="strong")
    sources, targets = moves.nonzero()
    is_exit = leaving > 0
    is_exit[sources[groups[sources] != groups[targets]]] = True
    has_way_out = np.isin(groups, groups[is_exit])
    visits, passing = np.zeros(len(arrivals)), np.flatnonzero(has_way_out)
    if len(passing):
        matrix = sparse.identity(len(passing)) - moves[passing][:, passing].T
        visits[passing] = factorised(matrix.tocsc())(arrivals[passing]).clip(min=0)
    is_reached = _can_reach(moves.T, arrivals > 0)
    visits[~is_reached] = 0
    visits[is_reached & ~has_way_out] = np.inf
    return visits


def _can_reach(moves: Any, goals: np.ndarray) -> np.ndarray:
    if goals.all() or not goals.any():
        return goals
    distances = csgraph.dijkstra(moves.T, indices=np.flatnonzero(goals), unweighted=True, min_only=True)
    return np.isfinite(distances)


def solve_directly(moves: Any, leaving: np.ndarray, rewards: np.ndarray) -> np.ndarray:
    """Solve v = rewards + moves @ v by LU factors."""
    return refined(moves, leaving, rewards, factorised)


def factorised(matrix: Any, order: str = "COLAMD") -> Callable[[np.ndarray], np.ndarray]:
    """A function that solves with the matrix's LU factors.

    `splu` reserves 5 GB for a million states. `spilu`, told to drop nothing, is as exact and grows as it needs.
    No pivoting is needed, as the diagonal dominates each row.
    """
    exact = {"drop_tol": 0, "drop_rule": "basic", "diag_pivot_thresh": 0}
    try:
        return linalg.spilu(matrix, fill_factor=2, permc_spec=order, relax=1, panel_size=1, **exact).solve
    except RuntimeError as error:
        if "singular" in str(error):
            raise TooManyMoves from None
        raise MemoryError(str(error)) from None


def refined(moves: Any, leaving: np.ndarray, rewards: np.ndarray, solver_for: Callable[[Any], Callable]) -> np.ndarray:
    """Solve v = rewards + moves @ v with the solver of its matrix, and refine the answer until it stands still."""
    solve = solver_for((sparse.identity(len(leaving)) - moves).tocsc())
    entries, values, are_positive = moves.tocoo(), solve(rewards), (rewards > 0).all()
    for _ in range(MAX_REFINEMENTS):
        # Written in differences, the residual keeps its digits even where a loop is seldom left.
        drift = np.bincount(entries.row, entries.data * (values[entries.col] - values[entries.row]), len(values))
        correction = solve(rewards + drift - leaving * values)
        values += correction
        # Where no terms cancel, even the smallest value can be had to all its digits.
        scale = values if are_positive else abs(values).max()
        if (abs(correction) <= PRECISION * scale).all():
            return values
    raise TooManyMoves
