"""What the Snake -v1 ids make: the same game, with only numbers in `info`. Each id supplies its own defaults."""

from gymnasium.vector import VectorEnv

from snake_env.snake.batch import SnakeBatch
from snake_env.snake.env import SnakeEnv, SnakeVectorEnv


class SnakeBatchV1(SnakeBatch):
    env_id = "snake_env/Snake-v1"
    numeric_info = True


class SnakeEnvV1(SnakeEnv):
    """`SnakeEnv`, with the code of an `Ending` in `info["ending"]`."""

    _batch_class = SnakeBatchV1


class SnakeVectorEnvV1(SnakeVectorEnv, VectorEnv):
    """Many games of `SnakeEnvV1`."""

    _batch_class = SnakeBatchV1
