"""Make an environment, and play one game with random moves that do not lose at once."""

import gymnasium as gym

from snake_env import Ending  # Importing snake_env registers the ids.

env = gym.make("snake_env/Snake-v1", width=8, height=6, render_mode="ansi")
observation, info = env.reset(seed=0)
env.action_space.seed(0)
terminated = truncated = False
while not (terminated or truncated):
    action = env.action_space.sample(info["action_mask"])
    observation, reward, terminated, truncated, info = env.step(action)

print(env.render())
print(f"ending: {Ending(info['ending']).name}, food: {info['food_eaten']}")
