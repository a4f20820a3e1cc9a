"""Names the move at which a game of Snake went wrong."""

from typing import Any

import numpy as np

from snake_agents.games.blunders import blunder
from snake_agents.games.history import before_move, records_of
from snake_agents.games.player import FIRST
from snake_agents.games.snake.bracket import History
from snake_agents.games.snake.words import LAST_CHANCE, LOOP, NO_WAY_OUT, WANDERED
from snake_agents.games.spec import GameSpec
from snake_env.core import STARVED, Recording


def _entry(spec: GameSpec, recording: Recording, move: int, kind: str, best: int | None = None) -> dict[str, Any]:
    """`best` is a direction, and the expert's if none is given. The move that is blamed is never called the best."""
    batch = before_move(spec, recording, move)
    (directions,) = batch.moves(FIRST)
    played = directions[recording.actions[move - 1]]
    if best is None:
        best = directions[spec.player(spec.expert().name, [0]).costs(batch, FIRST).argmin()]
    if best == played:
        best = None
    return {
        "move": move,
        **blunder(spec, spec.position(batch), played, [] if best is None else [best], np.inf),
        "kind": kind,
        "exact": False,
    }


def bracket(spec: GameSpec, recording: Recording) -> dict[str, Any] | None:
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


def start_of_circling(spec: GameSpec, recording: Recording) -> dict[str, Any] | None:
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
