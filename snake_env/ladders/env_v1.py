"""What the Snakes and Ladders -v1 ids make: the same games, with only numbers in `info`."""

import numpy as np
from gymnasium.vector import VectorEnv

from snake_env.ladders.batch import DiceBatch, LaddersBatch, RandomLaddersBatch
from snake_env.ladders.env import (
    DiceLaddersEnv,
    DiceLaddersVectorEnv,
    LaddersEnv,
    LaddersVectorEnv,
    RandomLaddersEnv,
    RandomLaddersVectorEnv,
)


class LaddersBatchV1(LaddersBatch):
    env_id = "snake_env/SnakesAndLadders-v1"
    numeric_info = True


class DiceBatchV1(DiceBatch):
    env_id = "snake_env/SnakesAndLaddersDice-v1"
    numeric_info = True


class RandomLaddersBatchV1(RandomLaddersBatch):
    env_id = "snake_env/SnakesAndLaddersRandom-v1"
    numeric_info = True
    square_type = np.float32
    lower_bound = 0  # TorchRL stands zeros in for a missing observation, and checks them against the space.


class LaddersEnvV1(LaddersEnv):
    """`LaddersEnv`, with the code of an `Ending` in `info["ending"]`."""

    _batch_class = LaddersBatchV1


class LaddersVectorEnvV1(LaddersVectorEnv, VectorEnv):
    """Many games of `LaddersEnvV1`."""

    _batch_class = LaddersBatchV1


class DiceLaddersEnvV1(DiceLaddersEnv):
    """`DiceLaddersEnv`, with the code of an `Ending` in `info["ending"]`."""

    _batch_class = DiceBatchV1


class DiceLaddersVectorEnvV1(DiceLaddersVectorEnv, VectorEnv):
    """Many games of `DiceLaddersEnvV1`."""

    _batch_class = DiceBatchV1


class RandomLaddersEnvV1(RandomLaddersEnv):
    """`RandomLaddersEnv`, with a float32 observation and the code of an `Ending` in `info["ending"]`."""

    _batch_class = RandomLaddersBatchV1


class RandomLaddersVectorEnvV1(RandomLaddersVectorEnv, VectorEnv):
    """Many games of `RandomLaddersEnvV1`."""

    _batch_class = RandomLaddersBatchV1
