"""Saving and restoring states on 10 × 10, with the grid view and snakes of length 50."""

import gymnasium as gym
import numpy as np
from timing import GRID, SNAKE, Trial, alternate

START = {"length": 50}
GAMES, REPEATS = 4096, 20


def save_and_restore() -> Trial:
    env = gym.make(SNAKE, **GRID).unwrapped
    env.reset(seed=0, options=START)

    def trial() -> int:
        for _ in range(1000):
            env.set_state(env.get_state())
        return 1000

    return trial


def restore_and_step() -> Trial:
    """A layer of a search: pick parents, restore them with fresh food, and make a move that does not lose."""
    env = gym.make_vec(SNAKE, GAMES, **GRID)
    env.reset(seed=0, options=START)
    states, parents = env.get_state(), np.random.default_rng(0).integers(GAMES, size=GAMES)
    actions = env.action_masks().argmax(axis=1)[parents]

    def trial() -> int:
        for seed in range(REPEATS):
            env.set_state(states[parents], seed=seed)
            env.step(actions)
        return REPEATS * GAMES

    return trial


if __name__ == "__main__":
    rates = alternate({"single": save_and_restore(), "batch": restore_and_step()})
    print(f"saving and restoring one game: {1e6 / np.median(rates['single']):.1f} microseconds")
    print(f"restoring and stepping {GAMES:,} games: {np.median(rates['batch']) / 1e6:.1f}M games a second")
