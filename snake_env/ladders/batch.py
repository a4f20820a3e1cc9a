"""Batches of the three Snakes and Ladders games."""

from functools import cached_property, partial
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.lib.stride_tricks import sliding_window_view

from snake_env.core.batch import Batch
from snake_env.core.checks import needs, whole
from snake_env.core.compile import kernel
from snake_env.core.loop import WIN, Kernels, build, is_sound_episode
from snake_env.core.options import Start, stream_option
from snake_env.ladders import rules
from snake_env.ladders.board import Board, as_board, from_jumps, jump_table, random_counts
from snake_env.ladders.solver.model import CHOSEN_ROLLS, EFRON, Dice, Model, checked_dice
from snake_env.ladders.solver.route import roll_costs
from snake_env.ladders.text import text

MAX_RANDOM_SIZE = 30_000
FIXED = build(rules.begin, rules.play, rules.allow, rules.show_square)
RANDOM = build(rules.begin_on_new_board, rules.play, rules.allow, rules.show_board)


class LaddersBatch(Batch):
    """The player chooses the roll, on one board."""

    env_id = "snake_env/SnakesAndLadders-v1"
    fps = 2
    start_options: tuple[str, ...] = ("square",)
    world: rules.World

    def __init__(self, count: int, *, board: Any = None, patience: int | None = None) -> None:
        self._on_one_board(count, as_board(board), CHOSEN_ROLLS, patience)

    def _on_one_board(self, count: int, board: Board, dice: Dice, patience: int | None) -> None:
        if board.start == board.size:
            raise ValueError("a board of size 1 that starts on square 1 is over before it begins")
        self.dice = checked_dice(dice)
        self._declare(count, spaces.Discrete(board.size + 1), len(self.dice), 0)
        self._set_up(board, jump_table(board)[None], patience)
        self.kwargs["board"] = board.to_dict()

    def _set_up(self, board: Board, jumps: np.ndarray, patience: int | None, **counts: int) -> None:
        self._board, self.size = board, board.size
        patience = max(1000, 10 * board.size) if patience is None else whole("patience", patience, 1, 2**30)
        self.kwargs = {"patience": patience, **counts}
        setup = np.zeros(1, rules.SETUP)
        settings = {"end": board.size, "start": board.start, "finish": rules.FINISHES.index(board.finish)}
        for name, value in {**settings, **counts, "patience": patience, "actions": self.actions}.items():
            setup[name] = value
        faces = np.array([len(die) for die in self.dice], np.int32)
        dice = np.array([die + [0] * (faces.max() - len(die)) for die in self.dice], np.int32)
        self.world = rules.World(setup[0], np.zeros(self.count, rules.GAME), jumps, dice, faces)

    @property
    def kernels(self) -> Kernels:
        return FIXED

    def board(self, i: int = 0) -> Board:
        return self._board

    @cached_property
    def model(self) -> Model:
        return Model.of(self._board, self.dice)

    def exact_model(self) -> Any:
        from snake_env.ladders.solver.exact import LaddersModel  # SciPy is slow to import.

        return LaddersModel(self)

    def rests(self, slots: np.ndarray) -> np.ndarray:
        """(slots, 6): the square on which each roll would leave the token."""
        rests = np.empty((len(slots), rules.MAX_ROLL))
        _rests(self.world, slots, rests)
        return rests

    def is_observation(self, observations: np.ndarray) -> bool:
        return observations.dtype.kind in "iu"

    def read(self, observations: np.ndarray) -> None:
        if (off_the_board := (observations < 0) | (observations > self._board.size)).any():
            raise ValueError(f"{observations[off_the_board][0]} is not a square of this board")
        self.world.games["square"] = observations

    def _start_from(self, options: dict[str, Any]) -> Start:
        square = whole("square", options.get("square"), min(self._board.start, 1), self.size - 1)
        return partial(self._put_token, square)

    def _put_token(self, square: int, i: int) -> None:
        games = self.world.games
        games["square"][i] = games["previous"][i] = square

    def identity(self) -> Any:
        board = self._board
        return [board.size, board.start, board.finish, board.snakes, board.ladders, self.dice]

    def first_impossible(self, games: np.ndarray, boards: np.ndarray) -> int | None:
        return _first_impossible(games, boards, min(self._board.start, 1), self.size)

    def text(self, i: int) -> str:
        game = self.world.games[i]
        return text(self.board(i), int(game.square), int(game.roll))

    def picture(self, i: int) -> np.ndarray:
        return needs("snake_env.ladders.render", "render").picture(self.board(i), self.world.games[i])


