"""Works out the fields of a scorecard from the recordings of an agent's games."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np

from snake_agents.games.analysis import Analysis
from snake_agents.games.blunders import KEPT
from snake_agents.games.oracle import NOBODY, Oracle, mean
from snake_agents.games.results import ENDING_NAMES, Results
from snake_agents.games.spec import GameSpec, unusual_interface
from snake_agents.playing.replay import replay
from snake_agents.scoring import cautions
from snake_agents.scoring.baselines import Baselines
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
    step_limit: int | None,
    interface: dict[str, Any],
) -> dict[str, Any]:
    """`interface` is the agent's own, which for a run need not be that of `spec`."""
    analysis = Analysis.of(spec)
    streams = [recording.stream for recording in recordings]
    judge = Judge(spec, recordings) if spec.expert().exact else None
    last_moves = LastMoves(recordings, spec.sample.actions)
    results = replay(spec, recordings, judge, last_moves, bar("replay", len(streams)))
    agents_game = type(spec)(spec.kwargs | interface)
    others = Baselines(agents_game, streams, results, rows)
    oracle = others.oracle()

    def row(name: str) -> dict[str, Any]:
        played = others.results(name)
        games = {} if others.plays_the_same_episodes(name) else {"games": len(played.moves)}
        return figures(spec, played, oracle) | games | unusual_interface(agents_game.played_by(name))

    @cache
    def turning_point(number: int) -> list[dict[str, Any]]:
        if results.won[number] or recordings[number].is_forfeit:
            return []
        return analysis.turning_point(recordings[number], number, judge.turning_point(number) if judge else None)

    found = {
        **figures(spec, results, oracle),
        "intervals": intervals(spec, results, oracle, _stall_chance(spec, oracle, recordings, results, step_limit)),
        "endings": {ENDING_NAMES[code]: int(n) for code, n in enumerate(np.bincount(results.endings)) if n},
        **_counted(analysis.causes(results, last_moves.masks), results),
        "oracle": oracle.to_dict(results.won),
        "baselines": {name: row(name) for name in others.rows},
        "regret": judge and judge.summary(),
        "turning_points": [point for number in _least_fed_losses(results) for point in turning_point(number)],
        "replays": [
            _replay(label, number, recordings[number], judge, turning_point(number))
            for label, number in _typical_and_worst(analysis, results, oracle).items()
        ],
    }
    if analysis.most_points:
        best, is_level = others.results(others.best), others.plays_reference_episodes(others.best)
        same_games = results if is_level else results.first(len(best.food))
        found["moves_per_food"] = {"agent": _moves_per_food(same_games), others.best: _moves_per_food(best)}
        found["pace"] = pace(results, best, is_level)
        if oracle.expert == NOBODY:
            found["food_share"] = food_share(results, best)
    return {**found, "warnings": list(cautions.about_oracle(spec, results, oracle, found))}


def _stall_chance(spec: GameSpec, oracle: Oracle, games: list[Recording], results: Results, limit: int | None) -> float:
    if oracle.unfinished is None or len(games) < EPISODES_WITHOUT_A_STALL or not results.won.all():
        return 1.0
    patience = spec.kwargs["patience"]
    return oracle.unfinished.chance(games, min(patience, limit or patience))


def _counted(causes: dict[str, np.ndarray], results: Results) -> dict[str, Any]:
    """A card's `causes` and `lost_at_length`, from which games each cause ended. The lists are equally long."""
    longest = results.food[~results.won].max(initial=-1) + 1
    by_length = {cause: np.bincount(results.food[games], minlength=longest) for cause, games in causes.items()}
    return {
        "causes": {cause: int(counts.sum()) for cause, counts in by_length.items()} or None,
        "lost_at_length": {cause: counts.tolist() for cause, counts in by_length.items()},
    }


def _least_fed_losses(results: Results) -> list[int]:
    lost = np.flatnonzero(~results.won)
    return lost[np.argsort(results.food[lost], kind="stable")][:KEPT].tolist()


def _moves_per_food(results: Results) -> list[float]:
    """Entry k is the mean number of moves that a snake of length k + 1 took to eat."""
    games_that_ate = np.cumsum(np.bincount(results.food)[::-1])[::-1][1:]
    return (results.meal_moves[: len(games_that_ate)] / games_that_ate).round(3).tolist()


def _typical_and_worst(analysis: Analysis, results: Results, oracle: Oracle) -> dict[str, int]:
    """Where each game has a board of its own, some boards take longer, so moves count against the oracle's there."""
    slowness = results.moves.astype(float)
    if analysis.deals_boards:
        slowness /= np.nan_to_num(oracle.moves, nan=mean(oracle.moves) or 1.0)
    order = np.lexsort((-slowness, results.finals[analysis.progress], results.won))
    return {"typical": int(order[len(order) // 2]), "worst": int(order[0])}


def _replay(
    label: str, number: int, recording: Recording, judge: Judge | None, turning_point: list[dict[str, Any]]
) -> dict[str, Any]:
    """It marks the game's worst blunders, and the move at which it went wrong."""
    stream, actions = f"{recording.stream:016x}", recording.actions.tobytes().hex()
    found = {"label": label, "game": number, "stream": stream, "actions": actions}
    found |= {"is_forfeit": True} if recording.is_forfeit else {}
    if judge is None:
        return {**found, "bad_moves": None, "blunders": turning_point}
    by_move = {each["move"]: each for each in (*judge.in_game(number), *turning_point)}
    return {**found, "bad_moves": judge.count_in_game(number), "blunders": [by_move[move] for move in sorted(by_move)]}
