"""Times every public call and command on a small and a large input, each beside a neighbour.

A group's first call is the neighbour of the others. A call whose multiple of it is far greater on the large input
than on the small one grows faster than its job. `play` waits for keys, so only its pictures are timed.

Examples:
  calls.py
  calls.py --only "log|commands"
"""

import argparse
import contextlib
import copy
import os
import pickle
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import count, cycle
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np
from timing import SNAKE

import snake_agents as agents
import snake_env

Calls = dict[str, Callable[[], Any]]
LADDERS, DICE = "snake_env/SnakesAndLadders-v1", "snake_env/SnakesAndLaddersDice-v1"
ONE_FILE_PPO = Path(__file__).resolve().parent.parent / "examples" / "cleanrl_style_ppo.py"
LONG_ENOUGH = 0.05
"""A quicker call is repeated for so many seconds."""
NEW_FOLDERS = (f"out-{number}" for number in count())
evaluate = partial(agents.evaluate, progress=False)


def stepper(env: gym.Env, actions: Any) -> Callable[[], None]:
    env.reset(seed=3)
    turns = cycle(actions)

    def step() -> None:
        _, _, terminated, truncated, _ = env.step(next(turns))
        if terminated or truncated:
            env.reset()

    return step


def one_snake(side: int) -> Calls:
    make = partial(gym.make, SNAKE, width=side, height=side + 2)
    env, pictures, text, half = make().unwrapped, make(render_mode="rgb_array"), make(render_mode="ansi"), side**2 // 2
    for each in env, pictures, text:
        each.reset(seed=3, options={"length": half})
    state, blunder = env.get_state(), {"position": env.position._asdict()}
    return {
        "step": stepper(make(), [0, 1, 0, 0, 1]),
        "step, fatal tail and arrows": stepper(make(start_length=3, tail="fatal", actions="arrows"), [2, 3, 0, 1]),
        "step, flood": stepper(make(observation="flood"), [0, 1, 0, 0, 1]),
        "step, pixels": stepper(make(observation="pixels"), [0, 1, 0, 0, 1]),
        "step, maze": stepper(gym.make("snake_env/SnakeMaze-v0", width=side, height=side + 2), [0, 1, 0, 0, 1]),
        "TextEnv.step": stepper(agents.TextEnv(make()), ["Answer: straight", "Answer: right"]),
        "make": make,
        "reset to a length": partial(make().reset, options={"length": half}),
        "reset to a position": partial(make().reset, options=blunder),
        "position": lambda: env.position,
        "action_masks": env.action_masks,
        "get_state": env.get_state,
        "set_state": partial(env.set_state, state),
        "deepcopy": partial(copy.deepcopy, env),
        "pickle": lambda: pickle.loads(pickle.dumps(env)),
        "render, text": text.render,
        "render, picture": pictures.render,
        "draw": partial(agents.draw, blunder["position"], env),
    }


def many_snakes(games: int) -> Calls:
    make = partial(gym.make_vec, SNAKE, games, width=5, height=4)
    moving, still, same_step = make(), make(), make(autoreset_mode="SameStep")
    for each in moving, still, same_step:
        each.reset(seed=3, options={"length": 8})
    for_sb3, actions = agents.BatchVecEnv(SNAKE, games, width=5, height=4), np.arange(games) % 3
    for_sb3.reset()
    states, seen, agent = still.get_state(), moving.step(actions)[0], agents.load("snake-plain", still)
    return {
        "step": partial(moving.step, actions),
        "step, same-step resets": partial(same_step.step, actions),
        "BatchVecEnv.step": partial(for_sb3.step, actions),
        "make_vec": make,
        "reset with a seed": partial(moving.reset, seed=5),
        "reset to a length": partial(moving.reset, options={"length": 8}),
        "position": lambda: still.position,
        "heads and foods": lambda: (still.heads, still.foods),
        "bodies": lambda: still.bodies,
        "action_masks": still.action_masks,
        "get_state": still.get_state,
        "set_state": partial(still.set_state, states),
        "regrets": partial(agents.regrets, still),
        "a shipped agent's predict": partial(agent.predict, seen),
    }


def solved_snake(width: int) -> Calls:
    env = gym.make(SNAKE, width=width, height=4, observation="grid")
    env.reset(seed=3)
    model, solution = env.unwrapped.exact_model(), snake_env.solve_snake(width, 4)
    return {
        "step": stepper(gym.make(SNAKE, width=width, height=4), [0, 1, 0, 1]),
        "regrets": partial(agents.regrets, env),
        "solve_snake, from the cache": partial(snake_env.solve_snake, width, 4),
        "action_values": partial(solution.action_values, [(1, 1), (1, 0)], (0, 0)),
        "SnakeGame, made and moved": lambda: snake_env.SnakeGame(width, 4, [(0, 1)]).move("R"),
        "exact_model": env.unwrapped.exact_model,
        "optimal_values": partial(model.optimal_values, 0.9),
    }


