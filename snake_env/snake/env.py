"""Snake-v0. Its arguments are those of `SnakeBatch`; docs/snake.md explains them."""

from snake_env.core.single import SingleEnv
from snake_env.core.vector import BatchEnv
from snake_env.snake.batch import Position, SnakeBatch


class SnakeEnv(SingleEnv):
    _batch_class = SnakeBatch

    @property
    def position(self) -> Position:
        """The body (head first), the food and the heading."""
        return self._running().position(0)


class SnakeVectorEnv(BatchEnv):
    _batch_class = SnakeBatch

    @property
    def position(self) -> tuple[Position, ...]:
        """The position of each game."""
        return tuple(self._running().position(i) for i in range(self.num_envs))
