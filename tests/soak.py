"""`make soak`: a million moves of each game beside the naive models, with bounds checks on."""

import itertools

import gymnasium as gym
import naive
import numpy as np
import psutil

import snake_agents
from snake_env import Board

MOVES, MAX_GROWTH_MB = 1_000_000, 10
VIEWS = "grid", "window", "planes", "features", "flood", "pixels"
rng = np.random.default_rng(0)


def snake_games():
    """The planner makes long snakes, and a rare random move leaves it in strange positions."""
    for width, height, wrap in (10, 10, False), (7, 5, False), (5, 7, True), (2, 9, True), (12, 12, False):
        for view in "grid", "window", "planes", "features":
            env = naive.snake(width, height, wrap=wrap, observation=view)
            agent = snake_agents.load("planner", env)
            yield env, lambda seen, info, a=agent: rng.integers(4) if rng.random() < 0.001 else a.predict(seen)[0]


def walled_games(env_id):
    """The snake makes any safe move, and now and then a fatal one."""
    if env_id == naive.MAZE:
        boards = [{}, {"width": 2, "height": 8}, {"width": 16, "height": 6, "wall_share": 0.5}]
    else:
        boards = [{"walls": ["....#", ".#...", "...#."], "wrap": wrap} for wrap in (False, True)]
    for board, view in itertools.product(boards, VIEWS):
        env = gym.make(env_id, observation=view, actions="absolute", **board)
        yield env, lambda seen, info: (info["action_mask"] + 1.01 * rng.random(4)).argmax()


def games_of_other_rules():
    boards = {}, {"wrap": True, "start": (2, 0)}, {"walls": [(1, 2), (3, 0)]}, {"food": [(0, 1), (2, 2), (0, 0)] * 5}
    rules = itertools.product(boards, (1, 2, 3), ("safe", "fatal"), ("absolute", "arrows"))
    for (board, length, tail, actions), view in zip(rules, itertools.cycle([*VIEWS, "window"])):
        env = naive.snake(5, 4, start_length=length, tail=tail, actions=actions, observation=view, **board)
        yield env, lambda seen, info: (info["action_mask"] + 1.01 * rng.random(4)).argmax()


def ladders_games(env_id):
    boards = [Board(60, {59: 2, 60: 31}, {1: 30, 30: 60}, 0, finish) for finish in ("exact", "bounce", "overshoot")]
    for kwargs in [{}, {"size": 9}] if env_id == naive.RANDOM else [{}, *({"board": board} for board in boards)]:
        env = gym.make(env_id, **kwargs)
        yield env, lambda seen, info, n=env.action_space.n: rng.integers(n)


SOAKS = {
    naive.SNAKE: (naive.check_snake_episode, snake_games()),
    "Snake with walls": (naive.check_snake_episode, walled_games(naive.SNAKE)),
    "Snake under other rules": (naive.check_snake_episode, games_of_other_rules()),
    naive.MAZE: (naive.check_snake_episode, walled_games(naive.MAZE)),
    **{env_id: (naive.check_ladders_episode, ladders_games(env_id)) for env_id in naive.IDS[1:]},
}
for name, (check, source) in SOAKS.items():
    games, moves, memory = list(source), 0, []
    for tenth in range(1, 11):
        while moves < MOVES * tenth // 10:
            moves += sum(check(env, choose, int(rng.integers(2**32))) for env, choose in games)
        memory.append(psutil.Process().memory_info().rss / 2**20)
    print(f"{name}: {moves:,} moves agree; MB after each tenth:", *(f"{each:.0f}" for each in memory), flush=True)
    assert memory[-1] - memory[0] < MAX_GROWTH_MB
