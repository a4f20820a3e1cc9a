"""Trains on 1, 10, 100 and unlimited mazes, and scores on those and on unseen ones. Draws docs/images/levels.png.

The runs are kept in build/generalisation, so a second call goes on from where the first stopped.
"""

from pathlib import Path

import gymnasium as gym
import numpy as np
from matplotlib.figure import Figure

import snake_agents
from snake_agents.suite.tasks import UNSEEN_LEVELS

ROOT = Path(__file__).parents[1]
STEPS, SEEDS, GAMES = 6_000_000, (1, 2, 3), 100
TRAINED_ON = {"1": (0, 1), "10": (0, 10), "100": (0, 100), "unlimited": None}
COLOURS = {"seen": "#0062a8", "unseen": "#d55400"}


def trained(name: str, seed: int) -> Path:
    folder = ROOT / "build" / "generalisation" / f"{name}-seed-{seed}"
    settings = {"env_kwargs": {"levels": TRAINED_ON[name]}, "steps": STEPS, "checkpoints": 1, "check_games": 0}
    return snake_agents.train("snake-maze", folder, seed=seed, resume=folder.exists(), **settings)


def card_of(folder: Path, levels: tuple[int, int] | None) -> snake_agents.Scorecard:
    env = gym.make("snake_env/SnakeMaze-v0", levels=levels)
    return snake_agents.evaluate(snake_agents.load(folder, env), env, GAMES, baselines=[])


def draw(scores: dict[str, list[list[float]]]) -> None:
    figure = Figure(figsize=(6.4, 3.6), dpi=110, layout="constrained")
    axes = figure.subplots()
    names = list(TRAINED_ON)
    for kind, by_levels in scores.items():
        axes.plot(names, np.mean(by_levels, axis=1), color=COLOURS[kind], label=f"{kind} levels")
        axes.plot(names, by_levels, "o", color=COLOURS[kind], markersize=4, alpha=0.6)
    axes.set(xlabel="Levels trained on", ylabel="Score against the planner", ylim=(-0.03, 1))
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="lower right", title="a dot for each training seed")
    figure.savefig(ROOT / "docs" / "images" / "levels.png")


scores: dict[str, list[list[float]]] = {"seen": [], "unseen": []}
for name, seen in TRAINED_ON.items():
    folders = [trained(name, seed) for seed in SEEDS]
    for kind, levels in ("seen", seen), ("unseen", UNSEEN_LEVELS):
        cards = [card_of(folder, levels) for folder in folders]
        scores[kind].append([card.score for card in cards])
        won = np.mean([card.win_rate for card in cards])
        print(f"{name} levels, {kind}: won {won:.1%}, score {np.mean(scores[kind][-1]):.3f}", flush=True)
draw(scores)
