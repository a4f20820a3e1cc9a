"""Chooses a game's oracle, and turns results into figures against it."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import stats
from scipy.sparse import csgraph

from snake_agents._baselines.hamilton import cycle_of
from snake_agents._baselines.ladders import cost_table
from snake_agents._baselines.planner import planner
from snake_agents._baselines.snake import exact_solution
from snake_agents._catalogue import usual_patience
from snake_agents._scoring.intervals import Interval, allowing_for_unseen, of_mean, of_share
from snake_agents._scoring.results import Results, play_baseline
from snake_env._core.games import Games
from snake_env._ladders.chance import transitions
from snake_env._ladders.games import DiceGames, LaddersGames, RandomGames
from snake_env._snake.games import SnakeGames

SURE_ABOVE, ENOUGH_GAMES = 0.999, 20


class Unfinished(NamedTuple):
    """What a dice game counts as if it was not finished. Leaving it out would reward a step limit."""

    remaining: np.ndarray  # the oracle's expected rolls from each square
    patience: int  # the usual
    worst: float  # the most that remains on any square that a game can reach

    def rolls(self, moves: Any, squares: np.ndarray) -> np.ndarray:
        """A game that ended before the usual patience might have gone on to stall anywhere."""
        return np.where(moves < self.patience, self.patience + self.worst, moves + self.remaining[squares])


class Oracle(NamedTuple):
    name: str
    version: int
    exact: bool
    moves: np.ndarray  # for each game; nan where it lost
    unfinished: Unfinished | None = None

    def to_dict(self, won: np.ndarray) -> dict[str, Any]:
        """Its mean is over the games that the agent won, or over all if it won none."""
        moves = self.moves[won] if won.any() else self.moves
        found = {"name": self.name, "version": self.version, "exact": self.exact, "mean_moves": mean(moves)}
        lost = int(np.isnan(self.moves).sum())
        return {**found, "games_lost": lost} if lost else found


def check_scorable(games: Games) -> None:
    if isinstance(games, SnakeGames):
        if games.cells > planner.MAX_CELLS:
            raise ValueError(f"{games.width}x{games.height} has no oracle: the limit is {planner.MAX_CELLS:,} cells")
    elif isinstance(games, LaddersGames) and np.isinf(cost_table(games)[games.board().start].min()):
        raise ValueError("no player is sure to finish this board, so there is nothing to score against")


def baseline_names(games: Games) -> list[str]:
    if not isinstance(games, SnakeGames):
        return ["random", "optimal"] if isinstance(games, DiceGames) else ["random", "furthest", "bfs"]
    has_cycle = len(cycle_of(games.width, games.height, games.wrap).order) > 0
    solution = exact_solution(games)
    has_optimal = solution is not None and solution.has_policy
    return ["random", "bfs", *["cycle"] * has_cycle, "planner", *["optimal"] * has_optimal]


def oracle_for(games: Games, streams: Sequence[int], played: Callable[[str], Results] | None = None) -> Oracle:
    """`played(name)` gives a baseline's results on these games, where the caller has them already."""

    def sampled(name: str) -> np.ndarray:
        results = played(name) if played else play_baseline(name, games, streams, lambda done: None)
        return np.where(results.won, results.moves, np.nan)

    if isinstance(games, SnakeGames):
        if solution := exact_solution(games):
            return Oracle("optimal", 1, True, np.full(len(streams), solution.expected_moves))
        return Oracle("planner", planner.VERSION, False, sampled("planner"))
    if isinstance(games, RandomGames):
        return Oracle("bfs", 1, True, sampled("bfs"))
    assert isinstance(games, LaddersGames)
    remaining = cost_table(games).min(axis=1)
    moves = np.full(len(streams), remaining[games.board().start])
    if not isinstance(games, DiceGames):
        return Oracle("bfs", 1, True, moves)
    any_roll = transitions(games.model, np.ones_like(games.model.rests))
    in_reach = csgraph.breadth_first_order(any_roll, games.board().start, return_predecessors=False)
    return Oracle("optimal", 1, True, moves, Unfinished(remaining, usual_patience(games), remaining[in_reach].max()))


def mean(values: np.ndarray) -> float | None:
    known = values[~np.isnan(values)]
    if not len(known):
        return None
    return float(known[0] if (known == known[0]).all() else known.mean())


def _score(means: np.ndarray) -> np.ndarray:
    """The score, from the means of the columns of `_terms`."""
    credit, best, used = means.T
    return credit * best / np.maximum(used, np.finfo(float).tiny)


def _terms(results: Results, oracle: Oracle) -> np.ndarray:
    """A row for each game: whether it counts as won, the oracle's moves, and the agent's."""
    if oracle.unfinished is not None:
        used = np.where(results.won, results.moves, oracle.unfinished.rolls(results.moves, results.points))
        return np.column_stack([np.ones(len(used)), oracle.moves, used])
    compared = results.won & ~np.isnan(oracle.moves)
    return np.column_stack([results.won, np.where(compared, oracle.moves, 0), np.where(compared, results.moves, 0.0)])


def score(results: Results, oracle: Oracle) -> float | None:
    """None if the agent won only games that the oracle lost."""
    means = _terms(results, oracle).mean(axis=0)
    credit, best, _ = means
    return None if credit and not best else float(_score(means))


def figures(games: Games, results: Results, oracle: Oracle) -> dict[str, Any]:
    found = {
        "win_rate": float(results.won.mean()),
        "mean_moves": mean(results.moves[results.won]),
        "score": score(results, oracle),
    }
    return {**found, "mean_food": mean(results.points)} if isinstance(games, SnakeGames) else found


def intervals(games: Games, results: Results, oracle: Oracle) -> dict[str, Interval]:
    found = {
        "win_rate": of_share(results.won),
        "mean_moves": of_mean(results.moves[results.won]),
        "score": _score_interval(results, oracle),
    }
    if isinstance(games, SnakeGames):
        food = results.points[:, None].astype(float)
        found["mean_food"] = allowing_for_unseen(food, np.zeros(1), food.max(axis=0), lambda means: means.T[0])
    return found


def _score_interval(results: Results, oracle: Oracle) -> Interval:
    if score(results, oracle) is None:
        return None
    terms = _terms(results, oracle)
    level = np.array([1, *[mean(oracle.moves) or 1] * 2])  # A game won at the oracle's pace.
    best = terms[_score(terms).argmax()] if _score(terms).any() else level
    worst = np.zeros(3) if oracle.unfinished is None else level + np.array([0, 0, oracle.unfinished.patience])
    return allowing_for_unseen(terms, worst, best, _score)


def is_surely_above(results: Results, oracle: Oracle) -> bool:
    """Whether the score is above 1 by more than luck explains: a one-sided t-test, by the delta method."""
    found, terms = score(results, oracle), _terms(results, oracle)
    if found is None or found <= 1 + 1e-9 or len(terms) < ENOUGH_GAMES:
        return False
    credit, best, used = (terms / terms.mean(axis=0)).T
    error = found * (credit + best - used).std(ddof=1) / np.sqrt(len(terms))
    return bool(found - stats.t.ppf(SURE_ABOVE, len(terms) - 1) * error > 1)
