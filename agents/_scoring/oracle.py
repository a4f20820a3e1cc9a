"""Chooses a game's oracle, and turns results into figures against it."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import stats

from snake_agents._baselines import has_exact_costs
from snake_agents._baselines.hamilton import cycle_of
from snake_agents._baselines.ladders import cost_table
from snake_agents._baselines.planner import planner
from snake_agents._baselines.snake import exact_solution
from snake_agents._scoring.results import Results, play_baseline
from snake_env._core.games import Games
from snake_env._ladders.games import DiceGames, LaddersGames, RandomGames
from snake_env._snake.games import SnakeGames

RESAMPLES = 2000


class Oracle(NamedTuple):
    name: str
    version: int
    exact: bool
    moves: np.ndarray  # for each game; nan where it lost
    remaining: np.ndarray | None = None  # the dice game: expected rolls from each square

    def to_dict(self, won: np.ndarray) -> dict[str, Any]:
        """Its mean is over the games that the agent won, or over all if it won none."""
        moves = self.moves[won] if won.any() else self.moves
        return {"name": self.name, "version": self.version, "exact": self.exact, "mean_moves": mean(moves)}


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
    return ["random", "bfs", *["cycle"] * has_cycle, "planner", *["optimal"] * has_exact_costs(games)]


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
    return (
        Oracle("optimal", 1, True, moves, remaining) if isinstance(games, DiceGames) else Oracle("bfs", 1, True, moves)
    )


def mean(values: np.ndarray) -> float | None:
    known = values[~np.isnan(values)]
    if not len(known):
        return None
    return float(known[0] if (known == known[0]).all() else known.mean())


def _score(credit: np.ndarray, best: np.ndarray, used: np.ndarray, axis: int = -1) -> Any:
    return credit.mean(axis) * best.sum(axis) / np.maximum(used.sum(axis), 1)


def _terms(results: Results, oracle: Oracle) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each game: whether it counts as won, the oracle's moves, and the agent's."""
    if oracle.remaining is not None:
        return np.ones(len(oracle.moves)), oracle.moves, results.moves + oracle.remaining[results.points]
    compared = results.won & ~np.isnan(oracle.moves)
    return results.won.astype(float), np.where(compared, oracle.moves, 0), np.where(compared, results.moves, 0.0)


def figures(games: Games, results: Results, oracle: Oracle) -> dict[str, Any]:
    terms = _terms(results, oracle)
    found = {
        "win_rate": float(results.won.mean()),
        "mean_moves": mean(results.moves[results.won]),
        "score": None if results.won.any() and not terms[1].any() else float(_score(*terms)),
    }
    return {**found, "mean_food": mean(results.points)} if isinstance(games, SnakeGames) else found


def intervals(games: Games, results: Results, oracle: Oracle) -> dict[str, list[float] | None]:
    """95%: Wilson's for the win rate, and a percentile bootstrap over games for the rest."""
    wins = stats.binomtest(int(results.won.sum()), len(results.won)).proportion_ci(method="wilson")
    terms = _terms(results, oracle)
    found = {
        "win_rate": [float(wins.low), float(wins.high)],
        "mean_moves": bootstrap([results.moves[results.won]], np.mean),
        "score": bootstrap(terms, _score) if terms[1].any() else None,
    }
    return {**found, "mean_food": bootstrap([results.points], np.mean)} if isinstance(games, SnakeGames) else found


def bootstrap(samples: Sequence[np.ndarray], statistic: Callable[..., Any]) -> list[float] | None:
    if len(samples[0]) < 2:
        return None
    batch = max(1, 10**6 // len(samples[0]))
    interval = stats.bootstrap(
        samples, statistic, n_resamples=RESAMPLES, batch=batch, vectorized=True, paired=True, method="percentile", rng=0
    ).confidence_interval
    return [float(interval.low), float(interval.high)]
