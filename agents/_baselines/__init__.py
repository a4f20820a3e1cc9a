"""The built-in players of each game."""

import hashlib
from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path

import snake_env
from snake_agents._baselines import ladders, snake
from snake_agents._catalogue import NAMES
from snake_agents._player import Player, PlayerFactory, RandomPlayer
from snake_env._core.games import Games
from snake_env._snake.games import SnakeGames

_CHOSEN_ROLLS = {"random": RandomPlayer, "furthest": ladders.Furthest}
BASELINES: dict[str, dict] = {
    "snake": {
        "random": RandomPlayer,
        "bfs": snake.ShortestPath,
        "cycle": snake.FixedCycle,
        "planner": snake.Planning,
        "optimal": snake.Optimal,
    },
    "ladders": {**_CHOSEN_ROLLS, "bfs": ladders.ByTable, "optimal": ladders.ByTable},
    "ladders-random": {**_CHOSEN_ROLLS, "bfs": ladders.BySearch, "optimal": ladders.BySearch},
    "ladders-dice": {"random": RandomPlayer, "optimal": ladders.ByTable},
}
BASELINE_NAMES = sorted({name for players in BASELINES.values() for name in players})


def baseline(name: str) -> PlayerFactory:
    return partial(_make_baseline, name)


def _make_baseline(name: str, games: Games, seeds: Sequence[int]) -> Player:
    game = NAMES[games.env_id]
    if name not in BASELINES[game]:
        raise ValueError(f"{game} has no baseline {name!r}; it has {', '.join(BASELINES[game])}")
    return BASELINES[game][name](games, seeds)


def has_exact_costs(games: Games) -> bool:
    """Whether `optimal` can play these games, with the actions that they have."""
    return not isinstance(games, SnakeGames) or snake.policy_for_own_actions(games) is not None


def oracle_player(games: Games) -> Player:
    """The best built-in player of these games."""
    return baseline("optimal" if has_exact_costs(games) else "planner")(games, ())


@cache
def fingerprint() -> str:
    """A digest of all the code and data that a baseline's play may rest on."""
    digest = hashlib.sha256()
    for package in Path(snake_env.__file__).parent, Path(__file__).parents[1]:
        for path in sorted([*package.rglob("*.py"), *package.rglob("*.json")]):
            digest.update(path.read_bytes())
    return digest.hexdigest()
