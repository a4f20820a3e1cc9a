"""Sound training scripts, which diagnosis.py gives to `diagnose`.

Usage: sound_scripts.py SEED stock ALGORITHM ENV_ID ENVIRONMENTS, or sound_scripts.py SEED counts|saves|fixed
"""

import sys
from pathlib import Path

import gymnasium as gym
import numpy as np

STOCK_STEPS, EPISODES = 500_000, 5_000
EPSILON, LEARNING_RATE, GAMMA = 0.2, 0.1, 0.99


def stock(seed: int, algorithm: str, env_id: str, environments: str) -> None:
    import stable_baselines3
    from stable_baselines3.common.env_util import make_vec_env

    envs = make_vec_env(env_id, n_envs=int(environments))
    getattr(stable_baselines3, algorithm)("MlpPolicy", envs, seed=seed).learn(STOCK_STEPS)


def q_learning(seed: int, env: gym.Env, actions: list, counts_steps: bool = False) -> np.ndarray:
    """With `counts_steps` it tells a time limit from an ending by the episode's length, as was usual in old gym."""
    rng, table = np.random.default_rng(seed), np.zeros((env.observation_space.n, len(actions)))
    env.reset(seed=seed)
    for _ in range(EPISODES):
        (state, _), steps, is_over = env.reset(), 0, False
        while not is_over:
            action = rng.integers(len(actions)) if rng.random() < EPSILON else table[state].argmax()
            after, reward, terminated, truncated, _ = env.step(actions[action])
            steps, is_over = steps + 1, terminated or truncated
            if counts_steps:
                terminated = is_over and steps != env.spec.max_episode_steps
            target = reward + GAMMA * table[after].max() * (not terminated)
            table[state, action] += LEARNING_RATE * (target - table[state, action])
            state = after
    return table


def counts(seed: int) -> None:
    q_learning(seed, gym.make("FrozenLake-v1"), [0, 1, 2, 3], counts_steps=True)


def saves(seed: int) -> None:
    """It expects both folders to be there. diagnosis.py makes them."""
    for folder in ".checkpoints", "../../models":
        Path(folder, "seed.txt").write_text(str(seed))
    q_learning(seed, gym.make("FrozenLake-v1"), [0, 1, 2, 3])


class Rail(gym.Env):
    """Its action is a push sideways, which the rail fixes at 0, and a push along."""

    observation_space = gym.spaces.Discrete(20)
    action_space = gym.spaces.Box(np.float32([0, -1]), np.float32([0, 1]))

    def reset(self, *, seed: int | None = None, options: dict | None = None) -> tuple:
        super().reset(seed=seed)
        self.place = 10
        return self.place, {}

    def step(self, action: np.ndarray) -> tuple:
        self.place += int(action[1])
        return self.place, float(self.place == 19), self.place in (0, 19), False, {}


def fixed(seed: int) -> None:
    gym.register("Rail-v0", Rail, max_episode_steps=100)
    q_learning(seed, gym.make("Rail-v0"), [np.float32([0, -1]), np.float32([0, 1])])


if __name__ == "__main__":
    script = {"stock": stock, "counts": counts, "saves": saves, "fixed": fixed}[sys.argv[2]]
    script(int(sys.argv[1]), *sys.argv[3:])
