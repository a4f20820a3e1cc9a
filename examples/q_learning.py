"""Tabular Q-learning on the dice game, beside the exact V* and Q*."""

import gymnasium as gym
import numpy as np

import snake_agents
import snake_env  # noqa: F401

env = gym.make("snake_env/SnakesAndLaddersDice-v1")
v_star, q_star = env.unwrapped.optimal_values(discount=1.0)
q, visits = np.zeros_like(q_star), np.zeros_like(q_star)
rng = np.random.default_rng(0)

start, _ = env.reset(seed=0)
for episode in range(1, 10_001):
    square, _ = env.reset()
    terminated = truncated = False
    while not (terminated or truncated):
        action = rng.integers(4) if rng.random() < 0.2 else q[square].argmax()
        after, reward, terminated, truncated, _ = env.step(action)
        visits[square, action] += 1
        target = reward + (0 if terminated else q[after].max())
        q[square, action] += (target - q[square, action]) / visits[square, action] ** 0.6
        square = after

    if episode in (100, 1000, 10_000):
        # Tied actions are all optimal, so compare values, not the actions themselves.
        right = np.isclose(q_star[np.arange(len(q)), q.argmax(axis=1)], v_star)[visits.any(axis=1)]
        print(
            f"{episode:6} games: V(start) {q[start].max():6.2f} against {v_star[start]:.2f},",
            f"optimal on {right.mean():.0%} of squares, exact score {snake_agents.evaluate(q, env).score:.3f}",
        )
