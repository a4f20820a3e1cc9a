"""Runs games on a bare batch, and collects how they went. Every figure of a scorecard comes from here."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from snake_agents.games.history import begun, play
from snake_agents.games.player import Player
from snake_agents.games.results import Results
from snake_agents.games.spec import GameSpec
from snake_env.core import Ending, Recording

EPISODES_AT_ONCE = 1024
AS_IT_FELL = -1
Watcher = Callable[[Any, np.ndarray, np.ndarray, np.ndarray], None]
"""Called before each move with the batch, the slots that move, their games' numbers and their actions."""


class Playthrough:
    """A batch of episodes that have just begun, each of which is played once."""

    def __init__(self, batch: Any) -> None:
        self.batch = batch
        self._latest = self.batch.records.copy()
        self._last_meal = np.zeros(batch.count, np.int64)
        self._meals: list[tuple[np.ndarray, np.ndarray, np.ndarray]] = []

    def step(self, slots: np.ndarray, actions: np.ndarray) -> np.ndarray:
        """Move the games in `slots`, and return those of them that go on."""
        self.batch.advance(slots, actions)
        return self._note(slots)

    def play_on(self, slots: np.ndarray, player: Player) -> np.ndarray:
        """As `step`, for as many moves as the player makes at once."""
        player.play_on(self.batch, slots)
        return self._note(slots)

    def follow(self, slot: int, recording: Recording) -> None:
        """Make all of one episode's moves but the last."""
        log = play(self.batch, slot, recording, 0, max(0, len(recording.actions) - 1))
        meals = np.flatnonzero(np.diff(log["points"]) > 0) + 1
        if len(meals):
            self._meals.append((np.full(len(meals), slot), log["points"][meals] - 1, np.diff(meals, prepend=0)))
            self._last_meal[slot] = meals[-1]
        self._latest[slot] = log[-1]

    def count(self, slot: int, meals: np.ndarray) -> None:
        """Note an episode that cannot be played, and that ate on these moves."""
        self._meals.append((np.full(len(meals), slot), np.arange(len(meals)), np.diff(meals, prepend=0)))
        self._latest["points"][slot], self._latest["moves"][slot] = len(meals), meals.max(initial=0)

    def _note(self, slots: np.ndarray) -> np.ndarray:
        records = self.batch.records[slots]
        ate = records["points"] > self._latest["points"][slots]
        if ate.any():
            fed, moves = slots[ate], records["moves"][ate]
            self._meals.append((fed, records["points"][ate] - 1, moves - self._last_meal[fed]))
            self._last_meal[fed] = moves
        self._latest[slots] = records
        return slots[~records["over"]]

    def results(self) -> Results:
        results = Results(self._latest, np.zeros(self._latest["points"].sum(), np.int32))
        firsts = results.first_meals
        for slots, place_in_game, moves in self._meals:
            results.meals[firsts[slots] + place_in_game] = moves
        return results


def replay(
    spec: GameSpec,
    recordings: Sequence[Recording],
    each_move: Watcher | None = None,
    last_move: Watcher | None = None,
    tick: Callable[[int], None] = lambda done: None,
) -> Results:
    """With nobody to watch `each_move`, an episode runs to its last move in one call. `last_move` may see others."""
    parts = []
    for first in range(0, len(recordings), EPISODES_AT_ONCE):
        some = recordings[first : first + EPISODES_AT_ONCE]
        episodes = Playthrough(begun(spec, some))
        if each_move is None:
            for slot, recording in enumerate(some):
                episodes.follow(slot, recording)
                tick(first + slot)
        lengths = np.array([len(recording.actions) for recording in some])
        actions, foods = np.concatenate([recording.actions for recording in some]), _food_after_each_move(some)
        ends = lengths.cumsum()
        next_moves, slots = ends - (1 if each_move is None else lengths), np.flatnonzero(lengths)
        while len(slots):
            chosen, served = actions[next_moves[slots]], foods[next_moves[slots]]
            for watch in filter(None, (each_move, last_move)):
                watch(episodes.batch, slots, first + slots, chosen)
            going_on = episodes.step(slots, chosen)
            if served.max() != AS_IT_FELL:
                episodes.batch.serve(slots[served != AS_IT_FELL], served[served != AS_IT_FELL])
            next_moves[slots] += 1
            slots = going_on[next_moves[going_on] < ends[going_on]]
            tick(first + len(some) - len(slots))
        for slot, recording in enumerate(some):
            if recording.meals is not None:
                episodes.count(slot, recording.meals)
        parts.append(episodes.results())
        _check_same_ends(parts[-1].finals, some)
        parts[-1].endings[[recording.is_forfeit for recording in some]] = Ending.INVALID_REPLIES
        for slot, recording in enumerate(some):
            if recording.ending is not None:
                parts[-1].endings[slot] = recording.ending
    return Results.joined(parts)


def _food_after_each_move(recordings: Sequence[Recording]) -> np.ndarray:
    """For all their moves, one episode after another. It takes no memory unless some have food of their own."""
    all_moves = sum(len(recording.actions) for recording in recordings)
    if not any(len(recording.foods) for recording in recordings):
        return np.broadcast_to(AS_IT_FELL, all_moves)
    foods, before = np.full(all_moves, AS_IT_FELL, np.int32), 0
    for recording in recordings:
        moves, cells = recording.foods[recording.foods[:, 0] > 0].T
        foods[before + moves - 1] = cells
        before += len(recording.actions)
    return foods


def _check_same_ends(replayed: np.ndarray, recordings: Sequence[Recording]) -> None:
    known = [slot for slot, recording in enumerate(recordings) if recording.final is not None]
    played, replayed = np.array([recordings[slot].final for slot in known]), replayed[known]
    for name in played.dtype.names or ():
        if name != "over" and not np.array_equal(replayed[name], played[name]):
            raise ValueError(
                "the same moves end differently in the plain game, so its oracle does not fit: "
                "something other than the agent's moves changed an episode while it was being scored"
            )
