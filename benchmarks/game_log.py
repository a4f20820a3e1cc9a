"""The costs in docs/own-game.md: of `see`, of the memory that a log takes, and of its card."""

import time
import tracemalloc
from collections import deque, namedtuple
from collections.abc import Callable, Iterator
from typing import Any

import gymnasium as gym
import numpy as np

import snake_env  # noqa: F401 (it registers the ids)
from snake_agents import GameLog, load

Point = namedtuple("Point", "x y")
WIDTH, HEIGHT, CELL, LENGTH, CALLS = 32, 24, 20, 50, 20_000
KINDS: dict[str, Callable[[int, int], Any]] = {
    "tuples": lambda x, y: (x, y),
    "lists": lambda x, y: [x, y],
    "objects with x and y": Point,
    "NumPy rows": lambda x, y: np.array([x, y]),
}


def microseconds_to_see(point: Callable[[int, int], Any]) -> float:
    """The snake goes round the edge of the board."""
    top, right = [(x, 0) for x in range(WIDTH - 1)], [(WIDTH - 1, y) for y in range(HEIGHT - 1)]
    ring = top + right + [(WIDTH - 1 - x, HEIGHT - 1 - y) for x, y in top + right]
    points = [point(CELL * x, CELL * y) for x, y in ring]
    log, body, food = GameLog(WIDTH, HEIGHT, CELL), deque(points[:LENGTH][::-1], LENGTH), point(CELL, CELL)
    start = time.perf_counter()
    for call in range(LENGTH, LENGTH + CALLS):
        body.appendleft(points[call % len(points)])
        log.see(body, food, 0.0)
    return 1e6 * (time.perf_counter() - start) / CALLS


def episodes_of(player: str, width: int, height: int, count: int) -> Iterator[list[Any]]:
    env = gym.make("snake_env/SnakeTutorial-v1", width=width, height=height)
    agent = load(player, env)
    for seed in range(count):
        observation, info = env.reset(seed=seed)
        positions = [env.unwrapped.position]
        while not info["ending"]:
            observation, *_, info = env.step(agent.predict(observation)[0])
            positions.append(env.unwrapped.position)
        yield positions


def log_of(episodes: list[list[Any]], width: int, height: int, moves: int) -> GameLog:
    """It holds these episodes over and over."""
    log, count = GameLog(width, height, order="row-col", tail="fatal"), 0
    while moves > 0:
        positions, count = episodes[count % len(episodes)], count + 1
        for body, food, _ in positions:
            log.see(body, food, 0.0)
        log.end()
        moves -= len(positions) - 1
    return log


for name, kind in KINDS.items():
    print(f"see, for {LENGTH} {name}: {microseconds_to_see(kind):.1f} µs")
for player, width, height in ("greedy", WIDTH, HEIGHT), ("greedy", 6, 6):
    played = list(episodes_of(player, width, height, 40))
    log_of(played, width, height, 1000).card()  # Compiles.
    tracemalloc.start()
    log = log_of(played, width, height, 100_000)
    print(f"{player} on {width} × {height}: {tracemalloc.get_traced_memory()[0] / 1e5:.0f} bytes a move")
    tracemalloc.stop()
    for moves in 100_000, 1_000_000:
        log, start = log_of(played, width, height, moves), time.perf_counter()
        card = log.card()
        print(f"  the card of {moves:,} moves in {card.episodes:,} episodes: {time.perf_counter() - start:.1f} s")
