"""SnakeMaze-v0, as one game and as a batch. `MazeBatch` checks the arguments."""

from gymnasium.vector import VectorEnv

from snake_env.core.arguments import spelled_out, vector_of
from snake_env.core.single import SingleEnv
from snake_env.core.vector import BatchEnv
from snake_env.snake.arrays import HasPositions
from snake_env.snake.bare_batch import Position
from snake_env.snake.game import Cell
from snake_env.snake.maze_batch import MazeBatch
from snake_env.snake.sizes import HasBoard


@spelled_out
class SnakeMazeEnv(HasBoard, SingleEnv):
    """Snake in a new maze each episode, as `gym.make("snake_env/SnakeMaze-v0")` makes it.

    The rules are those of `SnakeEnv` with walls, and filling the open cells wins. Every maze can be won.
    Each episode draws a level: a whole number that, with the size and `wall_share`, fixes the maze.

    `info["ending"]` is the code of an `Ending`, and `info["food_eaten"]` counts the meals.

    Args:
        render_mode: "ansi" for text, "rgb_array" for an image, "human" for a window, or None.
        width: The number of columns: even, from 2 to 64.
        height: The number of rows: even, from 2 to 64.
        wall_share: The share of the 2 × 2 blocks that are wall, from 0 to 0.5. It is rounded to whole blocks.
        levels: (first, count), to draw each episode's level from that range. None is (0, 2**31).
        tail: "safe", where the head may enter the cell that the tail is leaving, or "fatal", where that is a crash.
        observation: "window" (the cells around the head), "grid" (a code for each cell), "planes" (five images),
            "features" (11 bits), "flood" (those, with dead ends as dangers) or "pixels" (a small RGB picture).
        actions: "relative" (straight, right, left), "absolute" (up, right, down, left), "arrows" (those, but the
            one against the heading goes straight on), "streets" (the two moves of a one-way system) or "two-way"
            (those and their opposites).
        window: The side of the "window" observation: odd, from 3 to 101.
        patience: The moves without a meal after which the snake starves. None is 4 × open cells, and at least 100.
        food_reward: Added for a meal.
        death_reward: Added for a fatal move.
        win_reward: Added on the winning meal.
        step_reward: Paid for every move.
    """

    _batch_class = MazeBatch

    @property
    def position(self) -> Position:
        """The body (head first), the food and the heading."""
        return self._running().position(0)

    @property
    def walls(self) -> tuple[Cell, ...]:
        """The (row, col) of each wall in this episode. `SnakeEnv` takes them as its `walls`."""
        return self._running().walls(0)

    @property
    def level(self) -> int:
        """The level of this episode."""
        return int(self._running().levels_of([0])[0])


@vector_of(SnakeMazeEnv)
class SnakeMazeVectorEnv(HasBoard, HasPositions, BatchEnv, VectorEnv):
    """A vector environment of `SnakeMazeEnv`, as `gym.make_vec("snake_env/SnakeMaze-v0")` makes it.

    Each sub-environment draws its own levels. Observations, actions and rewards have a row for each sub-environment.
    """

    @property
    def walls(self) -> tuple[tuple[Cell, ...], ...]:
        """The walls of each sub-environment."""
        return tuple(self._running().walls(i) for i in range(self.num_envs))

    @property
    def level(self) -> tuple[int, ...]:
        """The level of each sub-environment."""
        return tuple(self._running().levels_of(range(self.num_envs)).tolist())
