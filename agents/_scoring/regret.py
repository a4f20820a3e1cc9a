"""The cost of every move, where the oracle has exact action values, and an estimate where it has not."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from snake_agents._baselines import oracle_player
from snake_agents._baselines.planner.planner import Planner
from snake_agents._baselines.snake import NO_SURE_WIN
from snake_agents._catalogue import make_games, without_interface
from snake_agents._scoring.results import Results, frames
from snake_env._core.games import Games
from snake_env._core.loop import PLAYING
from snake_env._core.tape import Recording
from snake_env._ladders.games import DiceGames
from snake_env._snake.games import SnakeGames

DIRECTIONS = ("up", "right", "down", "left")
WASTED, GAVE_UP, LAST_CHANCE = "wasted moves", "gave up a sure win", "the planner could still win"
KEPT = 5
"""How many blunders of each kind, and how many lost games, a card describes."""


def tolerance(games: Games) -> float:
    """Costs this close are tied. Snake's table is in single precision."""
    return 1e-4 if isinstance(games, SnakeGames) else 1e-7


def choice_name(games: Any, choice: int) -> str:
    if isinstance(games, SnakeGames):
        return DIRECTIONS[choice]
    return f"die {choice + 1} {games.dice[choice]}" if isinstance(games, DiceGames) else f"roll {choice + 1}"


def choices(games: Games, slots: np.ndarray, actions: np.ndarray) -> np.ndarray:
    return games.directions()[slots, actions] if isinstance(games, SnakeGames) else actions


def blunder(games: Games, position: Any, played: int, best: int, cost: float, **where: int | None) -> dict[str, Any]:
    """`cost` is inf where a sure win was given up, and nan where it is not known."""
    return {
        **where,
        "kind": LAST_CHANCE if np.isnan(cost) else WASTED if cost < np.inf else GAVE_UP,
        "exact": not np.isnan(cost),
        "position": position,
        "played": choice_name(games, played),
        "best": choice_name(games, best),
        "cost": float(cost) if np.isfinite(cost) else None,
    }


def position_of(games: Games) -> dict[str, Any]:
    if isinstance(games, SnakeGames):
        body, food, heading = games.position(0)
        return {"body": [list(cell) for cell in body], "food": food and list(food), "heading": heading}
    return {"square": int(games.world.games[0].square)}


class Judge:
    """A `Watcher` that prices each move. Moves made once no win is sure have no price, and are left out."""

    def __init__(self, like: Games, recordings: Sequence[Recording]) -> None:
        self._like, self._recordings, self._oracle = like, recordings, oracle_player(like)
        self._judged = 0
        self._rows = [np.zeros((0, 5))]  # game, move, played, best and cost of each move that was not optimal

    def __call__(self, games: Games, slots: np.ndarray, numbers: np.ndarray, actions: np.ndarray) -> None:
        costs, played = self._oracle(games, slots), choices(games, slots, actions)
        least, paid = costs.min(axis=1), costs[np.arange(len(slots)), played]
        safe, moves = least < NO_SURE_WIN, games.world.games["moves"][slots] + 1
        regret = np.where(paid < NO_SURE_WIN, paid, np.inf) - np.where(safe, least, 0)
        self._judged += int(safe.sum())
        rows = np.column_stack([numbers, moves, played, costs.argmin(axis=1), regret])
        self._rows.append(rows[safe & (regret > tolerance(games))])

    def _all(self) -> np.ndarray:
        """Worst first, and in order of play among equals."""
        rows = np.concatenate(self._rows)
        return rows[np.lexsort((rows[:, 1], rows[:, 0], -rows[:, 4].round(6)))]

    def _described(self, rows: np.ndarray) -> list[dict[str, Any]]:
        found = []
        for number, move, played, best, cost in rows.tolist():
            stream, actions = self._recordings[int(number)]
            *_, games = frames(self._like, Recording(stream, actions[: int(move) - 1]))
            found.append(
                blunder(games, position_of(games), int(played), int(best), cost, game=int(number), move=int(move))
            )
        return found

    def summary(self) -> dict[str, Any]:
        rows = self._all()
        fatal = np.isinf(rows[:, 4])
        worst = []
        for kind in rows[fatal], rows[~fatal]:
            distinct = {
                str([each["position"], each["played"]]): each for each in self._described(kind[: 4 * KEPT])[::-1]
            }
            worst += sorted(distinct.values(), key=lambda each: (-(each["cost"] or 0), each["game"], each["move"]))[
                :KEPT
            ]
        priced = self._judged - int(fatal.sum())
        return {
            "moves_judged": self._judged,
            "optimal_share": 1 - len(rows) / self._judged if self._judged else None,
            "mean_regret": float(np.sort(rows[~fatal, 4]).sum() / priced) if priced else None,
            "sure_wins_given_up": int(fatal.sum()),
            "blunders": worst,
        }

    def in_game(self, number: int) -> list[dict[str, Any]]:
        rows = self._all()
        return sorted(self._described(rows[rows[:, 0] == number][: 2 * KEPT]), key=lambda each: each["move"])

    def turning_point(self, number: int) -> list[dict[str, Any]]:
        """The move after which the game was never safe again, if there was one."""
        rows = self._all()
        return self._described(rows[(rows[:, 0] == number) & np.isinf(rows[:, 4])][-1:])


def last_chance(like: SnakeGames, recording: Recording, number: int) -> list[dict[str, Any]]:
    """The last move before which the planner finds a sure win. A better player might find a later one."""
    slot, stages = np.zeros(1, np.int64), []
    for games, action in zip(frames(like, recording), recording.actions, strict=False):
        assert isinstance(games, SnakeGames)
        stages.append((games.snakes(slot), position_of(games), int(choices(games, slot, action)[0])))
    planner = Planner(make_games(like.env_id, without_interface(like.kwargs)))  # type: ignore[arg-type]
    for move, (snakes, position, played) in reversed(list(enumerate(stages, 1))):
        (costs,) = planner.costs(slot, snakes, slot)
        if costs.min() == 0:
            return [blunder(like, position, played, int(costs.argmin()), np.nan, game=number, move=move)]
    return []


def lost_games(results: Results) -> np.ndarray:
    """The first few games that the agent lost by its own play, the least fed first."""
    lost = np.flatnonzero(~results.won & (results.endings != PLAYING))
    return lost[np.argsort(results.points[lost], kind="stable")][:KEPT]
