"""Runs games on a bare batch, and collects how they went. Every figure of a scorecard comes from here."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from snake_agents.games.player import Player
from snake_agents.games.results import Results
from snake_agents.games.spec import GameSpec
from snake_env.core import Ending, Recording

EPISODES_AT_ONCE = 1024
Watcher = Callable[[Any, np.ndarray, np.ndarray, np.ndarray], None]
"""Called before each move with the batch, the slots that move, their games' numbers and their actions."""


class Playthrough:
    """A batch of fresh games, each started from its stream and played once."""

    def __init__(self, spec: GameSpec, streams: Sequence[int]) -> None:
        self.batch = spec.batch(len(streams))
        self.batch.begin(streams)
        self._latest = self.batch.records.copy()
        self._last_meal = np.zeros(len(streams), np.int64)
        self._meals: list[tuple[np.ndarray, np.ndarray, np.ndarray]] = []

    def step(self, slots: np.ndarray, actions: np.ndarray) -> np.ndarray:
        """Move the games in `slots`, and return those of them that go on."""
        self.batch.advance(slots, actions)
        return self._note(slots)

    def play_on(self, slots: np.ndarray, player: Player) -> np.ndarray:
        """As `step`, for as many moves as the player makes at once."""
        player.play_on(self.batch, slots)
        return self._note(slots)

    def follow(self, slot: int, actions: np.ndarray) -> None:
        """Make all of these moves in one game that has just begun."""
        log = self.batch.trace(slot, actions)
        meals = np.flatnonzero(np.diff(log["points"]) > 0) + 1
        if len(meals):
            self._meals.append((np.full(len(meals), slot), log["points"][meals] - 1, np.diff(meals, prepend=0)))
            self._last_meal[slot] = meals[-1]
        self._latest[slot] = log[-1]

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
    """With nobody to watch `each_move`, a game runs up to its last move in one call. `last_move` may see others too."""
    parts = []
    for first in range(0, len(recordings), EPISODES_AT_ONCE):
        streams, actions, finals, are_forfeits = zip(*recordings[first : first + EPISODES_AT_ONCE], strict=True)
        games = Playthrough(spec, streams)
        if each_move is None:
            for slot, all_moves in enumerate(actions):
                games.follow(slot, all_moves[:-1])
                tick(first + slot)
            actions = tuple(all_moves[-1:] for all_moves in actions)
        lengths, all_actions = np.array([len(each) for each in actions]), np.concatenate(actions)
        starts, slots, move = lengths.cumsum() - lengths, np.flatnonzero(lengths), 0
        while len(slots):
            chosen = all_actions[starts[slots] + move]
            for watch in filter(None, (each_move, last_move)):
                watch(games.batch, slots, first + slots, chosen)
            slots, move = games.step(slots, chosen), move + 1
            slots = slots[lengths[slots] > move]
            tick(first + len(streams) - len(slots))
        parts.append(games.results())
        _check_same_ends(parts[-1].finals, np.array(finals))
        parts[-1].endings[list(are_forfeits)] = Ending.INVALID_REPLIES
    return Results.joined(parts)


def _check_same_ends(replayed: np.ndarray, played: np.ndarray) -> None:
    for name in played.dtype.names or ():
        if name != "over" and not np.array_equal(replayed[name], played[name]):
            raise ValueError(
                "the same moves end differently in the plain game, so its oracle does not fit: "
                "something other than the agent's moves changed an episode while it was being scored"
            )
