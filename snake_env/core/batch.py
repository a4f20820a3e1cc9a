"""A batch of games: the object under the single, the vector and the SB3 environments."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces

from snake_env.core.compile import need_compiler
from snake_env.core.loop import PLAYING, Kernels, Outcome
from snake_env.core.options import Start, read_options
from snake_env.core.tape import Tape

MAX_BATCH_BYTES = 4 * 2**30


class Batch(ABC):
    env_id: str
    points_key: str | None = None
    """The key in `info` for the `points` of a record, such as "food_eaten". None if the game counts nothing."""
    fps: int
    start_options: tuple[str, ...] = ()
    """The options of `reset` that `_start_from` takes, with the parts of a position among them."""

    kwargs: dict[str, Any]
    """Arguments, as JSON values, that make these games again."""
    world: Any
    observation_space: spaces.Space
    action_space: spaces.Discrete
    tape: Tape | None = None

    @abstractmethod
    def __init__(self, count: int, **kwargs: Any) -> None:
        """Check the game's arguments, which are keywords with defaults and include `patience`."""

    @classmethod
    def arguments(cls) -> list[str]:
        return list(cls.__init__.__kwdefaults__ or ())

    def _declare(self, count: int, observations: spaces.Space, actions: int, state_bytes: int) -> None:
        """Set the spaces, and refuse a batch that would not fit, before anything is allocated."""
        need_compiler()
        self.count, self.actions = count, actions
        self.observation_space, self.action_space = observations, spaces.Discrete(actions)
        self.shape, self.dtype = observations.shape or (), np.dtype(observations.dtype)
        size = count * (state_bytes + actions + math.prod(self.shape) * self.dtype.itemsize + 128)
        if size > MAX_BATCH_BYTES:
            raise ValueError(
                f"{count:,} games would take {size / 2**30:,.1f} GB, past the limit of "
                f"{MAX_BATCH_BYTES >> 30} GB; use fewer games or a smaller board"
            )

    def __getstate__(self) -> dict[str, Any]:
        """A copy is free to be played with: only the original is being recorded, and only it knows its future."""
        if self.tape is None:
            return self.__dict__
        games = self.world.games.view(np.uint8).copy().view(self.world.games.dtype)  # With the zeros between fields.
        games["stream"] = self.tape.unrelated_streams()
        return {**self.__dict__, "tape": None, "world": self.world._replace(games=games)}

    @property
    @abstractmethod
    def kernels(self) -> Kernels: ...

    def text(self, i: int) -> str:
        """Game i for a terminal."""
        raise ValueError(f"{self.env_id} has no text picture")

    def picture(self, i: int) -> np.ndarray:
        """Game i as a (height, width, 3) uint8 image."""
        raise ValueError(f"{self.env_id} has no picture")

    def exact_model(self) -> Any:
        raise ValueError(f"{self.env_id} has no exact model")

    def reward_threshold(self, usual: float) -> float | None:
        """The mean return at which these games count as solved, if known. `usual` is that of the default arguments."""
        return usual if self.kwargs == type(self)(1).kwargs else None

    def is_observation(self, observations: np.ndarray) -> bool:
        """Whether this game could have shown each row, which has the right shape. A wrapper's output seldom is."""
        return all(self.observation_space.contains(each) for each in observations)

    def read(self, observations: np.ndarray) -> None:
        """Put game i in the position that row i shows, or raise ValueError if that is not all of it."""
        raise ValueError("the observation does not show the whole position")

    def masks_from(self, observations: np.ndarray) -> np.ndarray:
        """The action masks of the positions shown, or ValueError if they cannot be told. This may `read` them."""
        self.read(observations)
        return self.masks()

    def start_from(self, options: Any) -> Start | None:
        """Where these options of `reset` start a game, or None for the usual place. It changes nothing."""
        given = read_options(options, self.start_options)
        return self._start_from(given) if given else None

    def _start_from(self, options: dict[str, Any]) -> Start:
        raise NotImplementedError

    def identity(self) -> Any:
        """JSON values that two batches share if a state of one fits the other. Saved states hold a hash of them."""
        return {name: value for name, value in self.kwargs.items() if name != "patience"}

    def boards(self) -> np.ndarray:
        """The array of the world that has a row for each game, and that a state holds besides the record."""
        return np.zeros((self.count, 0), np.uint8)

    def first_impossible(self, games: np.ndarray, boards: np.ndarray) -> int | None:
        """The first of these saved records and boards that the rules could not safely play on, if any."""
        return None

    def after_restore(self) -> None:  # noqa: B027
        """Work out again whatever follows from the records and the boards."""

    def blank(self) -> Outcome:
        """Fresh arrays for a step to fill, so that nothing returned is ever written to again."""
        n, empty = self.count, np.empty
        return Outcome(
            empty((n, *self.shape), self.dtype),
            empty((n, self.actions), np.int8),
            empty(n),
            empty(n, np.bool_),
            empty(n, np.bool_),
            empty(n, np.bool_),
            empty(n, np.int64),
            empty(n, np.int64),
        )

    def restart(self, chosen: np.ndarray, starts: Mapping[int, Start] | None = None) -> Outcome:
        """Begin the chosen games, put some of them in other positions, and describe all."""
        if self.tape is not None:
            self.tape.before_restart(chosen)
        out = self.blank()
        self.kernels.restart(self.world, chosen, out)
        if starts:
            if self.tape is not None:
                self.tape.before_jump(list(starts))
            for i, start in starts.items():
                start(i)
            self.kernels.restart(self.world, np.zeros_like(chosen), out)
        return out

    def begin(self, streams: Sequence[int]) -> None:
        """Start each game from its stream, to be played by `advance` with no environment around it."""
        self.world.games["stream"] = np.array(streams, np.uint64)
        self.restart(np.ones(self.count, np.bool_))

    def serve(self, slots: Any, cells: Any) -> None:
        """Put the food of these games on these cells, in place of where it fell. A game that is won has none."""
        raise ValueError(f"{self.env_id} has no food")

    def advance(self, slots: np.ndarray, actions: Any) -> None:
        """Make one move in each of these games."""
        self.advance_along(slots, np.reshape(actions, (len(slots), 1)), np.ones(len(slots), np.int64))

    def advance_along(self, slots: np.ndarray, routes: np.ndarray, counts: np.ndarray) -> None:
        """Make many moves in each of these games: the first `counts[k]` actions of `routes[k]`."""
        self._play_along(slots, routes, counts, self.world.games[:0])

    def trace(self, slot: int, actions: np.ndarray) -> np.ndarray:
        """Make these moves in one game. Returns its record as it stood, and after each move."""
        log = np.empty(len(actions) + 1, self.world.games.dtype)
        log[0] = self.world.games[slot]
        self._play_along(np.array([slot], np.int64), actions[None], np.array([len(actions)], np.int64), log[1:])
        return log

    def _play_along(self, slots: np.ndarray, routes: np.ndarray, counts: np.ndarray, log: np.ndarray) -> None:
        are_actions = routes.min(initial=0) >= 0 and routes.max(initial=0) < self.actions
        if not are_actions or counts.max(initial=0) > routes.shape[1]:
            raise ValueError("a recorded action does not belong to this game")
        self.kernels.play_along(self.world, slots, np.array(routes, np.uint8, order="C"), counts, log)

    @property
    def records(self) -> np.ndarray:
        """Each game's record, to read."""
        view = self.world.games.view()
        view.flags.writeable = False
        return view

    def playing(self) -> np.ndarray:
        """The slots of the games that have not ended."""
        return np.flatnonzero(self.world.games["ending"] == PLAYING)

    def moves(self, slots: np.ndarray) -> np.ndarray:
        """(slots, actions): the move that each action now means in each of these games."""
        return np.tile(np.arange(self.actions), (len(slots), 1))

    def follow(self, other: "Batch") -> None:
        """Show the games of `other` from now on, with this batch's own observation and actions."""
        self.world = other.world._replace(setup=self.world.setup)

    def look(self, observe: bool = True) -> tuple[np.ndarray, np.ndarray]:
        """The observations (if asked for) and the int8 masks of the games as they stand."""
        observation = np.empty((self.count * observe, *self.shape), self.dtype)
        mask = np.empty((self.count, self.actions), np.int8)
        self.kernels.look(self.world, observation, mask)
        return observation, mask

    def masks(self) -> np.ndarray:
        return self.look(observe=False)[1].view(np.bool_)
