"""Scores a policy table or a Q table on a fixed board exactly, by following the chance of every square."""

from functools import cached_property, lru_cache
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from snake_agents.games.blunders import KEPT, best_actions, blunder, is_best, summary
from snake_agents.games.figures import BaselineFigures, Blunder, Figures, Findings, KeptTable, QError, Regret
from snake_agents.games.ladders.costs import costs_on
from snake_agents.games.ladders.pictures import PICTURES, Painter
from snake_agents.games.oracle import Oracle, nobody_plays, score_of
from snake_agents.games.spec import GameSpec
from snake_agents.games.tables import Picture, Tables, TableScorer
from snake_env.core import one_of
from snake_env.ladders import NEGLIGIBLE, occupancy, optimal_costs, policy_from, squares_with_a_move

SQUARES_AT_ONCE = 2**16
MAX_DRAWN_SQUARES = 2500
"""A report draws no larger board, so a card keeps no larger table."""


class Flow(NamedTuple):
    won: float
    won_moves: float  # the expected moves in games that are won, counting the others as 0
    visits: np.ndarray  # the expected rolls made from each square
    left: np.ndarray  # the chance to be on each square, unfinished, at the limit
    limit: int


class BoardTables(Tables):
    def scorer(self, discount: float) -> TableScorer:
        return _scorer(self.spec, discount).score

    def policy(self, table: Any) -> np.ndarray:
        return policy_from(table, self.sample.size + 1, self.sample.actions)

    def draw(self, picture: str, table: Any, discount: float) -> Any:
        return self._painter().draw(one_of("picture", picture, PICTURES), table, discount)

    def for_report(self, policy: list[int], values: list[float | None] | None, discount: float) -> list[Picture]:
        return self._painter().for_report(policy, values, discount)

    def _painter(self) -> Painter:
        return Painter(self.sample.board(), self.sample.dice, self.spec.plain.kwargs["patience"])


class Scorer:
    """Scores any number of tables on one board, whose oracle, baselines and Q* are worked out once."""

    def __init__(self, spec: GameSpec, discount: float) -> None:
        self._spec, self._discount, self._oracle = spec, discount, spec.oracle(1, nobody_plays)
        self._counted = squares_with_a_move(spec.sample.model, spec.sample.board().start)
        costs = costs_on(spec.sample) if discount == 1 else optimal_costs(spec.sample.model, discount)
        self._optimal_q = -costs[self._counted]

    @cached_property
    def _baselines(self) -> dict[str, BaselineFigures]:
        spec, usual_patience = self._spec, self._spec.plain.kwargs["patience"]
        flows = {name: _flow(spec, _baseline_chances(spec, name), usual_patience) for name in spec.rows()}
        return {name: {**_figures(self._oracle, flow)} for name, flow in flows.items()}

    def score(self, table: Any, step_limit: int | None) -> tuple[Findings, list[str]]:
        """The fields of the scorecard that depend on play. `endings` holds chances."""
        spec, oracle = self._spec, self._oracle
        policy, patience = policy_from(table, *costs_on(spec.sample).shape), spec.kwargs["patience"]
        flow = _flow(spec, spec.sample.model.chances[policy], min(patience, step_limit or patience))
        found = _figures(oracle, flow)
        endings = {"win": flow.won, "cut off" if flow.limit < patience else "stalled": float(flow.left.sum())}
        q = np.asarray(table, float) if np.ndim(table) == 2 else None
        exact = {"win_rate": found["win_rate"], "mean_moves": found["mean_moves"], "score": found["score"]}
        findings: Findings = {
            **found,
            "endings": {name: chance for name, chance in endings.items() if chance > 0},
            "intervals": {name: None if value is None else [value, value] for name, value in exact.items()},
            "oracle": oracle.figures(np.ones(1, np.bool_)),
            "baselines": self._baselines,
            "regret": _regret(spec, policy, flow.visits),
            "q_error": None if q is None else self._q_error(q),
            "table": _kept(policy, q) if spec.sample.size <= MAX_DRAWN_SQUARES else None,
        }
        return findings, list(oracle.cautions(bool(flow.left.any()), found["score"]))

    def _q_error(self, q: np.ndarray) -> QError:
        """No learner can reach a Q* of -inf, so those entries are left out. The start always has another."""
        own, optimal = q[self._counted], self._optimal_q
        is_finite = np.isfinite(optimal)
        errors = np.abs(own[is_finite] - optimal[is_finite])
        left_out = int((~is_finite).sum())
        found = QError(discount=self._discount, entries=len(errors), left_out=left_out, mean=None, rms=None, max=None)
        largest = float(errors.max())
        if largest == np.inf:
            return found
        shares = errors / (largest or 1)  # A table that diverged would overflow when squared.
        mean, rms = float(shares.mean()), float(np.sqrt(np.mean(shares**2)))
        return {**found, "mean": largest * mean, "rms": largest * rms, "max": largest}


