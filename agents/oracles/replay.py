"""Runs games on a bare batch, and collects how they went. Every figure of a scorecard comes from here."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from snake_agents.players.player import FIRST, Player
from snake_env.core import WIN, Recording

if TYPE_CHECKING:
    from snake_agents.spec import GameSpec

GAMES_AT_ONCE = 1024
Watcher = Callable[[Any, np.ndarray, np.ndarray, np.ndarray], None]
"""Called before each move with the batch, the slots that move, their games' numbers and their actions."""


class Results(NamedTuple):
    finals: np.ndarray
    """Each game's last record."""
    meals: np.ndarray
    """The moves that each meal took: all those of the first game in order, then those of the second, and so on."""

    @property
    def moves(self) -> np.ndarray:
        return self.finals["moves"]

    @property
    def endings(self) -> np.ndarray:
        """PLAYING for a game that was cut off from outside."""
        return self.finals["ending"]

    @property
    def food(self) -> np.ndarray:
        return self.finals["points"]

    @property
    def won(self) -> np.ndarray:
        return self.endings == WIN

    @property
    def first_meals(self) -> np.ndarray:
        """Where each game's meals begin in `meals`."""
        return self.food.cumsum() - self.food

    @property
    def meal_moves(self) -> np.ndarray:
        """Entry k is the moves that all games took over meal k + 1, if they finished it."""
        place_in_game = np.arange(len(self.meals)) - np.repeat(self.first_meals, self.food)
        return np.bincount(place_in_game, self.meals).astype(np.int64)

    def moves_to_eat(self, counts: np.ndarray) -> np.ndarray:
        """The moves that game k took over its first `counts[k]` meals, for as many games as there are counts."""
        so_far, firsts = np.append(0, self.meals.cumsum()), self.first_meals[: len(counts)]
        return so_far[firsts + counts] - so_far[firsts]

    @classmethod
    def joined(cls, parts: Sequence[Results]) -> Results:
        return cls(np.concatenate([part.finals for part in parts]), np.concatenate([part.meals for part in parts]))


class Round:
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
    for first in range(0, len(recordings), GAMES_AT_ONCE):
        streams, actions, finals = zip(*recordings[first : first + GAMES_AT_ONCE], strict=True)
        games = Round(spec, streams)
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
    return Results.joined(parts)


def _check_same_ends(replayed: np.ndarray, played: np.ndarray) -> None:
    for name in played.dtype.names or ():
        if name != "over" and not np.array_equal(replayed[name], played[name]):
            raise ValueError(
                "the same moves end differently in the plain game, so its oracle does not fit: "
                "something other than the agent's moves changed a game while it was being scored"
            )


def start_of(spec: GameSpec, recording: Recording) -> Any:
    """One batch of one game, before its first move."""
    batch = spec.batch(1)
    batch.begin([recording.stream])
    return batch


def records_of(spec: GameSpec, recording: Recording) -> np.ndarray:
    """A game's record at its start and after each move."""
    return start_of(spec, recording).trace(0, recording.actions)


def frames(spec: GameSpec, recording: Recording, stride: int = 1) -> Iterator[Any]:
    """One batch of one game, at its start, after every `stride` moves, and at its end."""
    batch = start_of(spec, recording)
    yield batch
    for first in range(0, len(recording.actions), stride):
        _play(batch, recording.actions[first : first + stride])
        yield batch


def before_move(spec: GameSpec, recording: Recording, move: int) -> Any:
    """One batch of one game, as it stood before this move. The first move is 1."""
    batch = start_of(spec, recording)
    _play(batch, recording.actions[: move - 1])
    return batch


def _play(batch: Any, actions: np.ndarray) -> None:
    batch.advance_along(FIRST, actions[None], np.array([len(actions)], np.int64))