def ladders(size: int) -> Calls:
    board = snake_env.Board.random(3, size=size)
    board.save("board.json")
    env, dice = gym.make(LADDERS, board=board, render_mode="rgb_array"), gym.make(DICE, board=board)
    dice.reset(seed=3)
    step, table = stepper(env, [1, 4, 5, 2]), dice.unwrapped.optimal_values()[1]
    return {
        "fewest_rolls": partial(snake_env.fewest_rolls, board),
        "shortest_route": partial(snake_env.shortest_route, board),
        "snakes_and_ladders": partial(snake_env.snakes_and_ladders, board.snakes, board.ladders, size),
        "expected_rolls": partial(snake_env.expected_rolls, board),
        "game_length": partial(snake_env.game_length, board),
        "Board.random": partial(snake_env.Board.random, 4, size=size),
        "Board.save": partial(board.save, "board.json"),
        "Board.load": partial(snake_env.Board.load, "board.json"),
        "make": partial(gym.make, LADDERS, board=board),
        "step": step,
        "step and picture": lambda: (step(), env.render()),
        "regrets, dice": partial(agents.regrets, dice),
        "make and P, dice": lambda: gym.make(DICE, board=board).unwrapped.P,
        "optimal_values, dice": partial(dice.unwrapped.optimal_values, 0.9),
        "evaluate a table, dice": partial(evaluate, table, dice),
    }


def scoring(episodes: int) -> Calls:
    env, fatal = gym.make(SNAKE, width=8, height=8), gym.make(SNAKE, width=5, height=4, tail="fatal", start_length=3)
    card = evaluate("bfs", env, episodes, seed=3)
    card.save("card.json")
    return {
        "evaluate a baseline": partial(evaluate, "bfs", env, episodes, seed=4),
        "evaluate with regrets": partial(evaluate, "bfs", fatal, episodes, seed=4),
        "evaluate a function": partial(evaluate, lambda seen: 0, env, episodes, seed=4),
        "evaluate a batched function": partial(evaluate, zeros_for, env, episodes, seed=4, batched=True),
        "evaluate a shipped agent": partial(evaluate, "snake-plain", env, episodes, seed=4),
        "game_seeds": partial(agents.game_seeds, 3, episodes),
        "print": partial(str, card),
        "save": partial(card.save, "card.json"),
        "Scorecard.load": partial(agents.Scorecard.load, "card.json"),
        "write_csv and to_markdown": lambda: (card.write_csv("card.csv"), card.to_markdown()),
        "write_html": partial(card.write_html, "card.html"),
    }


def zeros_for(observations: np.ndarray) -> np.ndarray:
    return np.zeros(len(observations), np.int64)


def comparing(runs: int) -> Calls:
    card = evaluate("bfs", gym.make(SNAKE, width=8, height=8), 50)
    card = replace(card, learning_curve=[{**card.records()[0], "steps": steps} for steps in range(1, 9)])
    groups = {name: [replace(card, mean_food=20 + run / runs) for run in range(runs)] for name in "abcd"}
    comparison = agents.compare(groups)
    return {
        "to_dict of each card": lambda: [each.to_dict() for cards in groups.values() for each in cards],
        "compare": partial(agents.compare, groups),
        "print": partial(str, comparison),
        "plot": comparison.plot,
        "write_html": partial(comparison.write_html, "groups.html"),
    }


def films(side: int) -> Calls:
    env = gym.make(SNAKE, width=side, height=side)
    film = agents.watch("cycle", env)
    return {
        "evaluate one episode": partial(evaluate, "cycle", env, 1, baselines=[]),
        "watch": partial(agents.watch, "cycle", env),
        "save the film": partial(film.save, "film.gif"),
    }


def language(questions: int) -> Calls:
    env = agents.TextEnv(gym.make(SNAKE, width=5, height=4))
    asked, step = agents.questions(env, questions, seed=3), stepper(env, ["Answer: straight", "Answer: right"])
    return {
        "as many steps of TextEnv": lambda: [step() for _ in asked],
        "questions": partial(agents.questions, env, questions, seed=4),
        "questions, random ladders": partial(agents.questions, gym.make(LADDERS.replace("-", "Random-")), questions),
        "grade each": lambda: [agents.grade(each, "It looks clear.\nAnswer: left") for each in asked],
        "quiz": partial(agents.quiz, lambda prompt: "Answer: left", env, questions),
    }


def log(episodes: int) -> Calls:
    env, played = gym.make(SNAKE, width=8, height=8, observation="grid", start_length=3), []
    agent = agents.load("bfs", env)
    for seed in range(min(episodes, 20)):
        (seen, _), positions, is_over = env.reset(seed=seed), [], False
        positions.append(env.unwrapped.position)
        while not is_over:
            seen, _, terminated, truncated, _ = env.step(agent.predict(seen)[0])
            positions.append(env.unwrapped.position)
            is_over = terminated or truncated
        played.append(positions)

    def logged() -> agents.GameLog:
        made = agents.GameLog(8, 8, order="row-col", tail="safe")
        for episode in range(episodes):
            for body, food, _ in played[episode % len(played)]:
                made.see(body, food)
            made.end()
        return made

    whole = logged()
    return {
        "see and end": logged,
        "card": whole.card,
        "save": partial(whole.save, "log.jsonl.gz"),
        "GameLog.load": partial(agents.GameLog.load, "log.jsonl.gz"),
    }


