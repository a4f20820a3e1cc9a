"""Checks that the games which were played had the luck of their seeds, whatever a wrapper did to `reset`."""

import hashlib
from collections.abc import Sequence

import numpy as np

from snake_agents.games.spec import GameSpec
from snake_env.core import Recording, stream_of

HASH_DIGITS = 16


def with_luck_checked(spec: GameSpec, recordings: list[Recording], seeds: Sequence[int]) -> list[Recording]:
    """Refuses games that repeat their luck. Where the seeds make no difference, the games become those of `seeds`."""
    if _are_from(recordings, seeds):
        return recordings
    if as_seeded := _from_seeds(spec, recordings, seeds):
        return as_seeded
    that_drew = [each.stream for each in recordings if each.final["stream"] != each.stream]
    if repeats := len(that_drew) - len(set(that_drew)):
        raise ValueError(
            f"the episodes repeat: {repeats:,} of the {len(recordings):,} had the same luck as an earlier one, as "
            "when a wrapper fixes the seed, so their figures would not be the agent's. Score without that wrapper, or "
            "let its reset() pass on the seed that it is given: the same seed= already gives the same episodes"
        )
    return recordings


def other_games(recordings: Sequence[Recording], seeds: Sequence[int]) -> str | None:
    """A hash of the games, if they are not those of `seeds`."""
    if _are_from(recordings, seeds):
        return None
    streams = " ".join(str(each.stream) for each in recordings)
    return hashlib.sha256(streams.encode()).hexdigest()[:HASH_DIGITS]


def _are_from(recordings: Sequence[Recording], seeds: Sequence[int]) -> bool:
    return all(each.stream == stream_of(seed) for each, seed in zip(recordings, seeds, strict=True))


def _from_seeds(spec: GameSpec, recordings: list[Recording], seeds: Sequence[int]) -> list[Recording] | None:
    """The same moves in the games of `seeds`, or None if any position on the way is another there."""
    pair, found = spec.batch(2), []
    for recording, seed in zip(recordings, seeds, strict=True):
        stream = stream_of(seed)
        pair.begin([recording.stream, stream])
        if not np.array_equal(*pair.boards()):
            return None
        played, seeded = pair.trace(0, recording.actions), pair.trace(1, recording.actions)
        if not all(np.array_equal(played[name], seeded[name]) for name in played.dtype.names if name != "stream"):
            return None
        final = recording.final.copy()
        final["stream"] = seeded[-1]["stream"]
        found.append(recording._replace(stream=stream, final=final))
    return found
