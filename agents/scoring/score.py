"""The score and the other headline figures, with their intervals."""

import numpy as np
from scipy import stats

from snake_agents.games.analysis import Analysis
from snake_agents.games.figures import Figures
from snake_agents.games.oracle import NOBODY, Oracle, mean, score_of
from snake_agents.games.results import Results
from snake_agents.games.spec import GameSpec
from snake_agents.scoring.intervals import Interval, allowing_for_unseen, of_counts, of_share, widened
from snake_agents.scoring.standings import exceeds

SURE_ABOVE, ENOUGH_EPISODES = 0.999, 20
FEWEST_MEALS = 2
"""With fewer in the mean, a pace would be that of the episodes whose food happened to lie in the way."""


def figures(spec: GameSpec, results: Results, oracle: Oracle) -> Figures:
    """`results` may be of the first few episodes only, or of any at all where the oracle has one mean for all."""
    oracle = oracle._replace(moves=np.resize(oracle.moves, len(results.moves)))
    found: Figures = {
        "win_rate": float(results.won.mean()),
        "mean_moves": mean(results.moves[results.won]),
        "score": _score(results, oracle),
    }
    return {**found, "mean_food": mean(results.food)} if Analysis.of(spec).most_points else found


def intervals(spec: GameSpec, results: Results, oracle: Oracle, stall_chance: float) -> dict[str, Interval]:
    """`stall_chance` bounds the chance that the agent leaves a game unfinished."""
    most_food = Analysis.of(spec).most_points
    found = {
        "win_rate": of_share(results.won),
        "mean_moves": _moves_interval(results.moves[results.won], fewest=max(1, most_food)),
        "score": _score_interval(results, oracle, stall_chance),
    }
    if most_food:
        found["mean_food"] = _food_interval(results.food, most_food)
    return found


def food_share(results: Results, reference: Results) -> float | None:
    """The agent's food over the reference's, in the episodes that both played."""
    eaten = reference.food.sum()
    return float(results.food[: len(reference.food)].sum() / eaten) if eaten else None


def pace(results: Results, reference: Results, is_reference: bool) -> float | None:
    """The reference's moves over the agent's, for the meals that both ate: in the same episodes, or on average."""
    if is_reference:
        meals = np.minimum(results.food, reference.food.min())
        needed = np.append(0, np.cumsum(reference.meal_moves / len(reference.food)))[meals]
    else:
        episodes = min(len(results.food), len(reference.food))
        meals = np.minimum(results.food[:episodes], reference.food[:episodes])
        needed = reference.moves_to_eat(meals)
    eats_enough = meals.mean() >= FEWEST_MEALS or results.won.any()
    return float(needed.sum() / results.moves_to_eat(meals).sum()) if eats_enough and meals.any() else None


def is_surely_above(results: Results, oracle: Oracle) -> bool:
    """Whether the score is above 1 by more than luck explains: a one-sided t-test, by the delta method."""
    score, terms = _score(results, oracle), _terms(results, oracle)
    if score is None or not exceeds(score, 1) or len(terms) < ENOUGH_EPISODES:
        return False
    won, oracle_moves, agent_moves = (terms / terms.mean(axis=0)).T
    error = score * (won + oracle_moves - agent_moves).std(ddof=1) / np.sqrt(len(terms))
    return bool(score - stats.t.ppf(SURE_ABOVE, len(terms) - 1) * error > 1)


def _terms(results: Results, oracle: Oracle) -> np.ndarray:
    """A row for each game, whose columns' means are the arguments of `score_of`."""
    if oracle.unfinished is not None:
        moves = np.where(results.won, results.moves, oracle.unfinished.moves(results.finals))
        return np.column_stack([np.ones(len(moves)), oracle.moves, moves])
    both_won = results.won & ~np.isnan(oracle.moves)
    return np.column_stack([results.won, np.where(both_won, oracle.moves, 0), np.where(both_won, results.moves, 0.0)])


def _score(results: Results, oracle: Oracle) -> float | None:
    """None if there is no oracle, or the agent won only episodes that the oracle lost."""
    if oracle.expert == NOBODY:
        return None
    win_rate, oracle_moves, agent_moves = _terms(results, oracle).mean(axis=0)
    return None if win_rate and not oracle_moves else float(score_of(win_rate, oracle_moves, agent_moves))


def _moves_interval(moves: np.ndarray, fewest: int) -> Interval:
    interval = of_counts(moves)
    return interval and [max(float(fewest), end) for end in interval]


def _food_interval(food: np.ndarray, most: float) -> Interval:
    """The best game not yet seen has one meal more than any that was, so an agent that never ate still might."""
    best = min(food.max() + 1, most)
    return allowing_for_unseen(food[:, None].astype(float), np.zeros(1), np.array([best]), lambda mean_food: mean_food)


def _worst_unseen(results: Results, oracle: Oracle, stall_chance: float) -> np.ndarray:
    """The terms of the imagined game that sets the score's lower end: a lost one, or else a long one.

    A stall outweighs a hundred episodes, so the long game is one only as far as `stall_chance` leaves room. It is one
    among all the episodes, which is why the chance is multiplied by their number.
    """
    if oracle.unfinished is None:
        return np.zeros(3)
    usual = oracle.moves[0]
    share = min(1.0, stall_chance * (len(results.moves) + 1))
    return np.array([1, usual, usual + share * oracle.unfinished.patience + (1 - share) * results.moves.max()])


def _score_interval(results: Results, oracle: Oracle, stall_chance: float) -> Interval:
    score = _score(results, oracle)
    if score is None:
        return None
    terms, usual = _terms(results, oracle), mean(oracle.moves) or 1
    each_game = score_of(*terms.T)
    best = terms[each_game.argmax()] if results.won.any() else np.array([1, usual, usual])
    interval = allowing_for_unseen(terms, _worst_unseen(results, oracle, stall_chance), best, score_of)
    if oracle.own_moves is None or not score:
        return interval
    # The oracle's mean stands for most episodes, and has its own error, which scales the score.
    of_oracle = of_counts(oracle.own_moves[~np.isnan(oracle.own_moves)])
    if interval is None or of_oracle is None:
        return None
    return widened(interval, score, score * (of_oracle[1] / usual - 1))
