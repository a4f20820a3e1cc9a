"""Plays a baseline on the games of a scorecard, or recalls how it did."""

from __future__ import annotations

import hashlib
import json
import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

import snake_env
from snake_agents.oracles.oracle import Oracle
from snake_agents.oracles.replay import Results, Round
from snake_env.core import keep, recall

if TYPE_CHECKING:
    from snake_agents.spec import GameSpec


def oracle_for(spec: GameSpec, streams: Sequence[int]) -> Oracle:
    """The oracle of these games, for a caller that wants no other baseline."""
    return spec.oracle(len(streams), partial(play_baseline, spec, streams=streams))


def play_baseline(
    spec: GameSpec, name: str, streams: Sequence[int], tick: Callable[[int], None] = lambda done: None
) -> Results:
    spec = spec.plain
    if not spec.caches_baselines:
        return _play_all(spec, name, streams, tick)
    about = [name, spec.env_id, spec.kwargs, list(streams), fingerprint()]
    key = f"{name}-{hashlib.sha256(json.dumps(about).encode()).hexdigest()[:32]}"
    if kept := recall(key, Results._fields):
        return Results(**kept)
    results = _play_all(spec, name, streams, tick)
    keep(key, results._asdict())
    return results


@cache
def fingerprint() -> str:
    """A digest of all the code and data that a baseline's play may rest on."""
    digest = hashlib.sha256()
    for package in Path(snake_env.__file__).parent, Path(__file__).parents[1]:
        for path in sorted([*package.rglob("*.py"), *package.rglob("*.json")]):
            digest.update(path.read_bytes())
    return digest.hexdigest()


def _play_all(spec: GameSpec, name: str, streams: Sequence[int], tick: Callable[[int], None]) -> Results:
    size, stop, parts = spec.baselines[name].games_at_once, threading.Event(), []
    groups = [streams[first : first + size] for first in range(0, len(streams), size)]
    pool = ThreadPoolExecutor(os.cpu_count())
    try:
        for part in pool.map(partial(_play_some, spec, name, stop), groups):
            parts.append(part)
            tick(min(len(parts) * size, len(streams)))
    finally:
        stop.set()  # Only this thread hears Ctrl-C.
        pool.shutdown(cancel_futures=True)
    return Results.joined(parts)


def _play_some(spec: GameSpec, name: str, stop: threading.Event, streams: Sequence[int]) -> Results:
    games, player = Round(spec, streams), spec.player(name, streams)
    slots = np.arange(len(streams))
    while len(slots) and not stop.is_set():
        slots = games.step(slots, player.costs(games.batch, slots).argmin(axis=1))
    return games.results()
