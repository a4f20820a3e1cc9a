"""The tables in docs/diagnose.md. Usage: diagnosis.py bugs|sound [FIRST_SEED] [SEEDS] [NAME...]

`bugs` plants each bug of bugs.py, and `sound` counts the false alarms of sound learners.
"""

import sys
import time
from functools import partial
from typing import Any

import bugs
import gymnasium as gym
import numpy as np

import snake_agents
from snake_agents.training.algorithms import Algorithm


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


SMALL = {"policy_kwargs": {"net_arch": [64, 64]}, "batch_size": 64}
"""SAC and TD3 are several times as quick with these."""
SOUND: dict[str, Any] = {
    "Q-learning": q_learning,
    "one-file PPO": partial(bugs.train_with, "PPO", {}),
    "one-file DQN": partial(bugs.train_with, "DQN", {}),
    "SB3's PPO": "ppo",
    "SB3's A2C": "a2c",
    "SB3's DQN": "dqn",
    "one-file DDPG": partial(bugs.train_with, "DDPG", {}),
    "SB3's continuous PPO": "ppo",
    "SB3's SAC": "sac",
    "SB3's TD3": "td3",
    "small SAC": Algorithm("sac", SMALL),
    "small TD3": Algorithm("td3", SMALL),
}
FORMS = {
    "Q-learning": {"discrete": True},
    "one-file DDPG": {"continuous": True},
    "SB3's continuous PPO": {"continuous": True},
}


def false_alarms(seeds: range, chosen: list[str]) -> None:
    print("| Learner | No finding | Passed | Median time |\n|---|---|---|---|")
    for name in chosen or SOUND:
        clean, passed, seconds = 0, 0, []
        for seed in seeds:
            start = time.perf_counter()
            result = snake_agents.diagnose(SOUND[name], seed, progress=False, **FORMS.get(name, {}))
            seconds.append(time.perf_counter() - start)
            clean += not result.findings
            passed += result.passed
            print(name, seed, repr(result), f"{seconds[-1]:.0f} s", file=sys.stderr, flush=True)
        print(f"| {name} | {clean} of {len(seeds)} | {passed} | {np.median(seconds):.0f} s |", flush=True)


def planted(seeds: range) -> None:
    print("| Learner | The bug: it | Should be | First finding |\n|---|---|---|---|")
    caught = named = 0
    for bug in bugs.BUGS:
        firsts = []
        for seed in seeds:
            train = partial(bugs.train_with, bug.learner, bug.changes)
            result = snake_agents.diagnose(train, seed, continuous=bug.learner == "DDPG", progress=False)
            firsts.append(result.findings[0].kind if result.findings else "none")
        caught += len(firsts) - firsts.count("none")
        named += firsts.count(bug.kind)
        print(f"| {bug.learner} | {bug.words} | {bug.kind} | {', '.join(firsts)} |", flush=True)
    print(f"Of {len(bugs.BUGS) * len(seeds)}, {caught} got a finding, and {named} the right one first.")


if __name__ == "__main__":
    first_seed, count = (int(word) for word in sys.argv[2:4]) if len(sys.argv) > 3 else (100, 1)
    if sys.argv[1:2] == ["sound"]:
        false_alarms(range(first_seed, first_seed + count), sys.argv[4:])
    else:
        planted(range(first_seed, first_seed + count))
