"""Scores a policy table or a Q table on a fixed board exactly, by following the chance of every square."""

from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from snake_agents.oracles import regret
from snake_agents.oracles.baselines import oracle_for
from snake_agents.oracles.oracle import Oracle
from snake_agents.oracles.score import score_of
from snake_agents.scoring.cautions import about_unfinished
from snake_env.ladders import NEGLIGIBLE, occupancy

SQUARES_AT_ONCE = 2**16


class Flow(NamedTuple):
    won: float
    won_moves: float  # the expected moves in games that are won, counting the others as 0
    visits: np.ndarray  # the expected rolls made from each square
    left: np.ndarray  # the chance to be on each square, unfinished, at the limit
    limit: int


def score_table(spec: Any, table: Any, step_limit: int | None) -> dict[str, Any]:
    """The fields of the scorecard that depend on play. `endings` holds chances."""
    policy, patience = _policy_from(table, *spec.costs.shape), spec.kwargs["patience"]
    flow = _flow(spec, spec.sample.model.chances[policy], min(patience, step_limit or patience))
    oracle, usual_patience = oracle_for(spec, [0]), spec.plain.kwargs["patience"]
    found = _figures(oracle, flow)
    endings = {"win": flow.won, "cut off" if flow.limit < patience else "stalled": float(flow.left.sum())}
    return {
        **found,
        "endings": {name: chance for name, chance in endings.items() if chance > 0},
        "intervals": {name: None if value is None else [value, value] for name, value in found.items()},
        "oracle": oracle.to_dict(np.ones(1, np.bool_)),
        "baselines": {
            name: _figures(oracle, _flow(spec, _baseline_chances(spec, name), usual_patience)) for name in spec.rows()
        },
        "regret": _regret(spec, policy, flow.visits),
        "warnings": list(about_unfinished(oracle, bool(flow.left.any()))),
    }


def _policy_from(table: Any, squares: int, actions: int) -> np.ndarray:
    """The action on each square. A Q table's is its first greatest entry."""
    values = np.asarray(table)
    if values.dtype.kind not in "iuf":
        raise TypeError(f"a table must hold numbers, not {values.dtype}")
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


def _baseline_chances(spec: Any, name: str) -> np.ndarray:
    """(squares, rolls): the chance of each roll on each square when this baseline plays."""
    chances, squares = spec.sample.model.chances, np.arange(len(spec.costs))
    if name == "random":
        return np.tile(chances.mean(axis=0), (len(squares), 1))
    policy = []
    for some in np.split(squares, squares[SQUARES_AT_ONCE::SQUARES_AT_ONCE]):
        costs = spec.player(name, some).costs_seeing(spec.batch(len(some)), some, None)
        policy.append(costs.argmin(axis=1))
    return chances[np.concatenate(policy)]


def _flow(spec: Any, roll_chances: np.ndarray, limit: int) -> Flow:
    won, won_moves, visits = 0.0, 0.0, np.zeros(len(roll_chances))
    steps = occupancy(spec.sample.model, roll_chances, spec.sample.board().start)
    for moves, chances in enumerate(islice(steps, limit + 1)):
        won_moves, won = won_moves + moves * (chances[-1] - won), chances[-1]
        left = np.append(chances[:-1], 0)
        if left.sum() < NEGLIGIBLE:
            return Flow(1.0, won_moves, visits, 0 * left, limit)
        visits += left * (moves < limit)
    return Flow(min(float(won), 1.0), won_moves, visits, left, limit)


def _figures(oracle: Oracle, flow: Flow) -> dict[str, Any]:
    mean_moves = float(flow.won_moves / flow.won) if flow.won else None
    if oracle.unfinished is None:
        score = score_of(flow.won, oracle.moves[0], mean_moves or 1)
    else:
        squares = np.flatnonzero(flow.left)
        stopped = np.zeros(len(squares), [("moves", "i8"), ("square", "i8")])
        stopped["moves"], stopped["square"] = flow.limit, squares
        score = score_of(1, oracle.moves[0], flow.won_moves + flow.left[squares] @ oracle.unfinished.moves(stopped))
    return {"win_rate": flow.won, "mean_moves": mean_moves, "score": float(score)}


def _regret(spec: Any, policy: np.ndarray, visits: np.ndarray) -> dict[str, Any]:
    judged = np.flatnonzero((visits > 0) & np.isfinite(spec.costs.min(axis=1)))
    costs = spec.costs[judged, policy[judged]] - spec.costs[judged].min(axis=1)
    wrong = costs > spec.tolerance
    squares, costs = judged[wrong], costs[wrong]
    blunders = []
    for k in np.argsort(-costs, kind="stable")[: regret.KEPT]:
        square = int(squares[k])
        entry = regret.blunder(spec, {"square": square}, policy[square], spec.costs[square].argmin(), costs[k])
        blunders.append({"game": None, "move": None, **entry})
    return regret.summary(float(visits[judged].sum()), costs, visits[squares], blunders)
