"""Writes the baselines' games that ship with the package. Run it after any change to how a baseline plays."""

import shutil

import gymnasium as gym

from snake_agents import game_seeds
from snake_agents.games.recipe import Recipe
from snake_agents.playing.baselines import play_afresh
from snake_agents.playing.default_games import FOLDER, ship
from snake_agents.playing.environment import Environment
from snake_agents.training.callback import CHECK_SEED
from snake_env.core import stream_of

IDS = ("Snake-v1", "Snake-6x6-v1", "Snake-4x4-v1", "SnakeMaze-v0")
SEEDS = game_seeds(0, 1000) + game_seeds(CHECK_SEED, Recipe().check_games)
"""The games of a scorecard, and those of a checkpoint in training."""

if __name__ == "__main__":
    shutil.rmtree(FOLDER, ignore_errors=True)
    FOLDER.mkdir()
    streams = [stream_of(seed) for seed in SEEDS]
    for env_id in IDS:
        spec = Environment(gym.make(f"snake_env/{env_id}")).spec
        for name in spec.rows():
            ship(spec, name, streams, play_afresh(spec, name, streams))
