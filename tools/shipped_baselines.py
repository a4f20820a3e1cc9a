"""Writes the baselines' games that ship with the package. Run it after any change to how a baseline plays."""

import shutil

from snake_agents import game_seeds
from snake_agents.games.catalogue import spec_for
from snake_agents.games.recipe import Recipe
from snake_agents.playing.baselines import play_afresh
from snake_agents.playing.shipped_baselines import FOLDER, ship
from snake_agents.scoring.baselines import reference_streams
from snake_agents.training.callback import CHECK_SEED
from snake_env.core import stream_of

IDS = ("Snake-v1", "Snake-6x6-v1", "Snake-4x4-v1", "SnakeMaze-v0")
SEEDS = game_seeds(0, 1000) + game_seeds(CHECK_SEED, Recipe().check_games)
"""The games of a scorecard, and those of a checkpoint in training."""
LEVELS = [
    ("snake", {"width": 8, "height": 8}, 500),
    ("snake", {"width": 12, "height": 12}, 300),
    ("snake", {"width": 14, "height": 14}, 100),
    ("snake", {"width": 16, "height": 16}, 100),
    ("snake", {"width": 20, "height": 20}, 80),
    ("snake", {"width": 32, "height": 24}, 50),
    ("SnakeTutorial-v1", {}, 50),
]
"""Of these boards only the planner's level is shipped, from so many games."""


def ship_default_games() -> None:
    streams = [stream_of(seed) for seed in SEEDS]
    for env_id in IDS:
        spec = spec_for(env_id, {})
        for name in spec.rows():
            ship(spec, name, streams, play_afresh(spec, name, streams))


def ship_levels() -> None:
    for game, board, count in LEVELS:
        spec, streams = spec_for(game, board), reference_streams()[:count]
        ship(spec, "planner", streams, play_afresh(spec, "planner", streams))


if __name__ == "__main__":
    shutil.rmtree(FOLDER, ignore_errors=True)
    FOLDER.mkdir()
    ship_default_games()
    ship_levels()
