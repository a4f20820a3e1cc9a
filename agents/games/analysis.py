"""The part of a game that says how far an episode got, why it was lost, and what to try."""

from collections.abc import Iterable, Sequence
from enum import Enum, auto
from typing import Any, NamedTuple

import numpy as np

from snake_agents.games.figures import Blunder, BoardName, Findings
from snake_agents.games.part import Fields, Part
from snake_agents.games.results import Results
from snake_env.core import Recording


class Provenance(Enum):
    """Where an agent comes from, as far as that can be told."""

    UNKNOWN = auto()
    """A function, which may as well be scripted as learned, or what a well-tried library has trained."""
    CHECKPOINT = auto()
    """The weights that the user's own code learned."""
    UNTRAINED_CHECKPOINT = auto()
    BASELINE = auto()
    LANGUAGE_MODEL = auto()


class AgentFacts(NamedTuple):
    """What advice must know of an agent that its card does not say."""

    origin: Provenance
    interface: Fields
    """The arguments that it plays with, which for a run are its own. Under a wrapper's view, no "observation"."""
    may_see_observation: bool
    """Whether what it sees has the size of the game's own observation, or of a stack of them."""
    was_trained_elsewhere: bool
    """Whether it is known to have learned on other boards."""
    could_sample: bool
    """Whether it played deterministically, though `deterministic=False` would reach it."""
    has_masks: bool | None
    episodes: Sequence[Recording]


class Analysis(Part):
    """How far a game got, and why it was lost."""

    deals_boards = False
    """Whether each game has a board of its own, which its position leaves out."""
    tolerance = 1e-7
    """Costs this close are tied."""
    progress = "points"
    """The field of a game's last record that says how far it got."""

    @property
    def start_length(self) -> int:
        """A snake's length before its first meal."""
        return 1

    @property
    def most_points(self) -> int:
        """Those of a game that is won, or 0 if it has none. Cards report points as food, beside the score."""
        return 0

    def share_filled(self, points: float) -> float:
        """How much of the board a player covers with so many points."""
        return points / self.most_points

    def board_of(self, stream: int) -> BoardName:
        """What a blunder needs, beside its position, to name the board of the game with this random stream."""
        return {"stream": f"{stream:016x}"} if self.deals_boards else {}

    def position_numbers(self, batch: Any, slots: np.ndarray) -> np.ndarray:
        """A row of whole numbers for each of these games. Equal rows are the same position."""
        return batch.look()[0][slots].reshape(len(slots), int(np.prod(batch.shape)))

    def causes(self, results: Results, last_masks: np.ndarray) -> dict[str, np.ndarray]:
        """For each cause of a loss, which games it ended. `last_masks` has each game's mask for its last move."""
        return {}

    def turning_point(self, game: Recording, number: int, judged: list[Blunder] | None) -> list[Blunder]:
        """The move at which a lost game went wrong, or none. `judged` is the exact oracle's answer, if there is one."""
        return []

    def advice(self, found: Findings, agent: AgentFacts) -> Iterable[str]:
        """Sentences on what to try next, the best first. Each rests on what the games did."""
        return ()
