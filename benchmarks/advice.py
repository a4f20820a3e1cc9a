"""The trials of a scorecard's advice: an SB3 agent before and after it follows each piece.

    python benchmarks/advice.py [FOLDER]

Each is one training seed, so a small gain may be luck. Models are kept in FOLDER, if one is given, and are not
trained again.
"""

import sys
import tempfile
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import gymnasium as gym
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3 import PPO

from snake_agents import BatchVecEnv, Scorecard, evaluate

STEPS, SEED = 40_000, 0
AT_ONCE, ROLLOUT = 16, 2048
"""SB3's default rollout, shared among a batch of games to save time. Every other setting is its default."""
ENV_ID = "snake_env/Snake-v1"
Size = tuple[int, int]
SMALL, LARGE = (10, 10), (32, 24)
EPISODES = {(6, 6): 200, SMALL: 200, LARGE: 50}


class Setup(NamedTuple):
    observation: str
    actions: str
    masks: bool
    deterministic: bool = True
    played_with: str | None = None
    """Another observation than the one that it was trained on."""
    trained_on: Size | None = None
    """Another board than the one that it plays."""


FIRST_TRY = Setup("grid", "absolute", masks=False)
WINDOW = Setup("window", "relative", masks=False)
FEATURES = Setup("features", "relative", masks=False)
MASKED_FEATURES = FEATURES._replace(masks=True)
MASKED_WINDOW = WINDOW._replace(masks=True)
MASKED_GRID = FIRST_TRY._replace(masks=True)
TRIALS = {
    "a view from the head": (FIRST_TRY, WINDOW),
    "masks": (WINDOW, MASKED_WINDOW),
    "a view that shows traps": (MASKED_FEATURES, MASKED_WINDOW),
    "the flood fill": (FEATURES, FEATURES._replace(played_with="flood")),
    "the flood fill, with masks": (MASKED_FEATURES, MASKED_FEATURES._replace(played_with="flood")),
    "streets": (MASKED_WINDOW, MASKED_WINDOW._replace(actions="streets")),
    "sampling": (MASKED_GRID, MASKED_GRID._replace(deterministic=False)),
}


def arguments(size: Size, observation: str, actions: str) -> dict[str, Any]:
    return {"width": size[0], "height": size[1], "observation": observation, "actions": actions}


def trained(setup: Setup, size: Size, folder: Path) -> Any:
    algorithm = MaskablePPO if setup.masks else PPO
    path = folder / f"{algorithm.__name__}-{size[0]}x{size[1]}-{setup.observation}-{setup.actions}.zip"
    if not path.exists():
        games = BatchVecEnv(ENV_ID, AT_ONCE, **arguments(size, setup.observation, setup.actions))
        algorithm("MlpPolicy", games, n_steps=ROLLOUT // AT_ONCE, seed=SEED, device="cpu").learn(STEPS).save(path)
    return algorithm.load(path, device="cpu")


@cache
def scored(setup: Setup, size: Size, folder: Path) -> Scorecard:
    env = gym.make(ENV_ID, **arguments(size, setup.played_with or setup.observation, setup.actions))
    model = trained(setup, setup.trained_on or size, folder)
    return evaluate(model, env, EPISODES[size], deterministic=setup.deterministic, baselines=[])


def summary(card: Scorecard) -> str:
    low, high = card.intervals["mean_food"]
    return f"food {card.mean_food:.1f} ({low:.1f}-{high:.1f}), won {card.win_rate:.0%}, {card.causes}"


def main(folder: Path) -> None:
    for size in EPISODES:
        for name, (before, after) in TRIALS.items():
            setups = {"before": before, "after": after}
            if size == LARGE and after.observation != "grid":  # A grid has the size of its own board.
                setups["after, trained on 10 x 10"] = after._replace(trained_on=SMALL)
            lines = [f"{when}: {summary(scored(setup, size, folder))}" for when, setup in setups.items()]
            print(f"{size}: {name}", *lines, sep="\n  ", flush=True)


if __name__ == "__main__":
    torch.set_num_threads(1)
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if len(sys.argv) > 1 else scratch))
