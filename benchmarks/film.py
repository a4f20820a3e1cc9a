"""Times a film of 600 moves on 32 × 24, beyond the play of its agent."""

import tempfile
import time
from pathlib import Path

import gymnasium as gym

import snake_agents
import snake_env  # noqa: F401

with tempfile.TemporaryDirectory() as folder:
    for attempt in "first, with any compiling", "second":
        env = gym.make("snake_env/Snake-v1", width=32, height=24, max_episode_steps=600)
        start = time.perf_counter()
        film = snake_agents.watch("bfs", env)
        played = time.perf_counter()
        film.save(Path(folder, "game.gif"))
        print(f"{attempt}: {film}; play {played - start:.2f} s, GIF {time.perf_counter() - played:.2f} s")
