"""Names the move at which a game of Snake went wrong."""

from typing import Any

import numpy as np

from snake_agents.oracles.regret import Judge, blunder
from snake_agents.oracles.replay import before_move, frames
from snake_agents.players.player import FIRST
from snake_agents.snake.planner.planner import SURE, Planner
from snake_agents.spec import GameSpec
from snake_env.core import SELF, STARVED, WALL, Recording

LAST_CHANCE, LOOP, WANDERED = "the planner could still win", "began a loop", "never ate again"


def turning_point(spec: GameSpec, recording: Recording, number: int, judge: Judge | None) -> list[dict[str, Any]]:
    """One move of game `number`, or none if no move is to blame."""
    if recording.final["ending"] not in (WALL, SELF):
        found = _start_of_circling(spec, recording)
    elif judge is None:
        found = _last_chance(spec, recording)
    else:
        return judge.turning_point(number)
    return [] if found is None else [{"game": number, **found}]


def verdict(point: dict[str, Any]) -> str:
    """A turning point that is not exact, in words."""
    if "loop_moves" in point:
        return f"began a loop of {point['loop_moves']} moves by going {point['played']}, and never left it"
    if point["kind"] == WANDERED:
        return "wandered from here on, and never ate again"
    return f"played {point['played']}; the planner could still win, by {point['best']} (not exact)"


def _entry(spec: GameSpec, recording: Recording, move: int, kind: str) -> dict[str, Any]:
    batch = before_move(spec, recording, move)
    (directions,) = spec.moves_of(batch, FIRST)
    played = directions[recording.actions[move - 1]]
    best = directions[spec.player(spec.expert().name, [0]).costs(batch, FIRST).argmin()]
    return {"move": move, **blunder(spec, spec.position(batch), played, best, np.inf), "kind": kind, "exact": False}


def _last_chance(spec: GameSpec, recording: Recording) -> dict[str, Any] | None:
    """The last move before which the planner finds a sure win. A better player might find a later one."""
    positions = [batch.snakes(FIRST) for batch in frames(spec, recording)][:-1]
    for move in range(len(positions), 0, -1):
        if Planner(spec.sample, 1).costs(FIRST, positions[move - 1]).min() == SURE:
            return _entry(spec, recording, move, LAST_CHANCE)
    return None


def _start_of_circling(spec: GameSpec, recording: Recording) -> dict[str, Any] | None:
    """Where the loop began that the game ended in. A snake that starved with no loop went wrong at its last meal."""
    last_meal = len(recording.actions) - int(recording.final["hunger"])
    heads = np.array([batch.records[0].head for batch in frames(spec, recording)])
    if loop := find_loop(heads[last_meal:]):
        start, length = loop
        return {**_entry(spec, recording, last_meal + start + 1, LOOP), "loop_moves": length}
    return _entry(spec, recording, last_meal + 1, WANDERED) if recording.final["ending"] == STARVED else None


def find_loop(heads: np.ndarray) -> tuple[int, int] | None:
    """Where a repeating walk begins, and its length, if it goes round twice and takes up half of `heads`."""
    for length in (np.flatnonzero(heads[-2::-1] == heads[-1]) + 1).tolist():
        differences = np.flatnonzero(heads[:-length] != heads[length:])
        start = differences[-1] + 1 if len(differences) else 0
        if len(heads) - start > max(2 * length, len(heads) // 2):
            return int(start), int(length)
    return None
