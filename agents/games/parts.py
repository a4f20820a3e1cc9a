"""What only some games have. A game lists its own subclasses in `GameSpec.parts`, and gets these for the rest."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from enum import Enum, auto
from typing import Any, NamedTuple, Self

import numpy as np

from snake_agents.games.controls import Controls
from snake_agents.games.results import Results
from snake_agents.games.spec import GameSpec
from snake_env.core import Recording

NO_TABLES = "a table can play only ladders and ladders-dice, where the square is the whole position"
Fields = dict[str, Any]
"""Part of a scorecard, as JSON values."""


class Part:
    def __init__(self, spec: GameSpec) -> None:
        self.spec, self.sample = spec, spec.sample

    @classmethod
    def of(cls, spec: GameSpec) -> Self:
        return cls.class_for(type(spec))(spec)

    @classmethod
    def class_for(cls, game: type[GameSpec]) -> type[Self]:
        return next((part for part in game.parts if issubclass(part, cls)), cls)


class Workload(Part):
    """For a game whose baselines are slow to play. scoring/baseline_games.py has the unit and the limits."""

    is_cached = False

    def point_work(self, baseline: str) -> float:
        """The work of earning one point. With 0 a baseline plays every game of a card to its end."""
        return 0.0

    def has_level(self, baseline: str) -> bool:
        """Whether this baseline is slow, wins every game, and has no luck but that of what is drawn during play."""
        return False

    def getting_ready(self) -> AbstractContextManager[None]:
        """Is open while a scorecard is made, so that what its baselines need can be prepared meanwhile."""
        return nullcontext()


class Provenance(Enum):
    """Where an agent comes from, as far as that can be told."""

    UNKNOWN = auto()
    """A function, which may as well be scripted as learned, or what a well-tried library has trained."""
    CHECKPOINT = auto()
    """The weights that the user's own code learned."""
    UNTRAINED_CHECKPOINT = auto()


class AgentFacts(NamedTuple):
    """What advice must know of an agent that its card does not say."""

    origin: Provenance
    interface: Fields
    """The arguments that it plays with, which for a run are its own. Under a wrapper's view, no "observation"."""
    was_trained_elsewhere: bool
    """Whether it is known to have learned on other boards."""
    can_sample: bool
    """Whether `deterministic=False` reaches it."""
    games: Sequence[Recording]


class Analysis(Part):
    """How far a game got, and why it was lost."""

    deals_boards = False
    """Whether each game has a board of its own, which its position leaves out."""
    tolerance = 1e-7
    """Costs this close are tied."""
    progress = "points"
    """The field of a game's last record that says how far it got."""

    @property
    def most_points(self) -> int:
        """Those of a game that is won, or 0 if it has none. Cards report points as food, beside the score."""
        return 0

    def share_filled(self, points: float) -> float:
        """How much of the board a player covers with so many points."""
        return points / self.most_points

    def board_of(self, stream: int) -> Fields:
        """What a blunder needs, beside its position, to name the board of the game with this random stream."""
        return {"stream": f"{stream:016x}"} if self.deals_boards else {}

    def position_numbers(self, batch: Any, slots: np.ndarray) -> np.ndarray:
        """A row of whole numbers for each of these games. Equal rows are the same position."""
        return batch.look()[0][slots].reshape(len(slots), int(np.prod(batch.shape)))

    def causes(self, results: Results, last_masks: np.ndarray) -> dict[str, np.ndarray]:
        """For each cause of a loss, which games it ended. `last_masks` has each game's mask for its last move."""
        return {}

    def turning_point(self, game: Recording, number: int, judged: list[Fields] | None) -> list[Fields]:
        """The move at which a lost game went wrong, or none. `judged` is the exact oracle's answer, if there is one."""
        return []

    def advice(self, card: Fields, agent: AgentFacts) -> Iterable[str]:
        """Sentences on what to try next, the best first. Each rests on what the games did."""
        return ()


