"""Snake, as one game and as a batch. `SnakeBatch` checks the arguments."""

from gymnasium.vector import VectorEnv

from snake_env.core.arguments import spelled_out, vector_of
from snake_env.core.single import SingleEnv
from snake_env.core.vector import BatchEnv
from snake_env.snake.arrays import HasPositions
from snake_env.snake.bare_batch import Position
from snake_env.snake.batch import SnakeBatch
from snake_env.snake.game import Cell
from snake_env.snake.sizes import HasBoard


@spelled_out
class SnakeEnv(HasBoard, SingleEnv):
    """Snake, as `gym.make("snake_env/Snake-v1")` makes it.

    By default the snake starts with length 1, top left and headed right, and each food adds a cell.

    `info["ending"]` is the code of an `Ending`: WIN (every open cell is filled), WALL and SELF terminate the
    episode, and STARVED truncates it. `info["food_eaten"]` counts the meals.

    The ids pass `observation="window"` and `actions="relative"` unless you choose others.

    Args:
        render_mode: "ansi" for text, "rgb_array" for an image, "human" for a window, or None.
        width: The number of columns. None is 10, or the width of the map in `walls`.
        height: The number of rows. None is 10, or the height of the map in `walls`.
        wrap: Whether opposite edges join. Otherwise they are walls.
        walls: Walls inside the board: a list of (row, col), or a map. A map is text with "#" for a wall and "." for
            an open cell, a `pathlib.Path` to such text, or rows of 0 and 1. The open cells must be connected.
        start: The (row, col) on which the head starts, or "centre". None is the map's mark, or else puts the tail on
            the first open cell.
        start_length: The snake's length at the start. It lies in a straight line behind its head, headed right.
        tail: "safe", where the head may enter the cell that the tail is leaving, or "fatal", where that is a crash.
        food: A list of (row, col) in place of random food. Eating all of it wins.
        observation: "grid" (a code for each cell), "planes" (four images, and a fifth for any walls), "window"
            (the cells around the head), "features" (11 bits), "flood" (those, with dead ends as dangers) or "pixels"
            (a small RGB picture).
        actions: "absolute" (up, right, down, left), "arrows" (those, but the one against the heading goes straight
            on) or "relative" (straight, right, left). On a board with even sides, also "streets" (the two moves of
            a one-way system) or "two-way" (those and their opposites).
        window: The side of the "window" observation: odd, from 3 to 101.
        patience: The moves without a meal after which the snake starves. None is 4 × open cells, and at least 100.
        food_reward: Added for a meal.
        death_reward: Added for a fatal move.
        win_reward: Added on the winning meal.
        step_reward: Paid for every move.
    """

    _batch_class = SnakeBatch
    _batch: SnakeBatch

    @property
    def position(self) -> Position:
        """The body (head first), the food and the heading."""
        return self._running().position(0)

    @property
    def walls(self) -> tuple[Cell, ...]:
        """The (row, col) of each wall inside the board."""
        return self._batch.walls(0)


@vector_of(SnakeEnv)
class SnakeVectorEnv(HasBoard, HasPositions, BatchEnv, VectorEnv):
    """A vector environment of `SnakeEnv`, as `gym.make_vec("snake_env/Snake-v1")` makes it.

    Observations, actions and rewards are those of `SnakeEnv`, with a row for each sub-environment.
    """

    _batch: SnakeBatch

    @property
    def walls(self) -> tuple[tuple[Cell, ...], ...]:
        """The walls of each sub-environment."""
        return (self._batch.walls(0),) * self.num_envs
