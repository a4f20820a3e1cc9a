"""Plays a baseline on the games of a scorecard, or recalls how it did."""

import hashlib
import json
import math
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache, partial
from pathlib import Path

import numpy as np

import snake_env
from snake_agents.games.analysis import Analysis
from snake_agents.games.oracle import Oracle
from snake_agents.games.player import FIRST
from snake_agents.games.results import Results
from snake_agents.games.spec import GameSpec
from snake_agents.games.workload import Workload
from snake_agents.playing.replay import Playthrough
from snake_agents.playing.shipped_baselines import shipped_results
from snake_agents.support.cores import usable_cores
from snake_agents.support.progress import TICK_SECONDS, progress_bars
from snake_env.core import keep, recall


def oracle_for(spec: GameSpec, streams: Sequence[int]) -> Oracle:
    """The oracle of these games, for a caller that wants no other baseline."""
    return spec.oracle(len(streams), partial(play_baseline, spec, streams=streams))


def play_baseline(spec: GameSpec, name: str, streams: Sequence[int], meals: np.ndarray | None = None) -> Results:
    """With `meals`, game k is left once it has eaten `meals[k]`."""
    spec = spec.played_by(name)
    if not Workload.of(spec).is_cached:
        return play_afresh(spec, name, streams, meals)
    if meals is None and (shipped := shipped_results(spec, name, streams)):
        return shipped
    about = [name, spec.env_id, spec.kwargs, list(streams), None if meals is None else meals.tolist(), fingerprint()]
    key = f"{name}-{hashlib.sha256(json.dumps(about).encode()).hexdigest()[:32]}"
    if kept := recall(key, Results._fields):
        return Results(**kept)
    results = play_afresh(spec, name, streams, meals)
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


def play_afresh(spec: GameSpec, name: str, streams: Sequence[int], meals: np.ndarray | None = None) -> Results:
    spec = spec.played_by(name)
    threads, stop = usable_cores(), threading.Event()
    size = min(spec.baselines[name].episodes_at_once, math.ceil(len(streams) / threads))
    last_meals = np.full(len(streams), np.inf) if meals is None else meals
    shares_done, most_points = np.zeros(len(streams)), max(1, Analysis.of(spec).most_points)

    def begin(part: slice) -> Playthrough:
        batch = spec.batch(len(streams[part]))
        batch.begin(streams[part])
        return Playthrough(batch)

    def play(part: slice) -> Results:
        games, player = begin(part), spec.player(name, streams[part])
        last, eaten = last_meals[part], games.batch.records["points"]
        slots = np.flatnonzero(last > 0)
        while len(slots) and not stop.is_set():
            slots = games.play_on(slots, player)
            slots = slots[eaten[slots] < last[slots]]
            shares_done[part] = 1
            shares_done[part][slots] = eaten[slots] / np.minimum(last[slots], most_points)
        return games.results()

    pool = ThreadPoolExecutor(threads)
    try:
        with progress_bars(None) as bar:
            tick = bar(name, len(streams))
            # Only this thread hears Ctrl-C, so any compiling is done here.
            begin(slice(1)).play_on(FIRST, spec.player(name, streams[:1]))
            parts = [pool.submit(play, slice(first, first + size)) for first in range(0, len(streams), size)]
            for part in parts:
                while wait([part], TICK_SECONDS).not_done:
                    tick(shares_done.sum())
                part.result()  # A failure is raised at once.
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)
    return Results.joined([part.result() for part in parts])
