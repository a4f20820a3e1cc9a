"""One of every kind of page. Each function writes its page to a path."""

from dataclasses import replace

import gymnasium as gym
import naive
import numpy as np

from snake_agents import SuiteResults, evaluate
from snake_agents.report.page import write_report
from snake_agents.suite import tasks

DEAD_END = ["........", ".#.#....", ".###....", "........", "........"]
CURVE = [
    {"steps": 1000, "win_rate": 0.0, "mean_moves": None, "score": 0.0, "mean_food": 3.0, "oracle_version": 1},
    {"steps": 2000, "win_rate": 0.5, "mean_moves": 50.0, "score": 0.4, "mean_food": 9.0, "oracle_version": 1},
]


def full_suite(path):
    runs = []
    for task in tasks.FULL:
        for seed in range(3):
            figures = {"score": 0.0, "win_rate": 0.0, "mean_moves": None, "mean_food": 10.0 + seed}
            if "ladders" in task.name:
                figures = {"score": 0.8 + seed / 50, "win_rate": 1.0, "mean_moves": 9.0}
            about = {"task": task.name, "seed": seed, "games": task.games, "masks": False, "steps": task.steps}
            runs.append({**about, **figures, "seconds": 1.0, "warnings": []})
    SuiteResults(name="my_algorithms.ppo:train", suite=tasks.VERSION, runs=runs, versions={}, settings=None).write_html(
        path
    )


def advice(path):
    evaluate(lambda seen: 0, naive.snake(4, 4), 20).write_html(path)


def warnings(path):
    evaluate("cycle", naive.snake(4, 4, patience=12), 40).write_html(path)


def table(path):
    env = gym.make(naive.DICE)
    noise = np.random.default_rng(0).normal(0, 0.3, (101, 4))
    evaluate(env.unwrapped.optimal_values()[1] + noise, env).write_html(path)


def group_of_seeds(path):
    cards = [evaluate(name, naive.snake(4, 4), 30) for name in ("planner", "bfs", "optimal")]
    seeds = [replace(card, agent=f"mine/seed-{seed}", learning_curve=CURVE) for seed, card in enumerate(cards)]
    write_report(path, {"mine": seeds, "cycle": [evaluate("cycle", naive.snake(4, 4), 30)]})


def large_board(path):
    evaluate("cycle", naive.snake(20, 20), 3).write_html(path)


def lucky_lead(path):
    planner, optimal = (evaluate(name, naive.snake(4, 4), 20) for name in ("planner", "optimal"))
    planner.write_html(path, [optimal])


def map_with_no_score(path):
    evaluate("bfs", gym.make("snake_env/Snake-v1", walls=DEAD_END), 20).write_html(path)


def ladders(path):
    evaluate("random", gym.make("snake_env/SnakesAndLadders-v1"), 10).write_html(path)


WHAT_EACH_SAYS = {
    full_suite: "where its rank is lowest",
    advice: "What to try next",
    warnings: "patience of 12",
    table: "Its choice is optimal on",
    group_of_seeds: "the mean of its runs",
    large_board: "the mean of 80 episodes",
    lucky_lead: "which could be luck",
    map_with_no_score: "so there is no score",
    ladders: "the typical one is in the middle",
}
