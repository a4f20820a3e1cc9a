"""Each game's random stream: SplitMix64 (Steele, Lea and Flood, 2014), whose state is one word."""

import hashlib
from typing import Any

import numpy as np

from snake_env.core.checks import whole
from snake_env.core.compile import rule


def stream_of(seed: int) -> int:
    """The state that `seed` starts from. Hashing keeps the streams of nearby seeds unrelated."""
    digest = hashlib.blake2b(b"%x" % whole("seed", seed, 0), digest_size=8).digest()
    return int.from_bytes(digest, "little")


@rule
def draw(game: Any, n: int) -> Any:
    """A number below `n` (at most 2**31) from `game.stream`, uniform to within n / 2**32."""
    game.stream += np.uint64(0x9E3779B97F4A7C15)
    z = game.stream
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.uint32((z >> np.uint64(32)) * np.uint64(n) >> np.uint64(32))
