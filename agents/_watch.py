"""Shows one game of an agent, in a window or as a GIF."""

import time
from collections.abc import Iterator

import numpy as np
from PIL import Image

from snake_agents._agent import Agent
from snake_agents._envs import games_under
from snake_agents._scoring.play import record_games
from snake_agents._scoring.results import frames, replay
from snake_agents._scoring.seeds import game_seeds
from snake_env._core.checks import needs
from snake_env._core.files import replacing
from snake_env._core.loop import ENDINGS

MAX_GIF_FRAMES = 1200
LAST_FRAME_SECONDS = 2


def watch(agent: Agent, seed: int, out: str | None, fps: float | None) -> str:
    """Show game 0 of the scorecard for `seed`, and return how it ended."""
    like, seeds = games_under(agent.env)[0], game_seeds(seed, 1)
    window = None if out else needs("snake_env._core.window", "render").Window(agent.name, needs_screen=True)
    (recording,), _ = record_games(agent, agent.env, seeds, True, lambda done: None)
    moves, fps = len(recording.actions), fps or like.fps * (2 if len(recording.actions) > 400 else 1)
    if out:
        stride = -(-moves // MAX_GIF_FRAMES)  # A long game skips moves, to stay a few MB.
        shown = (games for k, games in enumerate(frames(like, recording)) if k % stride == 0 or k == moves)
        write_gif((games.picture(0) for games in shown), out, fps)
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


def write_gif(pictures: Iterator[np.ndarray], path: str, fps: float) -> None:
    images = [Image.fromarray(picture) for picture in pictures]
    # One palette for all frames lets the file hold only the pixels that change.
    sample = np.vstack([np.array(image) for image in (*images[:: len(images) // 6 + 1], images[-1])])
    palette = Image.fromarray(sample).quantize(128, Image.Quantize.MAXCOVERAGE)
    images = [image.quantize(palette=palette, dither=Image.Dither.NONE) for image in images]
    durations = [max(20, round(100 / fps) * 10)] * (len(images) - 1) + [1000 * LAST_FRAME_SECONDS]
    with replacing(path) as file:
        images[0].save(file, "GIF", save_all=True, append_images=images[1:], duration=durations, loop=0)
