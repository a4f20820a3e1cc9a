"""The trials of a scorecard's advice in docs/scoring.md: an SB3 agent before and after it follows each piece.

    python benchmarks/advice.py [FOLDER]

Models are kept in FOLDER, if one is given, and are not trained again.
"""

import sys
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

import gymnasium as gym
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3 import PPO

from snake_agents import Scorecard, evaluate

SIDE, STEPS, GAMES, SEED = 8, 50_000, 200, 0


class Setup(NamedTuple):
    observation: str
    actions: str
    masks: bool
    deterministic: bool = True


FIRST_TRY = Setup("grid", "absolute", masks=False)
WINDOW = Setup("window", "relative", masks=False)
MASKED_WINDOW = WINDOW._replace(masks=True)
MASKED_GRID = FIRST_TRY._replace(masks=True)
TRIALS = {
    "a view from the head": (FIRST_TRY, WINDOW),
    "masks": (WINDOW, MASKED_WINDOW),
    "a view that shows traps": (Setup("features", "relative", masks=True), MASKED_WINDOW),
    "streets": (MASKED_WINDOW, MASKED_WINDOW._replace(actions="streets")),
    "sampling": (MASKED_GRID, MASKED_GRID._replace(deterministic=False)),
}


def environment(setup: Setup) -> gym.Env:
    return gym.make("snake_env/Snake-v0", width=SIDE, height=SIDE, observation=setup.observation, actions=setup.actions)


def trained(setup: Setup, folder: Path) -> Any:
    algorithm = MaskablePPO if setup.masks else PPO
    path = folder / f"{algorithm.__name__}-{setup.observation}-{setup.actions}.zip"
    if not path.exists():
        algorithm("MlpPolicy", environment(setup), seed=SEED, device="cpu").learn(STEPS).save(path)
    return algorithm.load(path, device="cpu")


def summary(card: Scorecard) -> str:
    low, high = card.intervals["mean_food"]
    return f"food {card.mean_food:.1f} ({low:.1f}-{high:.1f}), won {card.win_rate:.0%}, {card.causes}"


def main(folder: Path) -> None:
    for name, setups in TRIALS.items():
        before, after = (
            evaluate(trained(setup, folder), environment(setup), GAMES, deterministic=setup.deterministic)
            for setup in setups
        )
        print(name, f"before: {summary(before)}", *before.advice, f"after: {summary(after)}", sep="\n  ", flush=True)


if __name__ == "__main__":
    torch.set_num_threads(1)
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if len(sys.argv) > 1 else scratch))
