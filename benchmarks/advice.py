"""The trials of a scorecard's advice in docs/methods.md: an SB3 agent before and after it follows each piece.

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

from snake_agents import BatchVecEnv, Scorecard, evaluate

SIDE, STEPS, GAMES, SEED = 8, 40_000, 200, 0
AT_ONCE, ROLLOUT = 16, 2048
"""SB3's default rollout, shared among a batch of games to save time. Every other setting is its default."""
ENV_ID = "snake_env/Snake-v1"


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


def arguments(setup: Setup) -> dict[str, Any]:
    return {"width": SIDE, "height": SIDE, "observation": setup.observation, "actions": setup.actions}


def trained(setup: Setup, folder: Path) -> Any:
    algorithm = MaskablePPO if setup.masks else PPO
    path = folder / f"{algorithm.__name__}-{setup.observation}-{setup.actions}.zip"
    if not path.exists():
        games = BatchVecEnv(ENV_ID, AT_ONCE, **arguments(setup))
        algorithm("MlpPolicy", games, n_steps=ROLLOUT // AT_ONCE, seed=SEED, device="cpu").learn(STEPS).save(path)
    return algorithm.load(path, device="cpu")


def scored(setup: Setup, folder: Path) -> Scorecard:
    env = gym.make(ENV_ID, **arguments(setup))
    return evaluate(trained(setup, folder), env, GAMES, deterministic=setup.deterministic)


def summary(card: Scorecard) -> str:
    low, high = card.intervals["mean_food"]
    return f"food {card.mean_food:.1f} ({low:.1f}-{high:.1f}), won {card.win_rate:.0%}, {card.causes}"


def main(folder: Path) -> None:
    for name, setups in TRIALS.items():
        before, after = (scored(setup, folder) for setup in setups)
        print(name, f"before: {summary(before)}", *before.advice, f"after: {summary(after)}", sep="\n  ", flush=True)


if __name__ == "__main__":
    torch.set_num_threads(1)
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if len(sys.argv) > 1 else scratch))
