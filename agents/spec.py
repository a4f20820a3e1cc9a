"""What a game supplies, so that it can be scored, trained, reported on and played by hand.

Nothing outside a game's own folder asks which game it has. It asks the game's `GameSpec`.
"""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Self

import gymnasium as gym
import numpy as np
from gymnasium.envs.registration import EnvSpec

from snake_agents.oracles.oracle import NOBODY, Expert, Oracle, ResultsOf
from snake_agents.oracles.regret import Judge
from snake_agents.oracles.replay import Results
from snake_agents.players.controls import Controls
from snake_agents.players.player import Player, RandomPlayer
from snake_agents.runs.recipe import Recipe, Tuning
from snake_env.core import Batch, Recording

NO_TABLES = "a table can play only ladders and ladders-dice, where the square is the whole position"
TableScorer = Callable[[Any, int | None], dict[str, Any]]
"""From a policy table or a Q table, and any step limit, to the fields of its scorecard."""


def short_hash(text: str) -> str:
    """A few digits that tell two boards apart in a title."""
    return hashlib.sha256(text.encode()).hexdigest()[:8]


class Prior(NamedTuple):
    """Actions that a network begins by avoiding, the more so as one of its inputs grows."""

    actions: slice
    input: int


class Learner(NamedTuple):
    """What advice must know of an agent that its card does not say."""

    sees_own_view: bool
    """Whether it is shown the game's observation, and not some wrapper's."""
    can_sample: bool
    """Whether `deterministic=False` reaches it."""
    games: Sequence[Recording]


class Picture(NamedTuple):
    """A part of a report."""

    title: str
    caption: str
    image: Any
    """A Pillow image."""


class SolveOptions(NamedTuple):
    """The options of `snake-env solve`."""

    out: str | None
    within: int
    seed: int
    large: bool
    picture: str | None
    discount: float | None


