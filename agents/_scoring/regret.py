"""The cost of every move, where the oracle has exact action values."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from snake_agents._baselines import oracle_player
from snake_agents._player import HOPELESS
from snake_agents._scoring.results import before_move
from snake_env._core.games import Games
from snake_env._core.tape import Recording
from snake_env._ladders.games import DiceGames, RandomGames
from snake_env._snake.games import SnakeGames

DIRECTIONS = ("up", "right", "down", "left")
WASTED, GAVE_UP = "wasted moves", "gave up a sure win"
KEPT = 5
"""How many blunders of each kind, and how many lost games, a card describes."""
MISTAKE = np.dtype([*((name, "i8") for name in ("game", "move", "played", "best")), ("cost", "f8"), ("key", "u8")])
"""A move that was not optimal. Two with one `key` are the same move in the same position."""


def tolerance(games: Games) -> float:
    """Costs this close are tied. Snake's table is in single precision."""
    return 1e-4 if isinstance(games, SnakeGames) else 1e-7


def action_name(games: Any, action: int) -> str:
    """What `action` does in the first of these games."""
    if isinstance(games, SnakeGames):
        return DIRECTIONS[games.directions()[0, action]]
    return f"die {action + 1} {games.dice[action]}" if isinstance(games, DiceGames) else f"roll {action + 1}"


def blunder(games: Games, played: int, best: int, cost: float, square: int | None = None) -> dict[str, Any]:
    """A move in the first of these games, or on `square`. `cost` is inf where a sure win was given up."""
    return {
        "kind": WASTED if cost < np.inf else GAVE_UP,
        "exact": True,
        "position": position_of(games) if square is None else {"square": int(square)},
        "played": action_name(games, played),
        "best": action_name(games, best),
        "cost": float(cost) if cost < np.inf else None,
    }


def position_of(games: Games) -> dict[str, Any]:
    if isinstance(games, SnakeGames):
        body, food, heading = games.position(0)
        return {"body": [list(cell) for cell in body], "food": food and list(food), "heading": heading}
    return {"square": int(games.world.games[0].square)}


def _keys(games: Any, slots: np.ndarray, actions: np.ndarray) -> np.ndarray:
    """A hash of each game's position with the move made in it."""
    if isinstance(games, SnakeGames):
        snakes = games.snakes(slots)
        columns = [games.directions()[slots, actions], snakes.foods, snakes.lengths, snakes.bodies]
    else:
        columns = [actions, games.world.games["square"][slots]]
        if isinstance(games, RandomGames):
            columns.append(games.world.jumps[slots])
    table = np.column_stack(columns).astype(np.uint64)
    return table @ np.cumprod(np.full(table.shape[1], 0x9E3779B97F4A7C15, np.uint64))


class Judge:
    """A `Watcher` that prices each move. Moves made once no win is sure have no price, and are left out."""

    def __init__(self, like: Games, recordings: Sequence[Recording]) -> None:
        self._like, self._recordings, self._oracle = like, recordings, oracle_player(like)
        self._judged = 0
        self._found = [np.zeros(0, MISTAKE)]

    def __call__(self, games: Games, slots: np.ndarray, numbers: np.ndarray, actions: np.ndarray) -> None:
        costs = self._oracle.costs(games, slots)
        least, paid = costs.min(axis=1), costs[np.arange(len(slots)), actions]
        safe = least < HOPELESS
        regret = np.where(paid < HOPELESS, paid, np.inf) - np.where(safe, least, 0)
        wrong = safe & (regret > tolerance(games))
        mistakes = np.zeros(wrong.sum(), MISTAKE)
        mistakes["game"], mistakes["move"] = numbers[wrong], games.world.games["moves"][slots[wrong]] + 1
        mistakes["played"], mistakes["best"] = actions[wrong], costs[wrong].argmin(axis=1)
        mistakes["cost"], mistakes["key"] = regret[wrong], _keys(games, slots[wrong], actions[wrong])
        self._judged += int(safe.sum())
        self._found.append(mistakes)

    def _worst_first(self) -> np.ndarray:
        """In order of play among equals."""
        mistakes = np.concatenate(self._found)
        return mistakes[np.lexsort((mistakes["move"], mistakes["game"], -mistakes["cost"].round(6)))]

    def _described(self, mistakes: np.ndarray) -> list[dict[str, Any]]:
        found = []
        for number, move, played, best, cost, _ in mistakes.tolist():
            games = before_move(self._like, self._recordings[number], move)
            found.append({"game": number, "move": move, **blunder(games, played, best, cost)})
        return found

    def summary(self) -> dict[str, Any]:
        mistakes = self._worst_first()
        fatal, wasteful = mistakes[np.isinf(mistakes["cost"])], mistakes[np.isfinite(mistakes["cost"])]
        priced = self._judged - len(fatal)
        return {
            "moves_judged": self._judged,
            "optimal_share": 1 - len(mistakes) / self._judged if self._judged else None,
            "mean_regret": float(np.sort(wasteful["cost"]).sum() / priced) if priced else None,
            "sure_wins_given_up": len(fatal),
            "blunders": self._described(_distinct(fatal)[:KEPT]) + self._described(_distinct(wasteful)[:KEPT]),
        }

    def in_game(self, number: int) -> list[dict[str, Any]]:
        mistakes = self._worst_first()
        worst = mistakes[mistakes["game"] == number][: 2 * KEPT]
        return self._described(np.sort(worst, order="move"))

    def turning_point(self, number: int) -> list[dict[str, Any]]:
        """The move after which the game was never safe again, if there was one."""
        mistakes = self._worst_first()
        return self._described(mistakes[(mistakes["game"] == number) & np.isinf(mistakes["cost"])][-1:])


def _distinct(mistakes: np.ndarray) -> np.ndarray:
    _, firsts = np.unique(mistakes["key"], return_index=True)
    return mistakes[np.sort(firsts)]
