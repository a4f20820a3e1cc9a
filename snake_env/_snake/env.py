"""Snake-v0. Its arguments are those of `SnakeGames`; docs/snake.md explains them."""

from snake_env._core.single import SingleEnv
from snake_env._core.vector import BatchEnv
from snake_env._snake.games import Position, SnakeGames


class SnakeEnv(SingleEnv):
    _Games = SnakeGames

    @property
    def position(self) -> Position:
        """The body (head first), the food and the heading."""
        return self._running().position(0)


class SnakeVectorEnv(BatchEnv):
    _Games = SnakeGames

    @property
    def position(self) -> tuple[Position, ...]:
        """The position of each game."""
        return tuple(self._running().position(i) for i in range(self.num_envs))
