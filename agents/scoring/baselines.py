"""Decides which episodes the oracle and the other baselines play beside one agent, and has each play once.

Most play the agent's own episodes. A slow one whose luck is only that of the food has a *reference mean* instead. That
is from its play of the board's reference episodes, and serves every card of that board.

On a large board, episodes are limited by work, so every machine gives the same card. A unit is what Snake's planner
spends on one cell for one meal. `Workload.point_work` puts the others on that scale.
"""

import math
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from snake_agents.games.analysis import Analysis
from snake_agents.games.oracle import Oracle
from snake_agents.games.results import Results
from snake_agents.games.spec import GameSpec
from snake_agents.games.workload import Workload
from snake_agents.playing.baselines import play_baseline
from snake_agents.playing.seeds import game_seeds
from snake_agents.playing.shipped_baselines import shipped_count
from snake_agents.scoring.intervals import of_counts
from snake_env.core import stream_of

FIRST_REFERENCE_EPISODES, MOST_REFERENCE_EPISODES = 32, 1000
REFERENCE_ERROR = 0.01
"""The reach of the 95% interval of a reference mean, as a share of it."""
EPISODES_FOR_A_ROW = 100
"""A baseline that could have a reference mean plays no more of the agent's episodes than this."""


class Allowance(NamedTuple):
    work: int
    fewest_episodes: int

    def episodes(self, work_of_each: np.ndarray) -> int:
        """How many of the first episodes this pays for."""
        paid_for = int((work_of_each.cumsum() <= self.work).sum())
        return min(len(work_of_each), max(self.fewest_episodes, paid_for))


ROW = Allowance(3_000_000, 4)
"""For a baseline that is not the oracle."""
SCORE = Allowance(40_000_000, 4)
"""For the oracle's whole episodes."""
PACE = Allowance(6_000_000, 4)
"""For the oracle beside an agent that never wins."""
CHECKPOINT = Allowance(6_000_000, 1)
"""For the oracle during training."""


class Baselines:
    """The baselines of one scorecard. `asked` names the rows, or is None for the usual ones."""

    def __init__(self, spec: GameSpec, streams: Sequence[int], agent: Results, asked: Sequence[str] | None) -> None:
        self._spec, self._streams, self._agent = spec, streams, agent
        self._workload = Workload.of(spec)
        self._played: dict[str, Results] = {}
        self.best = spec.rows()[-1]
        """The baseline that sets the pace."""
        is_wanted_whole = agent.won.any() or self.best in (asked or ()) or spec.why_no_oracle()
        is_free = self._workload.point_work(self.best) == 0 or self._has_shipped_reference(self.best)
        self._best_stops_early = not (is_wanted_whole or is_free)
        left_out = self.best if self._best_stops_early else None
        self.rows = [name for name in spec.rows() if name != left_out and (asked is None or name in asked)]

    def plays_reference_episodes(self, name: str) -> bool:
        """Whether its results are of the reference episodes. Only an oracle is worth measuring afresh on those."""
        if not self._workload.has_reference_mean(name) or (name == self.best and self._best_stops_early):
            return False
        return self._has_shipped_reference(name) or not self._spec.has_exact_oracle()

    def plays_the_same_episodes(self, name: str) -> bool:
        episodes = len(self.results(name).moves)
        streams = reference_streams() if self.plays_reference_episodes(name) else self._streams
        return episodes == len(self._agent.moves) and list(streams[:episodes]) == list(self._streams)

    def results(self, name: str) -> Results:
        """Its play of the reference episodes, of all the agent's episodes, or of the first few of those."""
        if name not in self._played:
            self._played[name] = (
                reference_play(self._spec, name, SCORE) if self.plays_reference_episodes(name) else self._play(name)
            )
        return self._played[name]

    def oracle(self) -> Oracle:
        episodes = len(self._agent.moves)
        oracle = self._spec.oracle(episodes, self.results)
        return oracle.unmeasured(episodes) if self._best_stops_early else _for_episodes(self._spec, oracle, episodes)

    def _has_shipped_reference(self, name: str) -> bool:
        return self._workload.has_reference_mean(name) and shipped_count(self._spec, name, reference_streams()) > 0

    def _play(self, name: str) -> Results:
        spec, meals = self._spec, None
        streams = self._streams[:EPISODES_FOR_A_ROW] if self._workload.has_reference_mean(name) else self._streams
        if name == self.best and self._best_stops_early:
            episodes = PACE.episodes(self._agent.food[: len(streams)] * self._workload.point_work(name))
            meals = self._agent.food[:episodes]
        else:
            episodes = _whole_episodes(spec, name, len(streams), SCORE if name == self.best else ROW)
        return play_baseline(spec, name, streams[:episodes], meals)


@cache
def reference_streams() -> list[int]:
    """Those of a card with the seed 0."""
    return [stream_of(seed) for seed in game_seeds(0, MOST_REFERENCE_EPISODES)]


def reference_play(spec: GameSpec, name: str, allowed: Allowance) -> Results:
    """Its play of the reference episodes: those that are shipped, or else as many as its error calls for."""
    streams = reference_streams()
    if shipped := shipped_count(spec, name, streams):
        return play_baseline(spec, name, streams[:shipped])
    most = _whole_episodes(spec, name, len(streams), allowed)
    first = play_baseline(spec, name, streams[: min(FIRST_REFERENCE_EPISODES, most)])
    episodes, interval = len(first.moves), of_counts(first.moves)
    if interval is None:
        return first
    error = interval[1] / first.moves.mean() - 1
    needed = min(math.ceil(episodes * (error / REFERENCE_ERROR) ** 2), most)
    return Results.joined([first, play_baseline(spec, name, streams[episodes:needed])]) if needed > episodes else first


def checkpoint_oracle(spec: GameSpec, streams: Sequence[int], agent: Results) -> Oracle:
    """Just enough of an oracle for a score. With no wins that is 0, and nothing need be played."""

    def results_of(name: str) -> Results:
        if not agent.won.any():
            return Results(agent.finals[:0], agent.meals[:0])
        if Workload.of(spec).has_reference_mean(name):
            return reference_play(spec, name, CHECKPOINT)
        return play_baseline(spec, name, streams[: _whole_episodes(spec, name, len(streams), CHECKPOINT)])

    return _for_episodes(spec, spec.oracle(len(streams), results_of), len(streams))


def _for_episodes(spec: GameSpec, oracle: Oracle, episodes: int) -> Oracle:
    has_reference_mean = Workload.of(spec).has_reference_mean(oracle.expert.name)
    return oracle.reference_for(episodes) if has_reference_mean else oracle.standing_for(episodes)


def _whole_episodes(spec: GameSpec, name: str, episodes: int, allowed: Allowance) -> int:
    return allowed.episodes(np.full(episodes, Workload.of(spec).point_work(name) * Analysis.of(spec).most_points))