class DiceBatch(LaddersBatch):
    """The player chooses which die to throw."""

    env_id = "snake_env/SnakesAndLaddersDice-v1"

    def __init__(self, count: int, *, board: Any = None, dice: Dice = EFRON, patience: int | None = None) -> None:
        self._on_one_board(count, as_board(board), dice, patience)
        self.kwargs["dice"] = self.dice


class RandomLaddersBatch(LaddersBatch):
    """The player chooses the roll, on a new board each episode."""

    env_id = "snake_env/SnakesAndLaddersRandom-v1"
    start_options = ("square", "stream")

    def __init__(
        self,
        count: int,
        *,
        size: int = 100,
        snakes: int | None = None,
        ladders: int | None = None,
        patience: int | None = None,
    ) -> None:
        size, snakes, ladders = random_counts(size, snakes, ladders, MAX_RANDOM_SIZE)
        self.dice = checked_dice(CHOSEN_ROLLS)
        # From 0, because TorchRL stands zeros in for a missing observation, and checks them against the space.
        observations = spaces.Box(0, size, (size + 1,), np.float32)
        self._declare(count, observations, len(self.dice), 4 * size)
        jumps = np.tile(np.arange(size + 1, dtype=np.int32), (count, 1))
        # No route without a repeated square is longer than the board.
        patience = size if patience is None else patience
        self._set_up(Board(size), jumps, patience, snakes=snakes, ladders=ladders)
        self.kwargs["size"] = size

    @property
    def kernels(self) -> Kernels:
        return RANDOM

    def board(self, i: int = 0) -> Board:
        return from_jumps(self.world.jumps[i].tolist())

    def is_observation(self, observations: np.ndarray) -> bool:
        size = self._board.size
        is_whole = (observations % 1 == 0).all()
        if not is_whole or observations.min() < 1 or observations.max() > size:
            return False
        is_plain = observations[:, 1:] == np.arange(1, size + 1)
        in_reach = sliding_window_view(is_plain, min(rules.MAX_ROLL, size), axis=1).any(axis=2)
        return bool(is_plain[:, -1].all() and in_reach.all())  # As on every dealt board.

    def read(self, observations: np.ndarray) -> None:
        self.world.games["square"] = observations[:, 0]
        self.world.jumps[:, 1:] = observations[:, 1:]

    def exact_model(self) -> Any:
        raise ValueError("a new board each game has no exact model; pass one as `board` to SnakesAndLadders-v1")

    def _start_from(self, options: dict[str, Any]) -> Start:
        """A blunder's "stream" deals the board that it was made on."""
        put_token = super()._start_from(options)
        if (stream := options.get("stream")) is None:
            return put_token
        dealer = RandomLaddersBatch(1, **self.kwargs)
        dealer.begin([stream_option(stream)])

        def start(i: int) -> None:
            self.world.jumps[i] = dealer.world.jumps[0]
            put_token(i)

        return start

    def identity(self) -> Any:
        return [self.kwargs[name] for name in ("size", "snakes", "ladders")]

    def boards(self) -> np.ndarray:
        return self.world.jumps

    def fewest_rolls(self, slots: np.ndarray) -> np.ndarray:
        """(slots, 6): the fewest rolls to the end that begin with each roll."""
        tree, costs = np.empty((3, self.size + 1), np.int32), np.empty((len(slots), rules.MAX_ROLL))
        roll_costs(self.world, slots, tree, costs)
        return costs


@kernel
def _first_impossible(games: np.ndarray, boards: np.ndarray, first: int, end: int) -> int | None:
    """The rows of `boards` are empty where all games share one board."""
    for i in range(len(games)):
        game = games[i]
        is_on_board = first <= game.square <= end and first <= game.previous <= end
        is_in_order = game.points == 0 and (game.square == end) == (game.ending == WIN)
        if not (is_sound_episode(game) and is_on_board and is_in_order):
            return i
        for square in range(boards.shape[1]):
            if not min(square, 1) <= boards[i, square] <= end:
                return i
    return None


@kernel
def _rests(world: rules.World, slots: np.ndarray, rests: np.ndarray) -> None:
    for row, i in enumerate(slots):
        jumps = world.jumps[min(i, len(world.jumps) - 1)]
        for action in range(rules.MAX_ROLL):
            rests[row, action] = rules.advance(jumps, world.setup.finish, world.games[i].square, action + 1)
