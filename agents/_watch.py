"""Shows one game of an agent, in a window or as a GIF."""

import time
from collections.abc import Iterator

import numpy as np

from snake_agents._agent import Agent
from snake_agents._envs import games_under
from snake_agents._gif import palette_of, write_gif
from snake_agents._scoring.play import record_games
from snake_agents._scoring.results import frames, replay
from snake_agents._scoring.seeds import game_seeds
from snake_env._core.checks import needs
from snake_env._core.loop import ENDINGS

MAX_GIF_FRAMES = 1200
PALETTE_FRAMES = 6
LAST_FRAME_SECONDS = 2


def watch(agent: Agent, seed: int, out: str | None, fps: float | None) -> str:
    """Show game 0 of the scorecard for `seed`, and return how it ended."""
    like, seeds = games_under(agent.env)[0], game_seeds(seed, 1)
    window = None if out else needs("snake_env._core.window", "render").Window(agent.name, needs_screen=True)
    (recording,), _ = record_games(agent, agent.env, seeds, True, lambda done: None)
    moves, fps = len(recording.actions), fps or like.fps * (2 if len(recording.actions) > 400 else 1)

    def pictures(most: int) -> Iterator[np.ndarray]:
        """About `most` pictures, evenly spread from the first to the last."""
        stride = -(-moves // most)
        for move, games in enumerate(frames(like, recording)):
            if move % stride == 0 or move == moves:
                yield games.picture(0)

    if out:
        write_gif(pictures(MAX_GIF_FRAMES), palette_of(pictures(PALETTE_FRAMES)), out, 1 / fps, LAST_FRAME_SECONDS)
    elif window:
        for games in frames(like, recording):
            window.show(games.picture(0))
            window.wait(fps)
            if {"escape", "q"} & set(window.keys()):
                break
        else:
            time.sleep(LAST_FRAME_SECONDS)
        window.close()
    return f"{ENDINGS[replay(like, [recording]).endings[0]]} after {moves} moves"
