"""Runs `diagnose` on sound learners, or on learners with a planted bug, and prints each verdict and the totals.

Examples:
  diagnosis.py bugs --seeds 101 102 --only "^second"
  diagnosis.py sound --seeds 100 --only "on Pendulum" --most-seconds 120

Students' scripts that build their own class were tried by hand, with `snake-env diagnose -- python SCRIPT`, for a
minute or until the first puzzle's verdict. These repositories on GitHub passed it: Anton-Gasse/Snake, Encrux/snake_ai,
Fozzyack/AI_Testing, HenriPett/rf_snake_game, O-ElAli/snake_DQL, Preet869/snake-rl-ppo, RomainBoquet/snake-RL,
stanisi/play_snake_2, and two scripts of huseinamb/2d_deep_rl. These were too slow: belminmulahusic/AI-snake-game,
CyronixXmenX/Snake-RL and MoggoCodes/Snake_RL. These did not train: Neloy262/Snake-game, maks-piotr/Gym-Snake-Env and
TobiasgutPrivat/Doodle-Jump-Bot.
"""

import argparse
import contextlib
import io
import re
import signal
import sys
import tempfile
import time
from collections import Counter
from functools import partial
from pathlib import Path
from typing import Any

import bugs
import gymnasium as gym
import numpy as np

import snake_agents
from snake_agents.diagnosis.faults import KINDS
from snake_agents.training.algorithms import Algorithm

HERE = Path(__file__).resolve().parent
STOPPED = "stopped with no finding"


def q_learning(env_id: str, steps: int, seed: int) -> np.ndarray:
    env, rng = gym.make(env_id), np.random.default_rng(seed)
    table = np.zeros((env.observation_space.n, env.action_space.n))
    state, _ = env.reset(seed=seed)
    for _ in range(steps):
        action = rng.integers(env.action_space.n) if rng.random() < 0.1 else table[state].argmax()
        after, reward, terminated, truncated, _ = env.step(action)
        table[state, action] += 0.1 * (reward + 0.99 * table[after].max() * (not terminated) - table[state, action])
        state = env.reset()[0] if terminated or truncated else after
    return table


def ppo_in_subprocesses(env_id: str, steps: int, seed: int) -> Any:
    from stable_baselines3 import PPO
    from stable_baselines3.common.vec_env import SubprocVecEnv

    with contextlib.closing(SubprocVecEnv([partial(gym.make, env_id)] * 2)) as envs:
        return PPO("MlpPolicy", envs, seed=seed).learn(steps)


def script(name: str, *words: str) -> list[str]:
    return [sys.executable, str(HERE / name), "{seed}", *words]


SMALL = {"policy_kwargs": {"net_arch": [64, 64]}, "batch_size": 64}
"""SAC and TD3 are several times as quick with these."""
STOCK = {"CartPole-v1": ("PPO", "A2C", "DQN"), "Pendulum-v1": ("PPO", "A2C", "SAC", "TD3", "DDPG")}
SOUND: dict[str, Any] = {
    "Q-learning": q_learning,
    **{f"one-file {name}": partial(bugs.train_with, name, {}) for name in ("PPO", "DQN", "DDPG")},
    **{name: partial(bugs.train_with, name, {}) for name in ("second PPO", "second DQN")},
    "SB3's PPO": "ppo",
    "SB3's A2C": "a2c",
    "SB3's DQN": "dqn",
    "SB3's continuous PPO": "ppo",
    "small SAC": Algorithm("sac", SMALL),
    "small TD3": Algorithm("td3", SMALL),
    "a table that counts steps to the time limit": script("sound_scripts.py", "counts"),
    "a table that saves in hidden and outer folders": script("sound_scripts.py", "saves"),
    "a table with a fixed action bound": script("sound_scripts.py", "fixed"),
    "PPO in SubprocVecEnv": ppo_in_subprocesses,
    "slow REINFORCE": script("slow_reinforce.py"),
    "stock PPO on Pendulum-v1 in 6": script("sound_scripts.py", "stock", "PPO", "Pendulum-v1", "6"),
}
for env_id, algorithms in STOCK.items():
    for algorithm in algorithms:
        for count in "1", "8":
            words = "stock", algorithm, env_id, count
            SOUND[f"stock {algorithm} on {env_id} in {count}"] = script("sound_scripts.py", *words)
FORMS = {
    "Q-learning": {"discrete": True},
    "one-file DDPG": {"continuous": True},
    "SB3's continuous PPO": {"continuous": True},
}


def outcome(learner: Any, seed: int, most_seconds: int, **form: bool) -> str:
    """The first finding, or why there is none. Time runs out as if by Ctrl-C, which prints the verdicts so far."""
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.alarm(most_seconds)
    try:
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            result = snake_agents.diagnose(learner, seed, progress=False, **form)
    except KeyboardInterrupt:
        if signal.alarm(0) or not most_seconds:
            raise
        return next((kind for kind in KINDS if printed.getvalue().startswith(f"{kind}:")), STOPPED)
    signal.alarm(0)
    return result.findings[0].kind if result.findings else "passed" if result.passed else "not judged"


def false_alarms(only: str, seeds: list[int], most_seconds: int) -> None:
    print("| Learner | Seed | Verdict | Time |\n|---|---|---|---|")
    totals: Counter[str] = Counter()
    for seed in seeds:
        for name in filter(re.compile(only).search, SOUND):
            start = time.perf_counter()
            found = outcome(SOUND[name], seed, most_seconds, **FORMS.get(name, {}))
            totals[found] += 1
            print(f"| {name} | {seed} | {found} | {time.perf_counter() - start:.0f} s |", flush=True)
    print(f"Of {totals.total()}:", ", ".join(f"{count} {found}" for found, count in totals.items()))


def planted(only: str, seeds: list[int], most_seconds: int) -> None:
    print("| Learner | The bug: it | Should be | First finding |\n|---|---|---|---|")
    chosen = [bug for bug in bugs.BUGS if re.search(only, f"{bug.learner} {bug.words}")]
    caught = named = 0
    for bug in chosen:
        train = partial(bugs.train_with, bug.learner, bug.changes)
        firsts = [outcome(train, seed, most_seconds, continuous=bug.learner == "DDPG") for seed in seeds]
        caught += sum(first in KINDS for first in firsts)
        named += firsts.count(bug.kind)
        print(f"| {bug.learner} | {bug.words} | {bug.kind} | {', '.join(firsts)} |", flush=True)
    print(f"Of {len(chosen) * len(seeds)}, {caught} got a finding, and {named} the right one first.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["bugs", "sound"])
    parser.add_argument("--seeds", type=int, nargs="+", default=[100])
    parser.add_argument("--only", default="", help="a regular expression for the rows to run")
    parser.add_argument("--most-seconds", type=int, default=0, help="stop each diagnosis after so long")
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as root:
        for folder in "models", "code/project/.checkpoints":
            Path(root, folder).mkdir(parents=True)
        with contextlib.chdir(Path(root, "code/project")):
            (planted if asked.what == "bugs" else false_alarms)(asked.only, asked.seeds, asked.most_seconds)
