"""Train with plain Stable-Baselines3, and score the model. Usage: train_with_sb3.py [STEPS]"""

import sys

import gymnasium as gym
from stable_baselines3 import PPO

import snake_agents
import snake_env  # noqa: F401

steps = int(sys.argv[1]) if len(sys.argv) > 1 else 500_000

# gym.make(...) would do as well. The native batch is faster.
batch = snake_agents.BatchVecEnv("snake_env/Snake-6x6-v1", 64)
model = PPO("MlpPolicy", batch, n_steps=64, batch_size=512, n_epochs=3, learning_rate=2e-3, seed=0)
model.learn(steps)

print(snake_agents.evaluate(model, gym.make("snake_env/Snake-6x6-v1"), episodes=200))
