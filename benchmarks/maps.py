"""The figures on drawn maps in docs/maps.md. Usage: maps.py [SEED] [MAPS]

It draws maps of random bars and posts, from 8 × 8 to 30 × 30. Where a cycle is found, the planner plays beside
`cycle`. Elsewhere it plays beside a careful tail-chaser.
"""

import sys
import time

import numba
import numpy as np
from scipy import ndimage

from snake_agents import game_seeds
from snake_agents.games.catalogue import spec_for
from snake_agents.games.results import Results
from snake_agents.games.spec import GameSpec
from snake_agents.playing.baselines import play_baseline
from snake_env.core import stream_of
from snake_env.snake import NO_SPARE, World, cycle_among, make_move

SMALLEST, LARGEST = 8, 30
CELLS_A_BAR, LONGEST_BAR = 30, 6
SURE_GAMES, OTHER_GAMES = 2, 10
WANTED_RATIO = 0.6


def random_map(rng: np.random.Generator, width: int, height: int, bars: int) -> np.ndarray:
    """A bar of one cell is a post."""
    while True:
        walls = np.zeros((height, width), bool)
        for _ in range(bars):
            row, col, length = rng.integers(height), rng.integers(width), rng.integers(1, LONGEST_BAR + 1)
            rows, cols = (1, length) if rng.random() < 0.5 else (length, 1)
            walls[row : row + rows, col : col + cols] = True
        if ndimage.label(~walls)[1] == 1:
            return walls


@numba.njit
def _ways_back(neighbours: np.ndarray, is_wall: np.ndarray, body: np.ndarray, source: int) -> np.ndarray:
    """For each cell, the one before it on a shortest way from `source`, or -1. The tail counts as free."""
    is_closed = is_wall.copy()
    is_closed[body[:-1]] = True
    before, waiting = np.full(len(is_wall), -1), [source]
    for cell in waiting:
        for other in neighbours[cell]:
            if not is_closed[other] and before[other] < 0 and other != source:
                before[other] = cell
                waiting.append(other)
    return before


@numba.njit
def _moved(body: np.ndarray, route: np.ndarray, food: int) -> np.ndarray:
    """`body` and `route` are both head first."""
    return np.concatenate((route, body))[: len(body) + (route[0] == food)]


@numba.njit
def _reaches_tail(neighbours: np.ndarray, is_wall: np.ndarray, body: np.ndarray) -> bool:
    return len(body) in (1, (~is_wall).sum()) or _ways_back(neighbours, is_wall, body, body[0])[body[-1]] >= 0


@numba.njit
def _careful_step(neighbours: np.ndarray, is_wall: np.ndarray, body: np.ndarray, food: int) -> int:
    before = _ways_back(neighbours, is_wall, body, body[0])
    if before[food] >= 0:
        route = [food]
        while before[route[-1]] != body[0]:
            route.append(before[route[-1]])
        if _reaches_tail(neighbours, is_wall, _moved(body, np.array(route), food)):
            return route[-1]
    for way in np.random.permutation(4):
        cell = neighbours[body[0], way]
        if before[cell] == body[0] and _reaches_tail(neighbours, is_wall, _moved(body, np.array([cell]), food)):
            return cell
    return -1


@numba.njit
def tail_chaser(world: World, i: int, neighbours: np.ndarray, is_wall: np.ndarray) -> None:
    """It takes the shortest way to the food if it can then reach its tail, or else a random move after which it can."""
    np.random.seed(i)
    game = world.games[i]
    body = np.array([np.int64(game.head)])
    while not game.over:
        cell = _careful_step(neighbours, is_wall, body, np.int64(game.food))
        if cell < 0:
            break
        way = (neighbours[body[0]] == cell).argmax()
        body = _moved(body, np.array([cell]), np.int64(game.food))
        make_move(world, i, way)


def chaser_food(spec: GameSpec, games: int) -> float:
    batch = spec.batch(games)
    batch.begin(streams(games))
    for i in range(games):
        tail_chaser(batch.world, i, batch.world.neighbours.astype(np.int64), np.append(batch.site.mask, True))
    return batch.records["points"].mean()


def streams(games: int) -> list[int]:
    return [stream_of(seed) for seed in game_seeds(2026, games)]


def play(spec: GameSpec, player: str, games: int) -> Results:
    return play_baseline(spec, player, streams(games))


def slowest_search(rng: np.random.Generator) -> float:
    seconds = []
    for bars in [2, 5, 10, 20, 40] * 8:
        walls, start = random_map(rng, 64, 64, bars), time.process_time()
        cycle_among(walls, False)
        seconds.append(time.process_time() - start)
    return max(seconds)


def main(seed: int = 2026, count: int = 100) -> None:
    rng = np.random.default_rng(seed)
    ratios, foods, spares, lost = [], {True: [], False: []}, 0, 0
    for _ in range(count):
        width, height = rng.integers(SMALLEST, LARGEST + 1, 2)
        walls = random_map(rng, width, height, rng.integers(1, 1 + width * height // CELLS_A_BAR))
        spec = spec_for("snake", {"walls": walls}).plain
        if why := spec.why_no_oracle():
            planner, chaser = play(spec, "planner", OTHER_GAMES).food.mean(), chaser_food(spec, OTHER_GAMES)
            foods["dead end" in why].append([planner, chaser, spec.sample.open_cells - 1])
            print(spec.describe(), why, planner, chaser, file=sys.stderr, flush=True)
        else:
            planner, cycle = play(spec, "planner", SURE_GAMES), play(spec, "cycle", SURE_GAMES)
            ratios.append(planner.moves.mean() / cycle.moves.mean())
            spares += cycle_among(walls, False).spare != NO_SPARE
            lost += (~planner.won).sum() + (~cycle.won).sum()
            print(spec.describe(), f"{ratios[-1]:.0%}", file=sys.stderr, flush=True)
    print(f"A sure win on {len(ratios)} of {count} maps, {spares} of them with a spare. Games lost there: {lost}.")
    print(f"The planner's moves over cycle's: median {np.median(ratios):.0%}, at most {max(ratios):.0%}.")
    print(f"They were over {WANTED_RATIO:.0%} on {(np.array(ratios) > WANTED_RATIO).sum()} maps.")
    for has_dead_end, rows in foods.items():
        planner, chaser, most = np.array(rows).T
        print(
            f"{len(rows)} maps {'with' if has_dead_end else 'without'} a dead end: the planner ate "
            f"{np.mean(planner / most):.1%} of the food, the tail-chaser {np.mean(chaser / most):.1%}. "
            f"The planner ate more on {(planner > chaser).sum()}."
        )
    print(f"The slowest of 40 searches on 64 × 64 took {slowest_search(rng):.2f} s.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
