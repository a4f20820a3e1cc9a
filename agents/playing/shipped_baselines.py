"""The baselines' play of the games that most people score on. It ships with the package: see `make baselines`."""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from snake_agents.games.results import Results
from snake_agents.games.spec import GameSpec, unusual_interface
from snake_env.core import recall

FOLDER = Path(__file__).with_name("played")


def shipped_results(spec: GameSpec, name: str, streams: Sequence[int]) -> Results | None:
    """None unless every one of these games is there. A baseline plays each game as if there were no others."""
    kept = recall(_file_name(spec, name), ("streams", *Results._fields), FOLDER)
    if kept is None:
        return None
    places = {stream: place for place, stream in enumerate(kept.pop("streams").tolist())}
    if not all(stream in places for stream in streams):
        return None
    return Results(**kept).of_episodes([places[stream] for stream in streams])


def shipped_count(spec: GameSpec, name: str, streams: Sequence[int]) -> int:
    """How many of these games are there. They are always the first."""
    kept = recall(_file_name(spec, name), ("streams",), FOLDER)
    return 0 if kept is None else len(set(kept["streams"].tolist()) & set(streams))


def ship(spec: GameSpec, name: str, streams: Sequence[int], results: Results) -> None:
    """In the form of the cache, but compressed."""
    stem, games = _file_name(spec, name), np.array(streams, np.uint64)
    np.savez_compressed(FOLDER / f"{stem}.npz", name=stem, streams=games, **results._asdict())


def _file_name(spec: GameSpec, name: str) -> str:
    played = spec.played_by(name)
    game = json.dumps(played.identity() | unusual_interface(played), sort_keys=True)
    return f"{name}-{hashlib.sha256(game.encode()).hexdigest()[:16]}"
