"""Shows one game of an agent, in a window or as a GIF."""

import time
from collections.abc import Iterator

import numpy as np

from snake_agents.games.history import frames
from snake_agents.playing.agent import Agent
from snake_agents.playing.recording import record_games
from snake_agents.playing.seeds import game_seeds
from snake_agents.report.gif import palette_of, write_gif
from snake_env.core import ENDINGS, needs

MAX_GIF_FRAMES = 1200
PALETTE_FRAMES = 6
LAST_FRAME_SECONDS = 2


def watch(agent: Agent, seed: int, out: str | None, fps: float | None) -> str:
    """Show game 0 of the scorecard for `seed`, and return how it ended."""
    environment, spec = agent._environment, agent._environment.spec
    window = None if out else needs("snake_env.core.window", "render").Window(agent.name, needs_screen=True)
    (recording,), _ = record_games(agent, environment, game_seeds(seed, 1))
    moves, fps = len(recording.actions), fps or spec.sample.fps * (2 if len(recording.actions) > 400 else 1)

    def pictures(most: int) -> Iterator[np.ndarray]:
        """About `most` pictures, evenly spread from the first to the last."""
        return (batch.picture(0) for batch in frames(spec, recording, stride=-(-moves // most)))

    if out:
        write_gif(pictures(MAX_GIF_FRAMES), palette_of(pictures(PALETTE_FRAMES)), out, 1 / fps, LAST_FRAME_SECONDS)
    elif window:
        for batch in frames(spec, recording):
            window.show(batch.picture(0))
            window.wait(fps)
            if {"escape", "q"} & set(window.keys()):
                break
        else:
            time.sleep(LAST_FRAME_SECONDS)
        window.close()
    return f"{ENDINGS[recording.final['ending']]} after {moves} moves"
