"""Runs games on a bare batch, from recordings or with a baseline, and collects how they went."""

import hashlib
import json
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np

from snake_agents._baselines import baseline, fingerprint
from snake_agents._catalogue import baseline_kwargs, make_games
from snake_agents._scoring.play import BATCH
from snake_env._core.cache import keep, recall
from snake_env._core.games import Games
from snake_env._core.loop import WIN
from snake_env._core.tape import Recording
from snake_env._snake.games import SnakeGames

Watcher = Callable[[Any, np.ndarray, np.ndarray, np.ndarray], None]
"""Called before each move with the batch, the slots that move, their games' numbers and their actions."""


class Results(NamedTuple):
    finals: np.ndarray  # each game's last record
    meal_moves: np.ndarray  # Snake: the moves of all finished meals, by the food eaten before them

    @property
    def moves(self) -> np.ndarray:
        return self.finals["moves"]

    @property
    def endings(self) -> np.ndarray:
        """PLAYING for a game that was cut off from outside."""
        return self.finals["ending"]

    @property
    def points(self) -> np.ndarray:
        """The food eaten, or the last square."""
        return self.finals["square" if "square" in (self.finals.dtype.names or ()) else "points"]

    @property
    def won(self) -> np.ndarray:
        return self.endings == WIN

    @classmethod
    def joined(cls, parts: Sequence["Results"]) -> "Results":
        finals, meal_moves = zip(*parts, strict=True)
        return cls(np.concatenate(finals), np.sum(meal_moves, 0))


class Batch:
    """Fresh games of the same kind as `like`, started from the given streams."""

    def __init__(self, like: Games, kwargs: dict[str, Any], streams: Sequence[int]) -> None:
        self.games = make_games(like.env_id, kwargs, len(streams))
        self.games.world.games["stream"] = np.array(streams, np.uint64)
        self._out = self.games.restart(np.ones(len(streams), np.bool_))
        self._is_snake = isinstance(self.games, SnakeGames)
        self._last = self.games.world.games.copy()
        self._meal_moves = np.zeros(getattr(self.games, "cells", 1), np.int64)

    def step(self, slots: np.ndarray, chosen: np.ndarray) -> np.ndarray:
        """Move the games in `slots`, and return those of them that go on."""
        games, actions = self.games, np.zeros(self.games.count, np.int64)
        actions[slots] = chosen
        if not games.kernels.step(games.world, actions, -1, self._out):
            raise ValueError("a recorded action does not belong to this game")
        before, after = self._last[slots], games.world.games[slots]
        if self._is_snake:
            fed = before[after["points"] > before["points"]]
            np.add.at(self._meal_moves, fed["points"], fed["hunger"] + 1)
        self._last[slots] = after
        return slots[~after["over"]]

    def results(self) -> Results:
        return Results(self._last, self._meal_moves)


def replay(like: Games, recordings: Sequence[Recording], watch: Watcher | None = None) -> Results:
    parts = []
    for first in range(0, len(recordings), BATCH):
        streams, actions, finals = zip(*recordings[first : first + BATCH], strict=True)
        lengths, flat = np.array([len(each) for each in actions]), np.concatenate(actions)
        starts, batch = lengths.cumsum() - lengths, Batch(like, like.kwargs, streams)
        slots, move = np.flatnonzero(lengths), 0
        while len(slots):
            chosen = flat[starts[slots] + move]
            if watch:
                watch(batch.games, slots, first + slots, chosen)
            slots, move = batch.step(slots, chosen), move + 1
            slots = slots[lengths[slots] > move]
        parts.append(batch.results())
        _check_same_ends(parts[-1].finals, np.array(finals))
    return Results.joined(parts)


def _check_same_ends(replayed: np.ndarray, played: np.ndarray) -> None:
    for name in played.dtype.names or ():
        if name != "over" and not np.array_equal(replayed[name], played[name]):
            raise ValueError(
                "the same moves end differently in the plain game, so its oracle does not fit: "
                "something other than the agent's moves changed a game while it was being scored"
            )


def frames(like: Games, recording: Recording) -> Iterator[Games]:
    """One batch of one game, at its start and after each move."""
    batch = Batch(like, like.kwargs, [recording.stream])
    yield batch.games
    for action in recording.actions:
        batch.step(np.zeros(1, np.int64), action)
        yield batch.games


def before_move(like: Games, recording: Recording, move: int) -> Games:
    """One batch of one game, as it stood before this move. The first move is 1."""
    *_, games = frames(like, Recording(recording.stream, recording.actions[: move - 1]))
    return games


def play_baseline(name: str, like: Games, streams: Sequence[int], tick: Callable[[int], None]) -> Results:
    """A baseline's play of the games with these streams. Snake's results are cached."""
    kwargs = baseline_kwargs(like)
    about = [name, like.env_id, kwargs, list(streams), fingerprint()]
    key = f"{name}-{hashlib.sha256(json.dumps(about).encode()).hexdigest()[:32]}"
    if isinstance(like, SnakeGames) and (kept := recall(key, Results._fields)):
        return Results(**kept)

    stop = threading.Event()

    def play(some: Sequence[int]) -> Results:
        batch = Batch(like, kwargs, some)
        player, slots = baseline(name)(batch.games, some), np.arange(len(some))
        while len(slots) and not stop.is_set():
            slots = batch.step(slots, player.costs(batch.games, slots).argmin(axis=1))
        return batch.results()

    size, parts = 50 if name == "planner" else BATCH, []
    pool = ThreadPoolExecutor(os.cpu_count())
    try:
        for part in pool.map(play, [streams[first : first + size] for first in range(0, len(streams), size)]):
            parts.append(part)
            tick(min(len(parts) * size, len(streams)))
    finally:
        stop.set()  # Only this thread hears Ctrl-C.
        pool.shutdown(cancel_futures=True)
    results = Results.joined(parts)
    if isinstance(like, SnakeGames):
        keep(key, results._asdict())
    return results
