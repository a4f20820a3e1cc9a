"""The seeds of a scorecard's games."""

from snake_env._core.checks import whole
from snake_env._core.stream import stream_of

MAX_EPISODES = 1_000_000


def game_seeds(seed: int, episodes: int) -> list[int]:
    """`env.reset(seed=game_seeds(seed, episodes)[k])` starts game k of `evaluate(..., seed=seed)`.

    They are all 2**62 or more, far from any seed that training uses.
    """
    seed, episodes = whole("seed", seed, 0), whole("episodes", episodes, 1, MAX_EPISODES)
    return [2**62 + (stream_of(seed << 32 | k) >> 2) for k in range(episodes)]
