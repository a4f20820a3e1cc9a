"""Names the move at which a game of Snake went wrong."""

from bisect import bisect_left
from functools import cached_property
from typing import NamedTuple

import numpy as np

from snake_agents.games.blunders import blunder
from snake_agents.games.figures import Blunder
from snake_agents.games.history import before_move, begun, records_of
from snake_agents.games.player import FIRST
from snake_agents.games.snake.ahead import wait_for_planner
from snake_agents.games.snake.doom import is_proved_lost
from snake_agents.games.snake.planner.planner import SURE, Planner
from snake_agents.games.snake.walls import any_walls, starting_cycle, why_no_sure_win
from snake_agents.games.snake.words import LAST_CHANCE, LOOP, NO_WAY_OUT, WANDERED
from snake_agents.games.spec import GameSpec
from snake_env.core import STARVED, Recording
from snake_env.snake import NO_SPARE, Snakes

NEAR = 16
"""The planner is asked about each of this many positions before the loss, and about ever fewer before those."""


class Safe(NamedTuple):
    """A position from which a win is sure."""

    moves: int
    """The moves made before it."""
    direction: int
    """One that keeps the win."""


class History:
    """Every position of one game that ended in a crash, on a board that has no exact table."""

    def __init__(self, spec: GameSpec, recording: Recording) -> None:
        self._spec, self._recording = spec, recording
        self._batch = begun(spec, [recording])
        self._records = records_of(spec, recording)
        first_body = self._batch.snakes(FIRST).bodies[0]
        self._behind = len(first_body) - 1
        self._trail = np.concatenate([first_body[:0:-1], self._records["head"]]).astype(np.int32)
        self._can_prove = why_no_sure_win(self._batch) is None

    @cached_property
    def _planner(self) -> Planner:
        wait_for_planner()
        return Planner(self._batch, 1)

    def lost_by(self) -> int:
        """The first move after which the search proves the game lost: the crash at the latest, and 0 for the start.

        What follows a proved position is proved with less work, so halving finds the first.
        """
        crash = len(self._records) - 1
        return bisect_left(range(crash), True, key=lambda moves: is_proved_lost(self._batch, self._after(moves)))

    def last_safe(self, lost_by: int) -> Safe | None:
        """The latest position that the planner proves safe, of those that it is asked about."""
        unproved, stride = lost_by, 1
        while unproved > 0:
            moves = max(0, unproved - stride)
            if safe := self._proof(moves):
                return self._followed(self._narrowed(safe, unproved), lost_by)
            unproved = moves
            if lost_by - moves >= NEAR:
                stride *= 2
        return None

    def _narrowed(self, safe: Safe, unproved: int) -> Safe:
        while unproved - safe.moves > 1:
            middle = (safe.moves + unproved) // 2
            if later := self._proof(middle):
                safe = later
            else:
                unproved = middle
        return safe

    def _followed(self, safe: Safe, lost_by: int) -> Safe | None:
        """While the agent plays the planner's own move, the plan goes on proving what a fresh search could not.

        That move is no mistake, so None is returned if the agent is never seen to leave the plan.
        """
        for moves in range(safe.moves, lost_by):
            safe = self._proof(moves) or safe
            if self._direction_played(safe.moves) != safe.direction:
                return safe
            if safe.moves < moves:
                break
        return None

    def _direction_played(self, moves: int) -> int:
        """After so many. A crash leaves the heading as it was, so the last move is read from its action."""
        if moves + 1 < len(self._recording.actions):
            return int(self._records["heading"][moves + 1])
        batch = before_move(self._spec, self._recording, moves + 1)
        return int(batch.moves(FIRST)[0, self._recording.actions[moves]])

    def _proof(self, moves: int) -> Safe | None:
        if not self._can_prove:
            return None
        if self._batch.lengths(self._records[moves]) == 1 and (safe := self._lone_head_on_cycle(moves)):
            return safe
        (costs,) = self._planner.costs(FIRST, self._after(moves), any_walls(self._batch, FIRST))
        return Safe(moves, int(costs.argmin())) if costs.min() == SURE else None

    def _lone_head_on_cycle(self, moves: int) -> Safe | None:
        """It may go round either way. This spares the first card of an untrained agent the planner's compiling."""
        cycle = starting_cycle(self._batch, self._batch.walls_of(FIRST)[0])
        if cycle.spare != NO_SPARE or not len(cycle.order):
            return None
        batch, head = before_move(self._spec, self._recording, moves + 1), self._records[moves]["head"]
        (directions,) = batch.moves(FIRST)
        place = cycle.order.tolist().index(head)
        for cell in cycle.order[(place + 1) % len(cycle.order)], cycle.order[place - 1]:
            for direction in directions.tolist():
                if batch.world.neighbours[head, direction] == cell:
                    return Safe(moves, direction)
        return None

    def _after(self, moves: int) -> Snakes:
        """The body is the last so many cells of the head."""
        record = self._records[moves]
        length, end = int(self._batch.lengths(record)), self._behind + moves + 1
        body = self._trail[end - length : end][::-1].copy()
        lengths, foods, headings = np.array([[length], [record["food"]], [record["heading"]]], np.int64)
        return Snakes(body[None], lengths, foods, headings)


def _entry(spec: GameSpec, recording: Recording, move: int, kind: str, best: int | None = None) -> Blunder:
    """`best` is a direction, and the expert's if none is given. The move that is blamed is never called the best."""
    batch = before_move(spec, recording, move)
    (directions,) = batch.moves(FIRST)
    played = directions[recording.actions[move - 1]]
    if best is None:
        best = directions[spec.player(spec.expert().name, [0]).costs(batch, FIRST).argmin()]
    if best == played:
        best = None
    return {
        "game": None,
        "move": move,
        **blunder(spec, spec.position(batch), played, [] if best is None else [best], np.inf),
        "kind": kind,
        "exact": False,
    }


def bracket(spec: GameSpec, recording: Recording) -> Blunder | None:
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


def start_of_circling(spec: GameSpec, recording: Recording) -> Blunder | None:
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