class GameSpec(ABC):
    """One game with its arguments. A new game needs `name`, `batch_class` and the three abstract methods."""

    name: ClassVar[str]
    """What the command line calls it."""
    batch_class: ClassVar[type[Batch]]
    interface: ClassVar[tuple[str, ...]] = ()
    """The arguments that change what an agent sees, how it names its moves or what it is paid, but not the game."""
    kin: ClassVar[tuple[str, ...]] = ()
    """The names of the games between which a network may move, if `check_same_game` lets it."""
    plain_interface: ClassVar[dict[str, Any]] = {}
    """Those of them that baselines and people play with, where the defaults do not suit."""

    def __init__(self, kwargs: dict[str, Any], version: type[Batch] | None = None) -> None:
        """`version` is the subclass of `batch_class` that a later id of the game uses."""
        self.check_names(kwargs)
        self.sample: Any = (version or self.batch_class)(1, **kwargs)
        """A batch of one game that is never played, to ask about spaces and sizes."""
        self.env_id: str = self.sample.env_id
        self.kwargs: dict[str, Any] = self.sample.kwargs

    @classmethod
    def check_names(cls, kwargs: dict[str, Any]) -> None:
        known = cls.batch_class.arguments()
        for key in kwargs:
            if key not in known:
                raise ValueError(f"{cls.name} has no argument {key!r}; it has {', '.join(known)}")

    def batch(self, count: int) -> Any:
        return type(self.sample)(count, **self.kwargs)

    @property
    def env_spec(self) -> EnvSpec:
        """For `gym.make`, in place of the id: the notice that an id is out of date is for users who chose it."""
        return gym.spec(self.env_id)

    def make(self) -> gym.Env:
        return gym.make(self.env_spec, **self.kwargs)

    @property
    def rules(self) -> dict[str, Any]:
        """The arguments that decide the game itself."""
        return {key: value for key, value in self.kwargs.items() if key not in self.interface}

    @property
    def own_interface(self) -> dict[str, Any]:
        return {key: value for key, value in self.kwargs.items() if key in self.interface}

    def rules_to_compare(self) -> dict[str, Any]:
        """`rules`, such that two ways to ask for the same games are equal."""
        return self.rules

    def rules_with(self, changes: dict[str, Any]) -> dict[str, Any]:
        """`rules` with these arguments changed, and without those that then no longer fit."""
        return {**self.rules, **changes}

    @cached_property
    def plain(self) -> Self:
        """The game as the baselines play it: with the plain interface, and the usual patience."""
        return type(self)({**self.rules, **self.plain_interface, "patience": None})

    # The oracle and the baselines

    baselines: ClassVar[dict[str, type[Player]]] = {"random": RandomPlayer}
    caches_baselines: ClassVar[bool] = False
    tolerance: ClassVar[float] = 1e-7
    """Costs this close are tied."""

    @abstractmethod
    def oracle(self, games: int, results_of: ResultsOf) -> Oracle:
        """The moves that each game should take. `results_of(name)` is a baseline's play of those very games."""

    @abstractmethod
    def expert(self) -> Expert:
        """The best baseline for this game's own actions. It teaches, gives hints and, if exact, judges moves."""

    def why_no_expert(self) -> str:
        """Half a sentence, for a game whose expert is NOBODY."""
        return "no player is known that is sure to win"

    def check_scorable(self) -> None:  # noqa: B027
        """Raise ValueError if these arguments leave the game without an oracle."""

    def getting_ready(self) -> AbstractContextManager[None]:
        """Is open while a scorecard is made, so that what its baselines need can be prepared meanwhile."""
        return nullcontext()

    def rows(self) -> list[str]:
        """The baselines on a scorecard, the best last."""
        return list(self.baselines)

    @property
    def most_meals(self) -> int:
        """The points of a game that is won."""
        return 0

    def meal_work(self, name: str) -> float:
        """The work of a baseline's game, divided by `most_meals`. With 0 it plays every game of a card to its end.

        oracles/effort.py has the unit and the limits.
        """
        return 0.0

    def player(self, name: str, seeds: Sequence[int]) -> Player:
        """A baseline, for a batch with a game for each seed."""
        if name == NOBODY.name == self.expert().name:
            raise ValueError(f"{self.describe()} has no oracle to imitate: {self.why_no_expert()}")
        if name not in self.baselines:
            raise ValueError(f"{self.name} has no baseline {name!r}; it has {', '.join(self.baselines)}")
        return self.baselines[name](self, seeds)

    # Figures

    counts_food: ClassVar[bool] = False
    """Whether the game's points are food, which cards then report beside the score."""

    def progress(self, finals: np.ndarray) -> np.ndarray:
        """How far each game got, from its last record."""
        return finals["points"]

    def causes(self, results: Results, last_masks: np.ndarray) -> dict[str, np.ndarray]:
        """For each cause of a loss, which games it ended. `last_masks` has each game's mask for its last move."""
        return {}

    def advice(self, card: dict[str, Any], learner: Learner) -> Iterable[str]:
        """Sentences on what to try next, the best first. Each rests on a figure of `card`."""
        return ()

    def turning_point(self, recording: Recording, number: int, judge: Judge | None) -> list[dict[str, Any]]:
        """The move at which game `number`, which was not won, went wrong; or none."""
        return []

    @classmethod
    def solve(cls, kwargs: dict[str, Any], options: SolveOptions, say: Callable[[str], None]) -> dict[str, Any]:
        """What `snake-env solve` says, and then returns as JSON."""
        raise ValueError(f"{cls.name} has no solver")

    # Policy tables and Q tables

    takes_tables: ClassVar[bool] = False

    def table_scorer(self, discount: float) -> TableScorer:
        """Solves the game once for any number of tables, whose errors are against Q* at this discount."""
        raise ValueError(NO_TABLES)

    def draw(self, picture: str, table: Any, discount: float) -> Any:
        """What `snake_agents.draw` returns."""
        raise ValueError(f"{self.name} has no pictures of tables: {NO_TABLES}")

    def table_pictures(self, policy: list[int], values: list[float | None] | None, discount: float) -> list[Picture]:
        """For the report, from what the scorer put in a card's `table`."""
        return []

    # Words and pictures

    unit: ClassVar[str] = "moves"
    controls: ClassVar[type[Controls]] = Controls
    score_in_words: ClassVar[str] = "The share of games won, times the oracle's moves, divided by the agent's moves."
    outcomes: ClassVar[dict[str, str]] = {
        "win": "it won",
        "stalled": "it used up the moves that the game allows",
        "cut off": "a step limit or a wrapper stopped the game",
    }
    """What each ending and each cause of a loss means."""
    deals_boards: ClassVar[bool] = False
    """Whether each game has a board of its own, which `position` leaves out."""

    def describe(self) -> str:
        return self.name

    @abstractmethod
    def position(self, batch: Any) -> dict[str, Any]:
        """The position of the first game in `batch`, as JSON."""

    def position_numbers(self, batch: Any, slots: np.ndarray) -> np.ndarray:
        """A row of whole numbers for each of these games. Equal rows are the same position."""
        return batch.look()[0][slots].reshape(len(slots), int(np.prod(batch.shape)))

    def place(self, position: dict[str, Any]) -> str:
        """A position in a few words."""
        return ", ".join(f"{key} {value}" for key, value in position.items())

    def moves_of(self, batch: Any, slots: np.ndarray) -> np.ndarray:
        """(slots, actions): the move that each action means in each of these games."""
        return np.tile(np.arange(batch.actions), (len(slots), 1))

    def move_name(self, move: int) -> str:
        return f"action {move}"

    def verdict(self, blunder: dict[str, Any]) -> str:
        """What was wrong with a move."""
        cost = blunder["kind"] if blunder["cost"] is None else f"wasted {blunder['cost']:.2f} moves"
        return f"{blunder['played']} {cost}; best was {blunder['best']}"

    def how_to_get_regret(self) -> str | None:
        """For a card that has no regret: a sentence on how to get it, if there is a way."""
        return None

    def replay_script(self) -> str | None:
        """JavaScript that defines `drawGame`, or None for a report without replays."""
        return None

    def replay_data(
        self, batch: Any, records: np.ndarray, blunders: list[dict[str, Any]], last_move: int | None
    ) -> dict[str, Any]:
        """What `drawGame` needs of one game: `batch` holds it, and `records` has its record after each move.

        `last_move` is as in `moves_of`, and None for a game with no moves.
        """
        raise NotImplementedError

    def position_data(self, batch: Any, blunder: dict[str, Any]) -> dict[str, Any] | None:
        """As `replay_data`, with the blunder's position as the last frame. `batch` holds the start of its game."""
        return None

    # Training

    named_recipes: ClassVar[dict[str, Tuning]] = {}
    """The recipes of this game's shipped agents."""
    networks: ClassVar[dict[str, str]] = {}
    """Where to find the trunks that only this game has, by their name in a recipe."""

    def tuned(self, algorithm: str | None) -> Tuning:
        return Tuning({}, Recipe())

    def street_prior(self) -> Prior | None:
        """What a recipe's `street_prior` acts on, if this game and view have it."""
        return None

    def check_same_game(self, name: str, other: "GameSpec") -> None:
        """Refuse to let the network `name`, which was trained on this game, play `other`."""
        if (self.name, self.sample.shape) != (other.name, other.sample.shape):
            raise ValueError(f"{name} was made for {self.describe()}, not {other.describe()}")

    def view_of(self, other: "GameSpec") -> "GameSpec":
        """`other` as a network that was trained on this game sees it. `check_same_game` must have passed."""
        return self
