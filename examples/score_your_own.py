"""Score your own function against the exact oracle, and see where it goes wrong."""

import gymnasium as gym
import numpy as np

import snake_agents
import snake_env  # noqa: F401

env = gym.make("snake_env/Snake-4x4-v1", actions="absolute")
STEPS = np.array([(-1, 0), (0, 1), (1, 0), (0, -1)])  # up, right, down, left


def towards_the_food(observation: np.ndarray) -> int:
    body, food, _ = env.unwrapped.position
    distances = abs(body[0] + STEPS - food).sum(axis=1)
    return int(np.where(env.unwrapped.action_masks(), distances, np.inf).argmin())


print(snake_agents.evaluate(towards_the_food, env, episodes=200))
