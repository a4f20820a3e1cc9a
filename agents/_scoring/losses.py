"""Names the move at which a game of Snake went wrong."""

from typing import Any

import numpy as np

from snake_agents._baselines import oracle_player
from snake_agents._baselines.planner.planner import SURE, Planner
from snake_agents._scoring.regret import KEPT, Judge, action_name, position_of
from snake_agents._scoring.results import Results, before_move, frames
from snake_env._core.loop import SELF, STARVED, WALL
from snake_env._core.tape import Recording
from snake_env._snake.games import SnakeGames

LAST_CHANCE, LOOP, WANDERED = "the planner could still win", "began a loop", "never ate again"
FIRST = np.zeros(1, np.int64)


def lost_games(results: Results) -> list[int]:
    """The first few games that were not won, the least fed first."""
    lost = np.flatnonzero(~results.won)
    return lost[np.argsort(results.points[lost], kind="stable")][:KEPT].tolist()


def turning_point(like: SnakeGames, recording: Recording, number: int, judge: Judge | None) -> list[dict[str, Any]]:
    """One move of game `number`, or none if no move is to blame."""
    if recording.final["ending"] not in (WALL, SELF):
        found = _start_of_circling(like, recording)
    elif judge is None:
        found = _last_chance(like, recording)
    else:
        return judge.turning_point(number)
    return [] if found is None else [{"game": number, **found}]


def _entry(like: SnakeGames, recording: Recording, move: int, kind: str) -> dict[str, Any]:
    games = before_move(like, recording, move)
    best = int(oracle_player(games).costs(games, FIRST).argmin())
    return {
        "move": move,
        "kind": kind,
        "exact": False,
        "position": position_of(games),
        "played": action_name(games, recording.actions[move - 1]),
        "best": action_name(games, best),
        "cost": None,
    }


def _last_chance(like: SnakeGames, recording: Recording) -> dict[str, Any] | None:
    """The last move before which the planner finds a sure win. A better player might find a later one."""
    positions = [games.snakes(FIRST) for games in frames(like, recording)][:-1]  # type: ignore[attr-defined]
    for move in range(len(positions), 0, -1):
        if Planner(like).costs(FIRST, positions[move - 1]).min() == SURE:
            return _entry(like, recording, move, LAST_CHANCE)
    return None


def _start_of_circling(like: SnakeGames, recording: Recording) -> dict[str, Any] | None:
    """Where the loop began that the game ended in. A snake that starved with no loop went wrong at its last meal."""
    hunger = int(recording.final["hunger"])
    last_meal = len(recording.actions) - hunger
    heads = np.array([games.world.games[0].head for games in frames(like, recording)])
    if loop := find_loop(heads[last_meal:]):
        start, length = loop
        return {**_entry(like, recording, last_meal + start + 1, LOOP), "loop_moves": length}
    return _entry(like, recording, last_meal + 1, WANDERED) if recording.final["ending"] == STARVED else None


def find_loop(heads: np.ndarray) -> tuple[int, int] | None:
    """Where a repeating walk begins, and its length, if it goes round twice and takes up half of `heads`."""
    for length in (np.flatnonzero(heads[-2::-1] == heads[-1]) + 1).tolist():
        differences = np.flatnonzero(heads[:-length] != heads[length:])
        start = differences[-1] + 1 if len(differences) else 0
        if len(heads) - start > max(2 * length, len(heads) // 2):
            return int(start), int(length)
    return None
