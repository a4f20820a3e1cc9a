"""A whole course project: your own observation and reward beside two of ours, with three seeds each.

    python examples/experiment.py [STEPS] [FOLDER]

It writes a figure of the learning curves, a table, a report, a GIF of the best variant, and each agent's scorecard.
"""

import argparse
from functools import partial
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import DummyVecEnv

import snake_agents
import snake_env  # noqa: F401

SEEDS, AT_ONCE = (0, 1, 2), 16
make_snake = partial(gym.make, "snake_env/Snake-v1", width=8, height=8)
RAYS = [(-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1)]  # (down, right), clockwise from up


class Rays(gym.ObservationWrapper):
    """Eight rays from the head, the first straight ahead: how near is an obstacle, and does the food come first?"""

    def __init__(self, env: gym.Env) -> None:
        super().__init__(env)
        self.observation_space = gym.spaces.Box(0, 1, (len(RAYS), 2), np.float32)

    def observation(self, observation: Any) -> np.ndarray:
        game = self.unwrapped
        body, food, heading = game.position
        obstacles, seen = {*body, *game.walls}, np.zeros((len(RAYS), 2), np.float32)
        for ray in range(len(RAYS)):
            down, right = RAYS[(2 * heading + ray) % len(RAYS)]
            row, col, steps = body[0][0] + down, body[0][1] + right, 1
            while 0 <= row < game.height and 0 <= col < game.width and (row, col) not in obstacles:
                if (row, col) == food:
                    seen[ray, 1] = 1
                row, col, steps = row + down, col + right, steps + 1
            seen[ray, 0] = 1 / steps
        return seen


class NearingReward(gym.Wrapper):
    """Adds 0.1 for a move towards the food, and takes 0.1 for a move away from it."""

    def step(self, action: int) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        body, food, _ = self.unwrapped.position
        observation, reward, terminated, truncated, info = self.env.step(action)
        head = self.unwrapped.position.body[0]
        nearer = distance(body[0], food) - distance(head, food)
        return observation, reward + 0.1 * nearer, terminated, truncated, info


def distance(one: tuple[int, int], other: tuple[int, int]) -> int:
    return abs(one[0] - other[0]) + abs(one[1] - other[1])


VARIANTS = {
    "rays": lambda: Rays(make_snake()),
    "rays and nearing": lambda: NearingReward(Rays(make_snake())),
    "features": partial(make_snake, observation="features"),
    "window": partial(make_snake, observation="window"),
}


def train_and_score(variant: str, steps: int, seed: int) -> tuple[PPO, snake_agents.Scorecard]:
    training, testing = (DummyVecEnv([VARIANTS[variant]] * AT_ONCE) for _ in range(2))
    callback = snake_agents.OracleCallback(testing, every=steps // 6, episodes=4 * AT_ONCE)
    model = PPO("MlpPolicy", training, learning_rate=2e-3, n_steps=64, batch_size=256, n_epochs=5, seed=seed)
    model.learn(steps, callback)
    return model, snake_agents.evaluate(model, testing, episodes=10 * AT_ONCE, curve=callback.curve)


def main(steps: int, folder: Path) -> None:
    models, cards = {}, {variant: [] for variant in VARIANTS}
    for variant in VARIANTS:
        (folder / variant).mkdir(parents=True, exist_ok=True)
        for seed in SEEDS:
            models[variant], card = train_and_score(variant, steps, seed)
            card.save(folder / variant / f"seed-{seed}.json")
            cards[variant].append(card)
            print(f"{variant}, seed {seed}: food {card.mean_food:.1f}", flush=True)

    comparison = snake_agents.compare(cards)
    print(comparison)
    comparison.plot().savefig(folder / "curves.png", dpi=150)
    (folder / "table.md").write_text(comparison.to_markdown(), encoding="utf-8")
    comparison.write_html(folder / "report.html")
    best = next(iter(comparison))
    snake_agents.watch(models[best], VARIANTS[best]()).save(folder / "best.gif")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Compare four observations and rewards, with three seeds each.")
    parser.add_argument("steps", nargs="?", type=int, default=49_152, help="how long to train each agent")
    parser.add_argument("folder", nargs="?", type=Path, default="runs/experiment", help="where the results go")
    torch.set_num_threads(1)
    main(**vars(parser.parse_args()))
