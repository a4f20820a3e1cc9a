"""`watch`: one episode of an agent, as a GIF, in a notebook or in a window."""

import base64
import io
import math
import time
import warnings
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import IO, Any

import numpy as np

from snake_agents.games.analysis import Analysis
from snake_agents.games.environment import Environment
from snake_agents.games.history import ending_of, frames, records_of
from snake_agents.games.spec import GameSpec
from snake_agents.games.words import Words
from snake_agents.playing.recording import record_episodes
from snake_agents.playing.replay import replay
from snake_agents.policies.kinds import Policy
from snake_agents.policies.loading import policy_for
from snake_agents.report.gif import LONGEST_SECONDS, SHORTEST_SECONDS, palette_of, write_gif
from snake_agents.scoring.card import Scorecard, recording_of, spec_of
from snake_env.core import PathLike, Recording, check_replaceable, flag, needs, real, replacing

MOST_FRAMES = 1200
PALETTE_FRAMES = 6
LAST_FRAME_SECONDS = 2
LONG_GAME = 400
"""An episode of more moves than this is shown at twice the speed."""


class Film:
    """One episode, as `watch` returns it. `print(film)` says how it ended, and a notebook plays it.

    Attributes:
        ending: "win", "wall", "self", "starved", "stalled", "invalid replies", or "cut off" by a step limit or
            a wrapper.
        moves: How many moves were made.
    """

    def __init__(self, spec: GameSpec, recording: Recording) -> None:
        self._spec, self._recording = spec, recording
        self._final = records_of(spec, recording)[-1]
        self.ending: str = ending_of(spec, recording)
        self.moves = len(recording.actions)

    def save(self, path: PathLike, fps: float | None = None) -> None:
        """Write a GIF, with `fps` moves a second. A long episode or a high speed has several moves to a frame.

        Without `fps`, an episode of more than 1,200 moves is sped up to last no longer than one of 1,200.
        """
        if Path(path).suffix.lower() != ".gif":
            raise ValueError(f"{path} must end in .gif")
        check_replaceable(path, ".gif")
        speed = self._gif_speed(fps)
        with replacing(path) as file:
            self._write(file, speed)

    def __str__(self) -> str:
        return f"{self.ending} after {self.moves} {Words.of(self._spec).unit}"

    def __repr__(self) -> str:
        return f"<Film of {self._spec.describe()}: {self}>"

    def _repr_html_(self) -> str:
        gif = io.BytesIO()
        self._write(gif, self._gif_speed(None))
        source = f"data:image/gif;base64,{base64.b64encode(gif.getvalue()).decode()}"
        food = f", with {self._final['points']} food" if Analysis.of(self._spec).most_points else ""
        game = Words.of(self._spec)
        words = f"The episode ended after {self.moves} {game.unit}{food}: {game.outcomes[self.ending]}."
        return f'<figure><img src="{source}" alt="{words}"><figcaption>{words}</figcaption></figure>'

    def _speed(self, fps: float | None) -> float:
        usual = self._spec.sample.fps * (2 if self.moves > LONG_GAME else 1)
        return usual if fps is None else real("fps", fps, 0.1, 1000)

    def _gif_speed(self, fps: float | None) -> float:
        return self._speed(fps) * (self._stride(MOST_FRAMES) if fps is None else 1)

    def _stride(self, pictures: int) -> int:
        """The moves to a picture that give about so many pictures."""
        return max(1, math.ceil(self.moves / pictures))

    def _pictures(self, stride: int = 1) -> Iterator[np.ndarray]:
        return (batch.picture(0) for batch in frames(self._spec, self._recording, stride))

    def _write(self, file: IO[bytes], fps: float) -> None:
        palette = palette_of(self._pictures(self._stride(PALETTE_FRAMES)))
        fewest, most = math.ceil(fps * SHORTEST_SECONDS), math.floor(fps * LONGEST_SECONDS)
        stride = min(max(self._stride(MOST_FRAMES), fewest), most)
        write_gif(self._pictures(stride), palette, file, stride / fps, LAST_FRAME_SECONDS)


def watch(agent: Any, env: Any, seed: int = 0, *, deterministic: bool = True, batched: bool = False) -> Film:
    """Film the first episode that `evaluate` would play with this seed. This takes the `render` extra.

    Args:
        agent: Anything that `evaluate` takes.
        env: An Env, a VectorEnv or an SB3 VecEnv, with any wrappers that the agent needs. It needs no render mode.
        seed: Another seed gives another episode.
        deterministic: False lets a model sample its actions.
        batched: True gives a function a batch of observations, as in `evaluate`.

    Returns:
        A `Film`, which a notebook plays and `save("game.gif")` writes.
    """
    environment, policy = Environment(env), policy_for(agent, batched=flag("batched", batched))
    policy.enter(environment)
    return film_of(policy, seed, flag("deterministic", deterministic))


def film_of(policy: Policy, seed: int, deterministic: bool = True) -> Film:
    played, spec = record_episodes(policy, seed, 1, deterministic), policy.environment.spec
    for caution in played.warnings:
        warnings.warn(caution, stacklevel=3)
    replay(spec, played.episodes)  # It refuses an episode that the moves alone do not explain.
    return Film(spec, played.episodes[0])


def film_of_card(card: Scorecard) -> Film:
    if not card.replays:
        raise ValueError("this card has no replay, since a table is scored without playing")
    return Film(spec_of(card), recording_of(card.replays[0]))


def show_in_window(film: Film, title: str, fps: float | None) -> None:
    with closing(needs("snake_env.core.window", "render").Window(title, needs_screen=True)) as window:
        for picture in film._pictures():
            window.show(picture)
            window.wait(film._speed(fps))
            if {"escape", "q"} & set(window.keys()):
                return
        time.sleep(LAST_FRAME_SECONDS)
