"""The three Snakes and Ladders environments, single and vector. The classes in batch.py check the arguments."""

from functools import cached_property

import numpy as np
from gymnasium.vector import VectorEnv

from snake_env.core.arguments import spelled_out, vector_of
from snake_env.core.base import EnvBase
from snake_env.core.checks import real
from snake_env.core.single import SingleEnv
from snake_env.core.vector import BatchEnv
from snake_env.ladders.batch import DiceBatch, LaddersBatch, RandomLaddersBatch
from snake_env.ladders.board import Board
from snake_env.ladders.solver.chance import optimal_costs


class _OnOneBoard(EnvBase):
    _batch: LaddersBatch

    @cached_property
    def P(self) -> dict[int, dict[int, list[tuple[float, int, float, bool]]]]:
        """`P[square][action]` lists (probability, next square, reward, terminated), as in toy-text."""
        return self._batch.model.toy_text()

    def optimal_values(self, discount: float = 1.0) -> tuple[np.ndarray, np.ndarray]:
        """V* (squares,) and Q* (squares, actions). Undiscounted, they are -inf where no finish is sure."""
        values = 0.0 - optimal_costs(self._batch.model, real("discount", discount, 0, 1))
        return values.max(axis=1), values


class _SingleOnOneBoard(_OnOneBoard, SingleEnv):
    @property
    def board(self) -> Board:
        """The board of every episode."""
        return self._batch.board()


class _VectorOnOneBoard(_OnOneBoard, BatchEnv):
    @property
    def board(self) -> tuple[Board, ...]:
        """The board of each sub-environment: here, the same one."""
        return (self._batch.board(),) * self.num_envs


@spelled_out
class LaddersEnv(_SingleOnOneBoard):
    """Snakes and Ladders where the player chooses the roll: `gym.make("snake_env/SnakesAndLadders-v1")`.

    Observation: the token's square, as `Discrete(size + 1)`.
    Action: `Discrete(6)`, where action k rolls k + 1.
    Reward: -1 for each roll.
    `info["ending"]`: the code of an `Ending`. WIN terminates the episode, and STALLED truncates it.

    Args:
        render_mode: "ansi" for text, "rgb_array" for an image, "human" for a window, or None.
        board: A `Board`, the path of a board file, or its contents as a dict or list. None is the classic board.
        patience: The rolls after which an episode is truncated. None is 10 × size, and at least 1,000.
    """

    _batch_class = LaddersBatch


@vector_of(LaddersEnv)
class LaddersVectorEnv(_VectorOnOneBoard, VectorEnv):
    """A vector environment of `LaddersEnv`, as `gym.make_vec("snake_env/SnakesAndLadders-v1")` makes it.

    Observations, actions and rewards are those of `LaddersEnv`, with a row for each sub-environment.
    """


@spelled_out
class DiceLaddersEnv(_SingleOnOneBoard):
    """Snakes and Ladders where the player chooses a die: `gym.make("snake_env/SnakesAndLaddersDice-v1")`.

    Observation: the token's square, as `Discrete(size + 1)`.
    Action: `Discrete(len(dice))`, the die to throw.
    Reward: -1 for each roll.
    `info["ending"]`: the code of an `Ending`. WIN terminates the episode, and STALLED truncates it.

    Args:
        render_mode: "ansi" for text, "rgb_array" for an image, "human" for a window, or None.
        board: A `Board`, the path of a board file, or its contents as a dict or list. None is the classic board.
        dice: Each die is a list of equally likely faces, from 0 up. The default is Efron's four dice.
        patience: The rolls after which an episode is truncated. None is 10 × size, and at least 1,000.
    """

    _batch_class = DiceBatch


@vector_of(DiceLaddersEnv)
class DiceLaddersVectorEnv(_VectorOnOneBoard, VectorEnv):
    """A vector environment of `DiceLaddersEnv`, as `gym.make_vec("snake_env/SnakesAndLaddersDice-v1")` makes it.

    Observations, actions and rewards are those of `DiceLaddersEnv`, with a row for each sub-environment.
    """


@spelled_out
class RandomLaddersEnv(SingleEnv):
    """Snakes and Ladders on a new board each episode: `gym.make("snake_env/SnakesAndLaddersRandom-v1")`.

    Observation: float32 (size + 1,). Entry 0 is the token's square, and entry s is where a token that
    lands on s comes to rest.
    Action: `Discrete(6)`, where action k rolls k + 1.
    Reward: -1 for each roll.
    `info["ending"]`: the code of an `Ending`. WIN terminates the episode, and STALLED truncates it.

    Args:
        render_mode: "ansi" for text, "rgb_array" for an image, "human" for a window, or None.
        size: The number of squares, from 4 to 30,000.
        snakes: The number of snakes. None is 10% of the size.
        ladders: The number of ladders. None is 12% of the size. With the snakes, half the size at most.
        patience: The rolls after which an episode is truncated. None is the size.
    """

    _batch_class = RandomLaddersBatch

    @property
    def board(self) -> Board:
        """The board of the present episode."""
        return self._running().board()


@vector_of(RandomLaddersEnv)
class RandomLaddersVectorEnv(BatchEnv, VectorEnv):
    """A vector environment of `RandomLaddersEnv`, as `gym.make_vec("snake_env/SnakesAndLaddersRandom-v1")` makes it.

    Observations, actions and rewards are those of `RandomLaddersEnv`, with a row for each sub-environment.
    """

    @property
    def board(self) -> tuple[Board, ...]:
        """The board of each sub-environment's present episode."""
        return tuple(self._running().board(i) for i in range(self.num_envs))
