"""The seeds of a scorecard's episodes."""

from snake_env.core import stream_of, whole

MAX_EPISODES = 1_000_000


def game_seeds(seed: int, episodes: int) -> list[int]:
    """The seeds of the episodes that `evaluate(agent, env, episodes, seed)` plays.

    `env.reset(seed=game_seeds(seed, episodes)[k])` starts episode k.
    They are all 2**62 or more, far from any seed that training uses.
    """
    seed, episodes = whole("seed", seed, 0), whole("episodes", episodes, 1, MAX_EPISODES)
    return [2**62 + (stream_of(seed << 32 | k) >> 2) for k in range(episodes)]
