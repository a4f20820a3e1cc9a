"""Each game's random stream: SplitMix64 (Steele, Lea and Flood, 2014), whose state is one word."""

import hashlib
from typing import Any

import numpy as np

from snake_env.core.checks import whole
from snake_env.core.compile import kernel, rule

STRIDE = 0x9E3779B97F4A7C15
"""What each draw adds to the state."""


def stream_of(seed: int) -> int:
    """The state that `seed` starts from. Hashing keeps the streams of nearby seeds unrelated."""
    digest = hashlib.blake2b(b"%x" % whole("seed", seed, 0), digest_size=8).digest()
    return int.from_bytes(digest, "little")


def scrambled(words: np.ndarray) -> np.ndarray:
    """An unrelated stream for each uint64. Unlike `stream_of`, this is quick enough for every step of a batch."""
    streams = np.array(words, np.uint64)
    _scramble(streams)
    return streams


def fresh_streams(seed: int, count: int) -> np.ndarray:
    """The streams that `set_state` gives to `seed`, `seed + 1` and so on."""
    first = np.uint64(whole("seed", seed, 0) % 2**64)
    return scrambled(first + np.arange(count, dtype=np.uint64))


@kernel
def _scramble(words: np.ndarray) -> None:
    for k, word in enumerate(words):
        for _ in range(2):
            word = (word ^ (word >> np.uint64(32)) ^ np.uint64(0x2545F4914F6CDD1D)) * np.uint64(0xD6E8FEB86659FD93)
        words[k] = word ^ (word >> np.uint64(32))


@rule
def mixed(state: Any) -> Any:
    """The random uint64 that a state gives. Use its high bits: the last step of SplitMix64 is left out."""
    z = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    return (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)


@rule
def draw(game: Any, n: int) -> Any:
    """A number below `n` (at most 2**31) from `game.stream`, uniform to within n / 2**32."""
    game.stream += np.uint64(STRIDE)
    return np.uint32((mixed(game.stream) >> np.uint64(32)) * np.uint64(n) >> np.uint64(32))
