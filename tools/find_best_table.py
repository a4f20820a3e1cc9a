"""Searches for the table of the baseline `best-table`, on the board of SnakeTutorial-v1, and writes it to the package.

It starts from the greedy table, changes a few rows at a time, and keeps a change that eats more on the same fresh
games. The result is the best that was found, and is not known to be the best. Run `make baselines` afterwards.
"""

import json
from itertools import product

import numpy as np

from snake_agents.games.catalogue import spec_for
from snake_agents.games.snake.feature_tables import BEST_TABLE, LEVEL, SHAPE, FeatureTable, greedy_table
from snake_agents.playing.replay import Playthrough

SEED, CHANGES, MOST_ROWS = 0, 4000, 3
STAGES = {16: -0.5, 48: 0.5, 192: 2.0}
"""After so many more games, a change is dropped unless it leads by so many standard errors."""
SPEC = spec_for("SnakeTutorial-v1", {}).plain
Row = tuple[int, ...]


def safe_moves_by_row() -> dict[Row, list[int]]:
    """For the rows that leave a choice."""
    found = {}
    for row in product(*map(range, SHAPE)):
        *dangers, _, food_row, food_column = row
        safe = [move for move, danger in enumerate(dangers) if not danger]
        if len(safe) > 1 and (food_row, food_column) != (LEVEL, LEVEL):
            found[row] = safe
    return found


def changed(table: np.ndarray, safe_moves: dict[Row, list[int]], rng: np.random.Generator) -> np.ndarray:
    other, rows = table.copy(), list(safe_moves)
    for number in rng.choice(len(rows), rng.integers(1, MOST_ROWS + 1), replace=False):
        row = rows[number]
        other[row] = rng.choice([move for move in safe_moves[row] if move != table[row]])
    return other


def food(table: np.ndarray, streams: list[int]) -> np.ndarray:
    batch = SPEC.batch(len(streams))
    batch.begin(streams)
    games, player = Playthrough(batch), FeatureTable(SPEC.sample, streams, table)
    playing = np.arange(len(streams))
    while len(playing):
        playing = games.play_on(playing, player)
    return games.results().food


def eats_more(candidate: np.ndarray, table: np.ndarray, rng: np.random.Generator) -> bool:
    gains = np.zeros(0)
    for games, errors_needed in STAGES.items():
        streams = rng.integers(2**62, size=games).tolist()
        gains = np.append(gains, food(candidate, streams) - food(table, streams))
        if gains.mean() <= errors_needed * gains.std(ddof=1) / np.sqrt(len(gains)):
            return False
    return True


def main() -> None:
    rng, table, safe_moves = np.random.default_rng(SEED), greedy_table(), safe_moves_by_row()
    for number in range(CHANGES):
        candidate = changed(table, safe_moves, rng)
        if eats_more(candidate, table, rng):
            table = candidate
            print(f"change {number}: food {food(table, rng.integers(2**62, size=100).tolist()).mean():.0f}", flush=True)
    BEST_TABLE.write_text(json.dumps(table.ravel().tolist()) + "\n")


if __name__ == "__main__":
    main()
