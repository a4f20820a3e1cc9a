"""The baselines that see only the 11 features. Each is a table with a move for every value that those can take."""

from collections.abc import Sequence
from functools import cache
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np

from snake_agents.games.snake.baselines import Priced, pricing_of
from snake_env.core import read_json, rule
from snake_env.snake import (
    DANGER,
    DOWN,
    FEATURES,
    FOOD_LIES,
    LEFT,
    RIGHT,
    TURNS,
    UP,
    SnakeBatch,
    World,
    is_free,
    show_features,
    show_flood,
)

SHAPE = (2, 2, 2, 4, 3, 3)
"""Of a table: a danger straight on, to the right and to the left; the heading; the food's row and its column."""
LEVEL, BEFORE, BEYOND = range(3)
"""Where the food lies along one axis: level with the head, above it or to its left, below it or to its right."""
BEST_TABLE = Path(__file__).with_name("best-table.json")
CHOSEN, OTHER_TURN, TURNING_BACK = range(3)
"""The costs of the moves that do not lose at once."""


class Lookup(NamedTuple):
    table: np.ndarray  # int64 SHAPE: 0 for straight on, 1 for right and 2 for left
    seen: np.ndarray  # uint8 (games, FEATURES)


def greedy_table() -> np.ndarray:
    """Towards the food by a move that is no danger, and straight on where that is as good as a turn."""
    table = np.zeros(SHAPE, np.int64)
    for *dangers, heading, row, column in product(*map(range, SHAPE)):
        is_towards = {UP: row == BEFORE, DOWN: row == BEYOND, LEFT: column == BEFORE, RIGHT: column == BEYOND}
        faults = [(danger, not is_towards[(heading + turn) % 4]) for danger, turn in zip(dangers, TURNS, strict=True)]
        table[*dangers, heading, row, column] = faults.index(min(faults))
    return table


@cache
def best_table() -> np.ndarray:
    """The one that tools/find_best_table.py found."""
    return np.array(read_json(BEST_TABLE), np.int64).reshape(SHAPE)


class FeatureTable(Priced):
    """In a game that shows "flood", it takes its dangers from that."""

    sees_observation = True

    def __init__(self, sample: SnakeBatch, seeds: Sequence[int], table: np.ndarray) -> None:
        self.workspace = Lookup(table, np.zeros((len(seeds), FEATURES), np.uint8))
        self.pricing = _BY_FLOOD if sample.view == "flood" else _BY_FEATURES


class Greedy(FeatureTable):
    def __init__(self, sample: SnakeBatch, seeds: Sequence[int]) -> None:
        super().__init__(sample, seeds, greedy_table())


class BestTable(FeatureTable):
    def __init__(self, sample: SnakeBatch, seeds: Sequence[int]) -> None:
        super().__init__(sample, seeds, best_table())


@rule
def _price_what_is_seen(world: World, i: int, lookup: Lookup, costs: np.ndarray) -> None:
    game, seen = world.games[i], lookup.seen[i]
    column = BEFORE * seen[FOOD_LIES] + BEYOND * seen[FOOD_LIES + 1]
    row = BEFORE * seen[FOOD_LIES + 2] + BEYOND * seen[FOOD_LIES + 3]
    chosen = lookup.table[seen[DANGER], seen[DANGER + 1], seen[DANGER + 2], game.heading, row, column]
    costs[:] = TURNING_BACK
    for k, turn in enumerate(TURNS):
        costs[(game.heading + turn) & 3] = CHOSEN if k == chosen else OTHER_TURN
    for way in range(4):
        if not is_free(world, i, world.neighbours[game.head, way]):
            costs[way] = np.inf


@rule
def _price_by_features(world: World, i: int, lookup: Lookup, costs: np.ndarray) -> None:
    show_features(world, i, lookup.seen)
    _price_what_is_seen(world, i, lookup, costs)


@rule
def _price_by_flood(world: World, i: int, lookup: Lookup, costs: np.ndarray) -> None:
    show_flood(world, i, lookup.seen)
    _price_what_is_seen(world, i, lookup, costs)


_BY_FEATURES = pricing_of(_price_by_features)
_BY_FLOOD = pricing_of(_price_by_flood)
