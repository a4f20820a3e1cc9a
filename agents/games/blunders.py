"""How a card describes the moves that were not the best."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from snake_agents.games.analysis import Analysis
from snake_agents.games.figures import Blunder, JudgedMove, Regret
from snake_agents.games.part import Part
from snake_agents.games.player import HOPELESS, Player
from snake_agents.games.spec import GameSpec
from snake_agents.games.words import Words
from snake_env.core import kernel

WASTED, GAVE_UP = "wasted moves", "gave up a sure win"
KEPT = 5
"""How many blunders of each kind, and how many lost games, a card describes."""
MARKED = 10
"""How many blunders a replay marks."""


class Patience(Part):
    """How a game's patience bears on the cost of a move. The experts play as if there were no such limit."""

    clock = "moves"
    """The field of a game's record that counts towards the patience."""

    def moves_left(self, batch: Any, slots: np.ndarray) -> np.ndarray:
        return self.spec.kwargs["patience"] - batch.records[self.clock][slots].astype(np.int64)

    def costs(self, expert: Player, batch: Any, slots: np.ndarray) -> np.ndarray:
        """The exact expert's costs, for a win that must come within the moves that are left."""
        return expert.costs(batch, slots)


def blunder(spec: GameSpec, position: dict[str, Any], played: int, best: Sequence[int], cost: float) -> JudgedMove:
    """`played` and all the `best` are moves, as in `Batch.moves`. `cost` is inf where a sure win was given up."""
    words = Words.of(spec)
    names = [words.move_name(move) for move in dict.fromkeys(best)]  # Two actions may be one move.
    return {
        "kind": WASTED if cost < np.inf else GAVE_UP,
        "exact": True,
        "position": position,
        "played": words.move_name(played),
        "best": names[0] if names else None,
        "also_best": names[1:],
        "cost": float(cost) if cost < np.inf else None,
    }


def is_best(costs: np.ndarray, tolerance: float = Analysis.tolerance) -> np.ndarray:
    """Which actions tie for the least cost. The last axis is the action."""
    return costs <= costs.min(axis=-1, keepdims=True) + tolerance


def regrets_of(costs: np.ndarray, tolerance: float) -> np.ndarray:
    """From the expert's costs: 0 for the best actions, inf for one that gives up a sure win, and nan with none sure."""
    regrets = np.array(costs, np.float64, order="C")
    _subtract_the_least(regrets, tolerance)
    return regrets


@kernel
def _subtract_the_least(costs: np.ndarray, tolerance: float) -> None:
    for row in costs:
        least = np.inf
        for cost in row:
            least = min(least, cost)
        for action, cost in enumerate(row):
            if least >= HOPELESS:
                row[action] = np.nan
            elif cost >= HOPELESS:
                row[action] = np.inf
            else:
                row[action] = cost - least if cost - least > tolerance else 0.0


def best_actions(spec: GameSpec, costs: np.ndarray) -> list[int]:
    """Those that tie, the cheapest first."""
    in_order = np.argsort(costs, kind="stable")
    return in_order[is_best(costs[in_order], Analysis.of(spec).tolerance)].tolist()


def summary(judged: float, costs: np.ndarray, times: np.ndarray, blunders: list[Blunder]) -> Regret:
    """A card's `regret`. Of the moves judged, those that were not optimal had these costs, each so many times."""
    fatal = np.isinf(costs)
    given_up = times[fatal].sum().item()
    wasted = np.sort(costs[~fatal] * times[~fatal]).sum()
    return {
        "moves_judged": judged,
        "optimal_share": max(0.0, 1 - times.sum().item() / judged) if judged else None,
        "mean_regret": float(wasted / (judged - given_up)) if judged > given_up else None,
        "sure_wins_given_up": given_up,
        "blunders": blunders,
    }
