"""The oracle as a teacher."""

from collections.abc import Callable

import numpy as np

from snake_agents._baselines import oracle_player
from snake_agents._player import HOPELESS
from snake_env._core.games import Games


def teacher_for(games: Games) -> Callable[[], np.ndarray]:
    """A function that gives the regret of each action in each game, as the games then stand."""
    oracle, slots = oracle_player(games), np.arange(games.count)

    def regrets() -> np.ndarray:
        costs = np.minimum(oracle.costs(games, slots), HOPELESS)
        return costs - costs.min(axis=1, keepdims=True)

    return regrets
