"""The food that SB3's PPO and DQN eat on Snake-v1 with no tuning. Usage: defaults.py [PPO] [DQN]"""

import sys

import gymnasium as gym
import numpy as np
import torch
from stable_baselines3 import DQN, PPO

import snake_agents
import snake_env  # noqa: F401

ENV_ID, STEPS, GAMES, SEED = "snake_env/Snake-v1", 100_000, 200, 0
ALGORITHMS = {"PPO": PPO, "DQN": DQN}

torch.set_num_threads(1)
for name in sys.argv[1:] or ALGORITHMS:
    model = ALGORITHMS[name]("MlpPolicy", gym.make(ENV_ID), seed=SEED).learn(STEPS)
    env, meals = gym.make(ENV_ID), []
    for seed in snake_agents.game_seeds(SEED, GAMES):
        observation, info = env.reset(seed=seed)
        terminated = truncated = False
        while not (terminated or truncated):
            action, _ = model.predict(observation, deterministic=True)
            observation, _, terminated, truncated, info = env.step(action)
        meals.append(info["food_eaten"])
    error = np.std(meals, ddof=1) / np.sqrt(GAMES)
    print(f"{name}: {np.mean(meals):.1f} food (standard error {error:.1f}) in {GAMES} games", flush=True)