def best_moves(blunder: Fields) -> list[str]:
    """The names of the moves that would have been better. Several may tie, and none may be known."""
    return [] if blunder["best"] is None else [blunder["best"], *blunder["also_best"]]


class Words(Part):
    unit = "moves"
    score = "The share of episodes won, times the oracle's moves, divided by the agent's moves."
    outcomes = {
        "win": "it won",
        "stalled": "it used up the moves that the game allows",
        "cut off": "a step limit or a wrapper stopped the episode",
        "invalid replies": "three replies in a row named no move",
    }
    """What each ending and each cause of a loss means."""
    players = {
        "random": "It plays at random, among the moves that do not lose at once.",
        "optimal": "It plays perfectly.",
    }
    """How each baseline plays."""
    counts_every_episode = False
    """Whether the score divides by the moves of all episodes, and not just those of the wins."""

    def row_name(self, baseline: str, figures: Fields) -> str:
        """A baseline's name, with more words where that alone would mislead."""
        return baseline

    def place(self, position: dict[str, Any]) -> str:
        """A position in a few words."""
        return ", ".join(f"{key} {value}" for key, value in position.items())

    def move_name(self, move: int) -> str:
        return f"action {move}"

    def verdict(self, blunder: Fields) -> str:
        """What was wrong with a move."""
        cost = blunder["kind"] if blunder["cost"] is None else f"wasted {blunder['cost']:.2f} moves"
        return f"{blunder['played']} {cost}; best was {' or '.join(best_moves(blunder))}"


class Pictures(Part):
    """The replays of a report, and the keys of play by hand."""

    controls: type[Controls] = Controls

    def script(self) -> str | None:
        """JavaScript that defines `drawGame`, or None for a report without replays."""
        return None

    def replay(self, batch: Any, records: np.ndarray, blunders: list[Fields], actions: np.ndarray) -> Fields:
        """What `drawGame` needs of a game. `batch` stands before its last action, and `records` follow each."""
        raise NotImplementedError

    def mark_key(self, expert: str) -> str:
        return f"✗ is where the agent's move leads, and ✓ where the {expert}'s does."

    def position(self, batch: Any, blunder: Fields) -> Fields:
        """As `replay`, with the blunder's position as the last frame. `batch` holds the start of its game."""
        raise NotImplementedError

    def still(self, batch: Any, blunder: Fields) -> np.ndarray:
        """The picture of `batch`, which is in the blunder's position."""
        return batch.picture(0)


class Picture(NamedTuple):
    title: str
    finding: str
    """A sentence on what it shows, which is its alt text too."""
    image: Any
    """A Pillow image."""


TableScorer = Callable[[Any, int | None], Fields]
"""From a policy table or a Q table, and any step limit, to the fields of its scorecard."""


class Tables(Part):
    """Policy tables and Q tables as agents."""

    def scorer(self, discount: float) -> TableScorer:
        """Solves the game once for any number of tables, whose errors are against Q* at this discount."""
        raise ValueError(NO_TABLES)

    def policy(self, table: Any) -> np.ndarray:
        """The table's action for each observation."""
        raise ValueError(NO_TABLES)

    def draw(self, picture: str, table: Any, discount: float) -> Any:
        """What `snake_agents.draw` returns."""
        raise ValueError(f"{self.spec.name} has no pictures of tables: {NO_TABLES}")

    def for_report(self, policy: list[int], values: list[float | None] | None, discount: float) -> list[Picture]:
        """From what the scorer put in a card's `table`."""
        return []


class SolveOptions(NamedTuple):
    """The options of `snake-env solve`."""

    out: str | None
    within: int | None
    seed: int | None
    large: bool
    picture: str | None
    discount: float | None


class Solver(Part):
    @classmethod
    def solve(cls, game: type[GameSpec], kwargs: Fields, options: SolveOptions, say: Callable[[str], None]) -> Fields:
        """What `snake-env solve` says, and then returns as JSON. It may take boards that are too large to play."""
        raise ValueError(f"{game.name} has no solver")
