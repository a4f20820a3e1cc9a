"""Decides how far the oracle and the other baselines play beside one agent, and has each play once.

On a large board that is counted in work, so every machine gives the same card. A unit is what Snake's planner spends
on one cell for one meal. `Workload.point_work` puts the others on that scale.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from snake_agents.games.oracle import Oracle
from snake_agents.games.parts import Analysis, Workload
from snake_agents.games.results import Results
from snake_agents.games.spec import GameSpec
from snake_agents.playing.baselines import play_baseline


class Allowance(NamedTuple):
    work: int
    fewest_games: int

    def games(self, work_of_each: np.ndarray) -> int:
        """How many of the first games this pays for."""
        paid_for = int((work_of_each.cumsum() <= self.work).sum())
        return min(len(work_of_each), max(self.fewest_games, paid_for))


ROW = Allowance(3_000_000, 4)
"""For a baseline that is not the oracle."""
SCORE = Allowance(40_000_000, 4)
"""For the oracle's whole games."""
PACE = Allowance(6_000_000, 4)
"""For the oracle beside an agent that never wins."""
CHECKPOINT = Allowance(6_000_000, 1)
"""For the oracle during training."""


class BaselineGames:
    """The baselines on the games of one scorecard. `asked` names the rows, or is None for the usual ones."""

    def __init__(self, spec: GameSpec, streams: Sequence[int], agent: Results, asked: Sequence[str] | None) -> None:
        self._spec, self._streams, self._agent = spec, streams, agent
        self._workload = Workload.of(spec)
        self._played: dict[str, Results] = {}
        self.best = spec.rows()[-1]
        """The baseline that sets the pace."""
        is_wanted_whole = agent.won.any() or self.best in (asked or ()) or spec.why_no_oracle()
        self._best_stops_early = self._workload.point_work(self.best) > 0 and not is_wanted_whole
        left_out = self.best if self._best_stops_early else None
        self.rows = [name for name in spec.rows() if name != left_out and (asked is None or name in asked)]

    def results(self, name: str) -> Results:
        """Its play of all the games, or of the first few."""
        if name not in self._played:
            self._played[name] = self._play(name)
        return self._played[name]

    def oracle(self) -> Oracle:
        games = len(self._streams)
        oracle = self._spec.oracle(games, self.results)
        return oracle.unmeasured(games) if self._best_stops_early else oracle.standing_for(games)

    def _play(self, name: str) -> Results:
        spec, meals = self._spec, None
        if name == self.best and self._best_stops_early:
            games = PACE.games(self._agent.food * self._workload.point_work(name))
            meals = self._agent.food[:games]
        else:
            games = _whole_games(spec, name, len(self._streams), SCORE if name == self.best else ROW)
        return play_baseline(spec, name, self._streams[:games], meals)


def checkpoint_oracle(spec: GameSpec, streams: Sequence[int], agent: Results) -> Oracle:
    """Just enough of an oracle for a score. With no wins that is 0, and nothing need be played."""

    def results_of(name: str) -> Results:
        if not agent.won.any():
            return Results(agent.finals[:0], agent.meals[:0])
        return play_baseline(spec, name, streams[: _whole_games(spec, name, len(streams), CHECKPOINT)])

    return spec.oracle(len(streams), results_of).standing_for(len(streams))


def _whole_games(spec: GameSpec, name: str, games: int, allowed: Allowance) -> int:
    return allowed.games(np.full(games, Workload.of(spec).point_work(name) * Analysis.of(spec).most_points))
