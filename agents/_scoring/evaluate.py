"""`evaluate`: plays an agent, and sets it beside the oracle and the baselines on the same games."""

import os
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from snake_agents._baselines import has_exact_costs
from snake_agents._envs import added_wrappers, check_is_ours, games_under, is_bare, step_limit
from snake_agents._load import load
from snake_agents._progress import progress_bars
from snake_agents._scoring import cautions, losses
from snake_agents._scoring.card import Scorecard
from snake_agents._scoring.oracle import Oracle, baseline_names, check_scorable, figures, intervals, oracle_for
from snake_agents._scoring.play import record_games
from snake_agents._scoring.regret import Judge
from snake_agents._scoring.results import Results, play_baseline, replay
from snake_agents._scoring.seeds import game_seeds
from snake_agents._scoring.tables import score_table
from snake_agents._versions import versions
from snake_env._core.checks import flag
from snake_env._core.games import Games
from snake_env._core.loop import ENDINGS
from snake_env._core.tape import Recording
from snake_env._snake.games import SnakeGames


def evaluate(
    agent: Any, env: Any, episodes: int = 1000, seed: int = 0, *, deterministic: bool = True, progress: bool = False
) -> Scorecard:
    """Score `agent` against the oracle of `env`, which is an Env, a VectorEnv or an SB3 VecEnv.

    The agent is anything that `load` takes or returns, an SB3 model, a function from one
    observation to an action, or a policy table or Q table, which is scored exactly.
    """
    check_is_ours(env)
    seeds, (games, *others) = game_seeds(seed, episodes), games_under(env)
    if any((other.env_id, other.kwargs) != (games.env_id, games.kwargs) for other in others):
        raise ValueError("the environments in env differ in their arguments, so no one oracle fits them all")
    check_scorable(games)
    if isinstance(agent, str | os.PathLike):
        agent = load(agent, env)
    card: dict[str, Any] = {
        "env_id": games.env_id,
        "env_kwargs": games.kwargs,
        "versions": versions(),
        "wrappers": added_wrappers(env),
        "warnings": [],
        "step_limits": {"max_episode_steps": step_limit(env), "patience": games.kwargs["patience"]},
        "deterministic": flag("deterministic", deterministic),
    }
    if isinstance(agent, np.ndarray | list | tuple):
        if not is_bare(env):
            raise ValueError(f"a table is scored on the bare game, but env has wrappers or is a subclass: {env}")
        card |= score_table(agent, games, step_limit(env))
        card |= {"agent": "table", "episodes": None, "seed": None, "masks": False}
    else:
        with progress_bars(progress) as bar:
            recordings, masks = record_games(agent, env, seeds, deterministic, bar("agent", len(seeds)))
            card |= _analyse(games, recordings, partial(bar, total=len(seeds)))
        name = getattr(agent, "name", None) or getattr(agent, "__name__", type(agent).__name__)
        card |= {"agent": str(name), "episodes": len(seeds), "seed": int(seed), "masks": masks}
        card["learning_curve"] = getattr(agent, "_curve", [])
        card["warnings"] += cautions.about_seeds(seeds, [recording.stream for recording in recordings])
    card["warnings"] = [
        *cautions.about_endings(games, card["endings"]),
        *card["warnings"],
        *cautions.about_agent(agent, card["wrappers"]),
    ]
    return Scorecard.from_dict(card)


def _analyse(games: Games, recordings: list[Recording], bar: Callable[[str], Any]) -> dict[str, Any]:
    streams = [recording.stream for recording in recordings]
    judge = Judge(games, recordings) if has_exact_costs(games) else None
    results = replay(games, recordings, judge)
    baselines = {name: play_baseline(name, games, streams, bar(name)) for name in baseline_names(games)}
    oracle = oracle_for(games, streams, baselines.__getitem__)
    found = {
        **figures(games, results, oracle),
        "intervals": intervals(games, results, oracle),
        "endings": {ENDINGS[code] or "cut off": int(n) for code, n in enumerate(np.bincount(results.endings)) if n},
        "oracle": oracle.to_dict(results.won),
        "baselines": {name: figures(games, each, oracle) for name, each in baselines.items()},
        "regret": judge and judge.summary(),
    }
    found["warnings"] = list(cautions.about_oracle(results, oracle, found))

    def turning_point(number: int) -> list[dict[str, Any]]:
        if results.won[number] or not isinstance(games, SnakeGames):
            return []
        return losses.turning_point(games, recordings[number], number, judge)

    if isinstance(games, SnakeGames):
        found["turning_points"] = [point for number in losses.lost_games(results) for point in turning_point(number)]
        best = list(baselines)[-1]
        found["moves_per_food"] = {"agent": _moves_per_food(results), best: _moves_per_food(baselines[best])}
    found["replays"] = [
        {
            "label": label,
            "game": number,
            "stream": f"{recordings[number].stream:016x}",
            "actions": recordings[number].actions.tobytes().hex(),
            "blunders": judge.in_game(number) if judge else turning_point(number),
        }
        for label, number in _typical_and_worst(results, oracle).items()
    ]
    return found


def _moves_per_food(results: Results) -> list[float]:
    """Entry k is the mean number of moves that a snake of length k + 1 took to eat."""
    meals = np.cumsum(np.bincount(results.points)[::-1])[::-1][1:]
    return (results.meal_moves[: len(meals)] / meals).round(3).tolist()


def _typical_and_worst(results: Results, oracle: Oracle) -> dict[str, int]:
    order = np.lexsort((-results.moves / np.nan_to_num(oracle.moves, nan=1.0), results.points, results.won))
    return {"typical": int(order[len(order) // 2]), "worst": int(order[0])}
