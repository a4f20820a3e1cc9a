"""Works out the findings of a scorecard from recorded episodes, wherever those came from."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np

from snake_agents.games.analysis import Analysis
from snake_agents.games.blunders import KEPT
from snake_agents.games.figures import BaselineFigures, Blunder, Findings, Replay
from snake_agents.games.history import hides_last_move
from snake_agents.games.oracle import NOBODY, Oracle, mean
from snake_agents.games.results import ENDING_NAMES, NOT_JUDGED, Results
from snake_agents.games.spec import GameSpec, unusual_interface
from snake_agents.playing.replay import replay
from snake_agents.scoring import cautions
from snake_agents.scoring.baselines import Baselines
from snake_agents.scoring.card import as_replay
from snake_agents.scoring.regret import Judge
from snake_agents.scoring.score import figures, food_share, intervals, pace
from snake_env.core import Recording

EPISODES_WITHOUT_A_STALL = 300
"""An agent with a memory may stall for reasons that its moves do not show. So many wins put that chance below 1%."""


class LastMoves:
    """A `Watcher` that keeps the action masks of the position in which each game made its last move."""

    def __init__(self, recordings: Sequence[Recording], actions: int) -> None:
        self._moves_before = np.array([len(recording.actions) - 1 for recording in recordings])
        self.masks = np.ones((len(recordings), actions), np.bool_)

    def __call__(self, batch: Any, slots: np.ndarray, numbers: np.ndarray, actions: np.ndarray) -> None:
        is_last = batch.records["moves"][slots] == self._moves_before[numbers]
        if is_last.any():
            self.masks[numbers[is_last]] = batch.masks()[slots[is_last]]


def analyse(
    spec: GameSpec,
    recordings: list[Recording],
    rows: list[str] | None,
    bar: Callable[..., Any],
    step_limit: int | None = None,
    agents_actions: str | None = None,
    baselines_streams: Sequence[int] | None = None,
) -> tuple[Findings, list[str]]:
    """The findings and their warnings. A run plays with its own actions, which need not be those of `spec`.

    The baselines play the same episodes, unless they are given other streams.
    """
    analysis = Analysis.of(spec)
    streams = [recording.stream for recording in recordings]
    judge = Judge(spec, recordings) if spec.expert().exact else None
    last_moves = LastMoves(recordings, spec.sample.actions)
    results = replay(spec, recordings, judge, last_moves, bar("replay", len(streams)))
    agents_game = spec if agents_actions is None else type(spec)({**spec.kwargs, "actions": agents_actions})
    others = Baselines(agents_game, baselines_streams or streams, results, rows)
    oracle = others.oracle()

    def row(name: str) -> BaselineFigures:
        played = others.results(name)
        found: BaselineFigures = {**figures(spec, played, oracle)}
        if not others.plays_the_same_episodes(name):
            found["games"] = len(played.moves)
        if actions := unusual_interface(agents_game.played_by(name)).get("actions"):
            found["actions"] = actions
        return found

    @cache
    def turning_point(number: int) -> list[Blunder]:
        if results.won[number] or recordings[number].is_forfeit:
            return []
        played = recordings[number]._replace(final=results.finals[number])
        return analysis.turning_point(played, number, judge.turning_point(number) if judge else None)

    lost_at_length = _lost_at_length(analysis.causes(results, last_moves.masks), results, analysis.start_length)
    found: Findings = {
        **figures(spec, results, oracle),
        "intervals": intervals(spec, results, oracle, _stall_chance(spec, oracle, recordings, results, step_limit)),
        "endings": {ENDING_NAMES[code]: int(n) for code, n in enumerate(np.bincount(results.endings)) if n},
        "causes": {cause: sum(counts) for cause, counts in lost_at_length.items()} or None,
        "lost_at_length": lost_at_length,
        "oracle": oracle.figures(results.won),
        "baselines": {name: row(name) for name in others.rows},
        "regret": judge.summary() if judge else None,
        "turning_points": [point for number in _least_fed_losses(results) for point in turning_point(number)],
        "replays": [
            _replay(label, number, recordings[number], judge, turning_point(number))
            for label, number in _typical_and_worst(analysis, recordings, results, oracle).items()
        ],
    }
    if analysis.most_points:
        best, is_reference = others.results(others.best), others.plays_reference_episodes(others.best)
        same_episodes = results if is_reference else results.first(len(best.food))
        found["moves_per_food"] = {"agent": _moves_per_food(same_episodes), others.best: _moves_per_food(best)}
        found["pace"] = pace(results, best, is_reference)
        found["food_share"] = food_share(results, best) if oracle.expert == NOBODY else None
    _leave_hidden_moves_open(found, recordings)
    return found, list(cautions.about_oracle(spec, results, oracle, found))


def _leave_hidden_moves_open(found: Findings, recordings: list[Recording]) -> None:
    blunders = [*found["turning_points"], *(found["regret"]["blunders"] if found["regret"] else ())]
    for blunder in blunders + [each for kept in found["replays"] for each in kept["blunders"]]:
        recording = recordings[blunder["game"] or 0]
        if hides_last_move(recording) and blunder["move"] == len(recording.actions):
            blunder["played"] = None


def _stall_chance(spec: GameSpec, oracle: Oracle, games: list[Recording], results: Results, limit: int | None) -> float:
    if oracle.unfinished is None or len(games) < EPISODES_WITHOUT_A_STALL or not results.won.all():
        return 1.0
    patience = spec.kwargs["patience"]
    return oracle.unfinished.chance(games, min(patience, limit or patience))


def _lost_at_length(causes: dict[str, np.ndarray], results: Results, start_length: int) -> dict[str, list[int]]:
    """From which episodes each cause ended. The lists are equally long."""
    lengths = results.food + start_length
    longest = lengths[~results.won].max(initial=0)
    return {cause: np.bincount(lengths[ended] - 1, minlength=longest).tolist() for cause, ended in causes.items()}


def _least_fed_losses(results: Results) -> list[int]:
    lost = np.flatnonzero(~results.won & (results.endings != NOT_JUDGED))
    return lost[np.argsort(results.food[lost], kind="stable")][:KEPT].tolist()


def _moves_per_food(results: Results) -> list[float]:
    """Entry k is the mean number of moves that a snake took to eat, after k meals."""
    games_that_ate = np.cumsum(np.bincount(results.food)[::-1])[::-1][1:]
    return (results.meal_moves[: len(games_that_ate)] / games_that_ate).round(3).tolist()


def _typical_and_worst(
    analysis: Analysis, recordings: list[Recording], results: Results, oracle: Oracle
) -> dict[str, int]:
    """Where each game has a board of its own, some boards take longer, so moves count against the oracle's there."""
    slowness = results.moves.astype(float)
    if analysis.deals_boards:
        slowness /= np.nan_to_num(oracle.moves, nan=mean(oracle.moves) or 1.0)
    order = np.lexsort((-slowness, results.finals[analysis.progress], results.won))
    playable = [number for number in order.tolist() if recordings[number].meals is None]
    return {"typical": playable[len(playable) // 2], "worst": playable[0]} if playable else {}


def _replay(label: str, number: int, recording: Recording, judge: Judge | None, turning_point: list[Blunder]) -> Replay:
    """It marks the episode's worst blunders, and the move at which it went wrong."""
    if judge is None:
        return as_replay(recording, label, number, None, turning_point)
    by_move = {each["move"] or 0: each for each in (*judge.in_game(number), *turning_point)}
    return as_replay(recording, label, number, judge.count_in_game(number), [by_move[move] for move in sorted(by_move)])
