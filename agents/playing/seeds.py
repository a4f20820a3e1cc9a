"""The luck of a scorecard: the seeds of its episodes, those of the agent's own draws, and that both were kept to."""

import hashlib
import random
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np
from gymnasium import spaces

from snake_agents.games.spec import GameSpec
from snake_env.core import Recording, stream_of, whole

HASH_DIGITS = 16
MAX_EPISODES = 1_000_000


def game_seeds(seed: int, episodes: int) -> list[int]:
    """The seeds of the episodes that `evaluate(agent, env, episodes, seed)` plays.

    `env.reset(seed=game_seeds(seed, episodes)[k])` starts episode k.
    They are all 2**62 or more, far from any seed that training uses.
    """
    seed, episodes = whole("seed", seed, 0), whole("episodes", episodes, 1, MAX_EPISODES)
    return [2**62 + (stream_of(seed << 32 | k) >> 2) for k in range(episodes)]


@contextmanager
def seeded(seed: int, *owners: Any) -> Iterator[None]:
    """Covers Python's, NumPy's and torch's global generators, and the action spaces of `owners`."""
    with ExitStack() as undo:
        undo.callback(random.setstate, random.getstate())
        random.seed(seed)
        undo.callback(np.random.set_state, np.random.get_state(legacy=False))
        np.random.seed(seed % 2**32)
        for offset, space in enumerate(_action_spaces(owners)):
            undo.callback(setattr, space, "_np_random", space._np_random)
            space.seed(seed + offset)
        if torch := sys.modules.get("torch"):  # An agent that has not imported it draws nothing from it.
            for generator in _torch_generators(torch):
                undo.callback(generator.set_state, generator.get_state())
                generator.manual_seed(seed)
        yield


def _action_spaces(owners: Iterable[Any]) -> list[spaces.Space]:
    """Each one once, although wrappers share theirs with what they wrap."""
    found = (getattr(owner, name, None) for owner in owners for name in ("action_space", "single_action_space"))
    return list({id(space): space for space in found if isinstance(space, spaces.Space)}.values())


def _torch_generators(torch: Any) -> list[Any]:
    """Those in use. `torch.manual_seed` would also leave a seed waiting for a GPU that has yet to start."""
    on_gpus = torch.cuda.default_generators if torch.cuda.is_initialized() else ()
    return [torch.default_generator, *on_gpus]


def with_luck_checked(spec: GameSpec, recordings: list[Recording], seeds: Sequence[int]) -> list[Recording]:
    """Refuses episodes that repeat their luck. Where the seeds make no difference, they become those of `seeds`."""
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
    """A hash of the episodes, if they are not those of `seeds`."""
    if _are_from(recordings, seeds):
        return None
    streams = " ".join(str(each.stream) for each in recordings)
    return hashlib.sha256(streams.encode()).hexdigest()[:HASH_DIGITS]


def _are_from(recordings: Sequence[Recording], seeds: Sequence[int]) -> bool:
    return all(each.stream == stream_of(seed) for each, seed in zip(recordings, seeds, strict=True))


def _from_seeds(spec: GameSpec, recordings: list[Recording], seeds: Sequence[int]) -> list[Recording] | None:
    """The same moves in the episodes of `seeds`, or None if any position on the way is another there."""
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