_scorer = lru_cache(maxsize=1)(Scorer)


def _kept(policy: np.ndarray, q: np.ndarray | None) -> KeptTable:
    """What the report draws. JSON has no infinity, so that is None."""
    values = None if q is None else [value if np.isfinite(value) else None for value in q.max(axis=1).tolist()]
    return {"policy": policy.tolist(), "values": values}


def _baseline_chances(spec: GameSpec, name: str) -> np.ndarray:
    """(squares, rolls): the chance of each roll on each square when this baseline plays."""
    chances, squares = spec.sample.model.chances, np.arange(len(costs_on(spec.sample)))
    if name == "random":
        return np.tile(chances.mean(axis=0), (len(squares), 1))
    policy = []
    for some in np.split(squares, squares[SQUARES_AT_ONCE::SQUARES_AT_ONCE]):
        costs = spec.player(name, some.tolist()).costs_seeing(spec.batch(len(some)), some, None)
        policy.append(costs.argmin(axis=1))
    return chances[np.concatenate(policy)]


def _flow(spec: GameSpec, roll_chances: np.ndarray, limit: int) -> Flow:
    won, won_moves, visits = 0.0, 0.0, np.zeros(len(roll_chances))
    steps = occupancy(spec.sample.model, roll_chances, spec.sample.board().start)
    for moves, chances in enumerate(islice(steps, limit + 1)):
        won_moves, won = won_moves + moves * (chances[-1] - won), chances[-1]
        left = np.append(chances[:-1], 0)
        if left.sum() < NEGLIGIBLE:
            return Flow(1.0, won_moves, visits, 0 * left, limit)
        visits += left * (moves < limit)
    return Flow(min(float(won), 1.0), won_moves, visits, left, limit)


def _figures(oracle: Oracle, flow: Flow) -> Figures:
    mean_moves = float(flow.won_moves / flow.won) if flow.won else None
    if oracle.unfinished is None:
        score = score_of(flow.won, oracle.moves[0], mean_moves or 1)
    else:
        squares = np.flatnonzero(flow.left)
        stopped = np.zeros(len(squares), [("moves", "i8"), ("square", "i8")])
        stopped["moves"], stopped["square"] = flow.limit, squares
        score = score_of(1, oracle.moves[0], flow.won_moves + flow.left[squares] @ oracle.unfinished.moves(stopped))
    return {"win_rate": flow.won, "mean_moves": mean_moves, "score": float(score)}


def _regret(spec: GameSpec, policy: np.ndarray, visits: np.ndarray) -> Regret:
    by_action = costs_on(spec.sample)
    judged = np.flatnonzero((visits > 0) & np.isfinite(by_action.min(axis=1)))
    costs = by_action[judged, policy[judged]] - by_action[judged].min(axis=1)
    wrong = ~is_best(by_action)[judged, policy[judged]]
    squares, costs = judged[wrong], costs[wrong]
    blunders: list[Blunder] = []
    for k in np.argsort(-costs, kind="stable")[:KEPT]:
        square = int(squares[k])
        entry = blunder(spec, {"square": square}, policy[square], best_actions(spec, by_action[square]), costs[k])
        blunders.append({"game": None, "move": None, **entry})
    return summary(float(visits[judged].sum()), costs, visits[squares], blunders)
