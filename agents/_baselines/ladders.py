"""The Snakes and Ladders baselines."""

from collections.abc import Sequence

import numpy as np

from snake_agents._player import Player
from snake_env._core.compile import kernel
from snake_env._ladders.chance import hops_to_end, optimal_costs
from snake_env._ladders.games import DiceGames, LaddersGames, RandomGames
from snake_env._ladders.route import roll_costs
from snake_env._ladders.rules import MAX_ROLL, World, advance


def cost_table(games: LaddersGames) -> np.ndarray:
    """(squares, actions): the (expected) rolls to the end of a fixed board that begin with each action."""
    model = games.model
    if isinstance(games, DiceGames):
        return optimal_costs(model)
    costs = 1 + hops_to_end(model, np.ones_like(model.rests))[model.rests]
    costs[-1] = 0
    return costs


class ByTable(Player):
    """Optimal play on a fixed board."""

    def __init__(self, games: LaddersGames, seeds: Sequence[int] = ()) -> None:
        self._table = cost_table(games)

    def costs(self, games: LaddersGames, slots: np.ndarray) -> np.ndarray:
        return self._table[games.world.games["square"][slots]]


class BySearch(Player):
    """Optimal play where each game has its own board."""

    def costs(self, games: RandomGames, slots: np.ndarray) -> np.ndarray:
        tree = np.empty((3, games.world.setup.end + 1), np.int32)
        costs = np.empty((len(slots), MAX_ROLL))
        roll_costs(games.world, slots, tree, costs)
        return costs


class Furthest(Player):
    """The roll that ends on the highest square."""

    def costs(self, games: LaddersGames, slots: np.ndarray) -> np.ndarray:
        rests = np.empty((len(slots), MAX_ROLL))
        _rests(games.world, slots, rests)
        return -rests


@kernel
def _rests(world: World, slots: np.ndarray, rests: np.ndarray) -> None:
    for row, i in enumerate(slots):
        jumps = world.jumps[min(i, len(world.jumps) - 1)]
        for action in range(MAX_ROLL):
            rests[row, action] = advance(jumps, world.setup.finish, world.games[i].square, action + 1)