def training(steps: int) -> Calls:
    from stable_baselines3 import PPO

    small = {"env_kwargs": {"width": 5, "height": 4}, "checkpoints": 1, "check_games": 20, "progress": False}

    def learn(callback: Any = None) -> None:
        PPO("MlpPolicy", agents.BatchVecEnv(SNAKE, 64), n_steps=64, batch_size=1024, n_epochs=1).learn(steps, callback)

    return {
        "SB3's PPO": learn,
        "with OracleCallback": lambda: learn(agents.OracleCallback(gym.make(SNAKE), every=steps // 4)),
        "train": lambda: agents.train("snake", next(NEW_FOLDERS), steps=steps, **small),
        "train_seeds, two": lambda: agents.train_seeds("snake", next(NEW_FOLDERS), [0, 1], steps=steps, **small),
    }


def learns_nothing(env_id: str, steps: int, seed: int) -> Callable[[Any], int]:
    return lambda seen: 0


def whole_learners(seeds: int) -> Calls:
    return {
        "run_suite, with no learning": lambda: agents.run_suite(learns_nothing, next(NEW_FOLDERS), range(seeds)),
        "diagnose the one-file PPO": lambda: [
            agents.diagnose(f"{ONE_FILE_PPO}:train", seed, progress=False) for seed in range(seeds)
        ],
    }


def commands(scale: int) -> Calls:
    def command(line: str) -> Callable[[], Any]:
        def run() -> None:
            words = line.replace("FOLDER", next(NEW_FOLDERS)).split()
            subprocess.run([Path(sys.executable).with_name("snake-env"), *words], check=True, capture_output=True)

        return run

    snake_env.Board.random(3, size=100 * scale).save("board.json")
    return {
        "Python's own first step": lambda: subprocess.run([sys.executable, "-c", FIRST_STEP], check=True),
        "--help": command("--help"),
        "evaluate": command(f"evaluate bfs --size 8x8 --episodes {100 * scale}"),
        "solve": command("solve ladders --board board.json"),
        "watch": command(f"watch bfs --size {6 + scale}x6 --out film.gif"),
        "questions": command(f"questions --game Snake-4x4-v1 --count {100 * scale} --out questions.jsonl"),
        "train": command(f"train ladders-dice --steps {10_000 * scale} --out FOLDER"),
    }


FIRST_STEP = f"import gymnasium, snake_env; env = gymnasium.make('{SNAKE}'); env.reset(); env.step(0)"
GROUPS: dict[Callable[[int], Calls], tuple[str, int, int]] = {
    one_snake: ("columns", 6, 56),
    many_snakes: ("sub-environments", 48, 6000),
    solved_snake: ("columns", 2, 4),
    ladders: ("squares", 60, 6000),
    scoring: ("episodes", 60, 1200),
    comparing: ("runs a group", 3, 60),
    films: ("columns", 6, 16),
    language: ("questions", 300, 3000),
    log: ("episodes", 60, 1200),
    training: ("steps", 65_536, 262_144),
    whole_learners: ("seeds", 1, 2),
    commands: ("times the small job", 1, 10),
}


def seconds_of(call: Callable[[], Any]) -> float:
    start, calls = time.perf_counter(), 0
    while not calls or time.perf_counter() - start < LONG_ENOUGH:
        call()
        calls += 1
    return (time.perf_counter() - start) / calls


def in_words(seconds: float) -> str:
    for unit, size in ("s", 1), ("ms", 1e-3):
        if seconds >= size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds * 1e6:.3g} µs"


def show(group: Callable[[int], Calls]) -> None:
    unit, few, many = GROUPS[group]
    for call in group(few).values():
        call()  # Compiles.
    small, large = ({name: seconds_of(call) for name, call in group(size).items()} for size in (few, many))
    neighbour = next(iter(small))
    print(
        f"\n| {group.__name__.replace('_', ' ')} | {few:,} {unit} | {many:,} | Times the first row |\n|---|---|---|---|"
    )
    for name in small:
        multiples = f"{small[name] / small[neighbour]:.3g}, {large[name] / large[neighbour]:.3g}"
        print(f"| {name} | {in_words(small[name])} | {in_words(large[name])} | {multiples} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", default="", help="a regular expression for the groups to run")
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        os.environ["SNAKE_ENV_CACHE"] = str(Path(folder, "cache"))
        for each in GROUPS:
            if re.search(asked.only, each.__name__):
                show(each)
