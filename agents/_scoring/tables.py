"""Scores a policy table or a Q table on a fixed board exactly, by following the chance of every square."""

from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from snake_agents._baselines.ladders import cost_table
from snake_agents._catalogue import usual_patience
from snake_agents._scoring.oracle import Oracle, baseline_names, oracle_for
from snake_agents._scoring.regret import KEPT, blunder, tolerance
from snake_env._core.games import Games
from snake_env._ladders.chance import NEGLIGIBLE, occupancy
from snake_env._ladders.games import DiceGames, LaddersGames, RandomGames


class Flow(NamedTuple):
    won: float
    won_moves: float  # the expected moves in games that are won, counting the others as 0
    visits: np.ndarray  # the expected rolls made from each square
    left: np.ndarray  # the chance to be on each square, unfinished, at the limit
    limit: int


def policy_from(table: Any, games: Games) -> np.ndarray:
    """The action on each square. A Q table's is its first greatest entry."""
    if not isinstance(games, LaddersGames) or isinstance(games, RandomGames):
        raise ValueError("a table can play only ladders and ladders-dice, where the square is the whole position")
    values, squares = np.asarray(table), games.board().size + 1
    if values.dtype.kind not in "iuf":
        raise TypeError(f"a table must hold numbers, not {values.dtype}")
    if values.shape not in ((squares,), (squares, games.actions)):
        raise ValueError(
            f"a policy table has the shape ({squares},) and a Q table ({squares}, {games.actions}), "
            f"with a row for square 0, not {values.shape}"
        )
    bad = np.isnan(values).any(axis=1) if values.ndim == 2 else ~np.isin(values, range(games.actions))
    if bad.any():
        square = int(bad.argmax())
        raise ValueError(
            f"the table names no action from 0 to {games.actions - 1} on square {square}: {values[square]}"
        )
    return values.argmax(axis=1) if values.ndim == 2 else values.astype(np.int64)


def _flow(games: LaddersGames, weights: np.ndarray, limit: int) -> Flow:
    won, won_moves, visits = 0.0, 0.0, np.zeros(len(weights))
    for moves, chances in enumerate(islice(occupancy(games.model, weights, games.board().start), limit + 1)):
        won_moves, won = won_moves + moves * (chances[-1] - won), chances[-1]
        left = np.append(chances[:-1], 0)
        if left.sum() < NEGLIGIBLE:
            return Flow(1.0, won_moves, visits, 0 * left, limit)
        visits += left * (moves < limit)
    return Flow(min(float(won), 1.0), won_moves, visits, left, limit)


def _figures(oracle: Oracle, flow: Flow) -> dict[str, Any]:
    mean_moves = float(flow.won_moves / flow.won) if flow.won else None
    score = flow.won * oracle.moves[0] / mean_moves if mean_moves else 0.0
    if oracle.unfinished is not None:
        stopped = np.flatnonzero(flow.left)
        score = oracle.moves[0] / (flow.won_moves + flow.left[stopped] @ oracle.unfinished.rolls(flow.limit, stopped))
    return {"win_rate": flow.won, "mean_moves": mean_moves, "score": float(score)}


def _regret(games: LaddersGames, policy: np.ndarray, visits: np.ndarray) -> dict[str, Any]:
    costs = cost_table(games)
    squares = np.flatnonzero((visits > 0) & np.isfinite(costs.min(axis=1)))
    regret, weight = costs[squares, policy[squares]] - costs[squares].min(axis=1), visits[squares]
    wrong, priced = regret > tolerance(games), np.isfinite(regret)
    worst = [k for k in np.argsort(-regret, kind="stable") if wrong[k]][:KEPT]
    return {
        "moves_judged": float(weight.sum()),
        "optimal_share": float(weight[~wrong].sum() / weight.sum()),
        "mean_regret": float(np.average(regret[priced], weights=weight[priced])) if priced.any() else None,
        "sure_wins_given_up": float(weight[~priced].sum()),
        "blunders": [
            {"game": None, "move": None, **blunder(games, policy[square], costs[square].argmin(), cost, square)}
            for square, cost in zip(squares[worst], regret[worst], strict=True)
        ],
    }


def score_table(table: Any, games: Any, cap: int | None) -> dict[str, Any]:
    """The fields of the scorecard that depend on play. `endings` holds chances."""
    policy, model, patience = policy_from(table, games), games.model, games.kwargs["patience"]
    flow = _flow(games, model.chances[policy], min(patience, cap or patience))
    oracle = oracle_for(games, [0])
    found = _figures(oracle, flow)
    best = model.chances[cost_table(games).argmin(axis=1)]
    weights = {"random": np.tile(model.chances.mean(axis=0), (len(policy), 1)), "bfs": best, "optimal": best}
    if not isinstance(games, DiceGames):
        weights["furthest"] = model.chances[model.rests.argmax(axis=1)]
    default_patience = usual_patience(games)
    endings = {"win": flow.won, "cut off" if cap and cap < patience else "stalled": float(flow.left.sum())}
    return {
        **found,
        "endings": {name: chance for name, chance in endings.items() if chance > 0},
        "intervals": {name: None if value is None else [value, value] for name, value in found.items()},
        "oracle": oracle.to_dict(np.ones(1, np.bool_)),
        "baselines": {
            name: _figures(oracle, _flow(games, weights[name], default_patience)) for name in baseline_names(games)
        },
        "regret": _regret(games, policy, flow.visits),
    }
