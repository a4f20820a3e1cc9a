"""An oracle is the best known player of a game. Scores are measured against its moves."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from snake_agents.games.figures import OracleFigures
from snake_agents.games.results import Results
from snake_env.core import Recording

ResultsOf = Callable[[str], Results]


def nobody_plays(name: str) -> Results:
    """The `ResultsOf` for an oracle that is worked out, not played."""
    raise NotImplementedError(f"{name} was not expected to play")


class Expert(NamedTuple):
    """The best built-in player."""

    name: str
    version: int = 1
    exact: bool = True
    """Whether its costs are the true ones, so that it can price another's moves."""


NOBODY = Expert("none", exact=False)
"""Stands for the oracle where no player is known that is sure to win."""


class Unfinished(NamedTuple):
    """For a game that is scored over all episodes, since leaving out those not finished would reward a step limit."""

    patience: int
    """An unfinished game counts as at least this many moves."""
    moves: Callable[[np.ndarray], np.ndarray]
    """What unfinished episodes count as, given their last records."""
    chance: Callable[[Sequence[Recording], int], float]
    """A bound on the chance that the agent which played these episodes leaves one unfinished after so many moves."""


class Oracle(NamedTuple):
    expert: Expert
    moves: np.ndarray
    """For each game of a scorecard; nan where it lost."""
    unfinished: Unfinished | None = None
    own_moves: np.ndarray | None = None
    """Those of the episodes that it played, if those are not just the scorecard's, each to its end."""
    is_reference: bool = False
    """Whether it played the board's reference episodes, whose mean stands for every game."""
    as_far_as_agent: bool = False
    """Whether it left each game at the agent's last meal, so that its `moves` are not known."""

    @classmethod
    def expecting(cls, expert: Expert, moves: float, episodes: int, unfinished: Unfinished | None = None) -> "Oracle":
        """One whose mean is known exactly, and stands for every game."""
        return cls(expert, np.full(episodes, moves), unfinished)

    @classmethod
    def playing(cls, expert: Expert, results_of: ResultsOf) -> "Oracle":
        """One that plays each game."""
        results = results_of(expert.name)
        return cls(expert, np.where(results.won, results.moves, np.nan))

    @classmethod
    def unknown(cls, episodes: int) -> "Oracle":
        """For episodes that have no score."""
        return cls(NOBODY, np.full(episodes, np.nan))

    def standing_for(self, episodes: int) -> "Oracle":
        """Its mean stands for those of so many episodes that it did not play."""
        if len(self.moves) == episodes:
            return self
        others = np.full(episodes - len(self.moves), mean(self.moves) or np.nan)
        return self._replace(moves=np.append(self.moves, others), own_moves=self.moves)

    def reference_for(self, episodes: int) -> "Oracle":
        return self._replace(
            moves=np.full(episodes, mean(self.moves) or np.nan), own_moves=self.moves, is_reference=True
        )

    def unmeasured(self, episodes: int) -> "Oracle":
        """For one that played only as far as the agent got."""
        return self._replace(moves=np.full(episodes, np.nan), own_moves=self.moves, as_far_as_agent=True)

    def cautions(self, any_unfinished: bool, score: float | None) -> Iterator[str]:
        """A card's warnings on how unfinished episodes were counted."""
        if self.unfinished and any_unfinished:
            rolls = self.unfinished.patience
            yield f"Each unfinished episode counts as at least {rolls:,} rolls, as one that stalled would."
            if score == 0:
                yield (
                    "The score is 0 because an unfinished episode counts as endless: it stalled, or might have gone "
                    "on to stall, on a square from which no player is sure to finish."
                )

    def figures(self, won: np.ndarray) -> OracleFigures:
        """Its mean is over the episodes that the agent won, or over all if it won none."""
        name, version, is_exact = self.expert
        moves = mean(self.moves[won] if won.any() else self.moves)
        found = OracleFigures(name=name, version=version, exact=is_exact, mean_moves=moves)
        if self.expert == NOBODY:
            return found
        if self.own_moves is not None:
            found["games"] = len(self.own_moves)
        if self.is_reference:
            found["is_level"] = True
        if self.as_far_as_agent:
            return {**found, "as_far_as_agent": True}
        lost = int(np.isnan(self.moves if self.own_moves is None else self.own_moves).sum())
        return {**found, "games_lost": lost} if lost else found


def mean(values: np.ndarray) -> float | None:
    """Of those that are not nan. Equal values give that very value, with no rounding."""
    known = values[~np.isnan(values)]
    if not len(known):
        return None
    return float(known[0] if (known == known[0]).all() else known.mean())


def score_of(win_rate: Any, oracle_moves: Any, agent_moves: Any) -> Any:
    """The one statement of the score. Both counts of moves are over the same episodes."""
    return win_rate * oracle_moves / np.maximum(agent_moves, np.finfo(float).tiny)
