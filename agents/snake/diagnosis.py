"""Says why a game of Snake was lost, and names the move at which it went wrong."""

from typing import Any

import numpy as np

from snake_agents.oracles.oracle import NOBODY
from snake_agents.oracles.regret import Judge, blunder
from snake_agents.oracles.replay import Results, before_move, records_of, start_of
from snake_agents.players.player import FIRST
from snake_agents.snake.bracket import History
from snake_agents.spec import GameSpec
from snake_env.core import SELF, STARVED, WALL, Recording

LAST_CHANCE, LOOP, WANDERED = "the planner could still win", "began a loop", "never ate again"
NO_WAY_OUT = "left no way out"


def causes(results: Results, last_masks: np.ndarray) -> dict[str, np.ndarray]:
    """A trapped snake is allowed every action, so a mask that forbids one shows that another was safe."""
    crashed, had_safe_move = np.isin(results.endings, (WALL, SELF)), ~last_masks.all(axis=1)
    starved = results.endings == STARVED
    return {
        "avoidable": crashed & had_safe_move,
        "trapped": crashed & ~had_safe_move,
        "starved": starved,
        "cut off": ~(crashed | starved | results.won),
    }


def turning_point(spec: GameSpec, recording: Recording, number: int, judge: Judge | None) -> list[dict[str, Any]]:
    """One move of game `number`, or none if no move is to blame."""
    if recording.final["ending"] not in (WALL, SELF):
        found = _start_of_circling(spec, recording)
    elif judge is None:
        found = _bracket(spec, recording)
    else:
        return judge.turning_point(number)
    if found is None:
        return []
    maze = {}
    if spec.deals_boards:
        maze = {"stream": f"{recording.stream:016x}", "level": int(start_of(spec, recording).levels_of(FIRST)[0])}
    return [{"game": number, **maze, **found}]


def verdict(point: dict[str, Any]) -> str:
    """A turning point that is not exact, in words."""
    if "loop_moves" in point:
        return f"began a loop of {point['loop_moves']} moves by going {point['played']}, and never left it"
    if point["kind"] == WANDERED:
        return "wandered from here on, and never ate again"
    played, best, lost_by = point["played"], point["best"], point.get("lost_by")
    if lost_by is None:
        return f"went {played}; the planner could still win, by {best} (not exact)"
    if "safe" not in point["proved"]:
        return f"went {played}, and then no win was possible (proved); it may have been lost before"
    if lost_by == point["move"]:
        return f"going {played} lost the game, and going {best} was a sure win (both proved)"
    return (
        f"went {played}, where going {best} was a sure win; after move {lost_by} no win was possible "
        "(both proved, so the mistake is one of these moves)"
    )


def _entry(spec: GameSpec, recording: Recording, move: int, kind: str, best: int | None = None) -> dict[str, Any]:
    """`best` is a direction, and the expert's if none is given. The move that is blamed is never called the best."""
    batch = before_move(spec, recording, move)
    (directions,) = spec.moves_of(batch, FIRST)
    played = directions[recording.actions[move - 1]]
    if best is None and spec.expert() != NOBODY:
        best = directions[spec.player(spec.expert().name, [0]).costs(batch, FIRST).argmin()]
    if best == played:
        best = None
    return {"move": move, **blunder(spec, spec.position(batch), played, best, np.inf), "kind": kind, "exact": False}


def _bracket(spec: GameSpec, recording: Recording) -> dict[str, Any] | None:
    """The moves among which a crashed game was lost, or None if it was lost from the start."""
    history = History(spec, recording)
    lost_by = history.lost_by()
    if lost_by == 0:
        return None
    if safe := history.last_safe(lost_by):
        entry, proved = _entry(spec, recording, safe.moves + 1, LAST_CHANCE, safe.direction), ["safe", "lost"]
    else:
        entry, proved = _entry(spec, recording, lost_by, NO_WAY_OUT), ["lost"]
    return {**entry, "lost_by": lost_by, "proved": proved}


def starved_in_a_loop(spec: GameSpec, recording: Recording) -> bool:
    return recording.final["ending"] == STARVED and _last_loop(spec, recording) is not None


def _last_meal(recording: Recording) -> int:
    return len(recording.actions) - int(recording.final["hunger"])


def _last_loop(spec: GameSpec, recording: Recording) -> tuple[int, int] | None:
    return find_loop(records_of(spec, recording)["head"][_last_meal(recording) :])


def _start_of_circling(spec: GameSpec, recording: Recording) -> dict[str, Any] | None:
    """Where the loop began that the game ended in. A snake that starved with no loop went wrong at its last meal."""
    first_move = _last_meal(recording) + 1
    if loop := _last_loop(spec, recording):
        start, length = loop
        return {**_entry(spec, recording, first_move + start, LOOP), "loop_moves": length}
    return _entry(spec, recording, first_move, WANDERED) if recording.final["ending"] == STARVED else None


def find_loop(heads: np.ndarray) -> tuple[int, int] | None:
    """Where a repeating walk begins, and its length, if it goes round twice and takes up half of `heads`."""
    for length in (np.flatnonzero(heads[-2::-1] == heads[-1]) + 1).tolist():
        differences = np.flatnonzero(heads[:-length] != heads[length:])
        start = differences[-1] + 1 if len(differences) else 0
        if len(heads) - start > max(2 * length, len(heads) // 2):
            return int(start), int(length)
    return None
