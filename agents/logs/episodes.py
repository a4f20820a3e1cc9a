"""What the records of one episode show: its moves, its meals, how it ended, and where it broke a rule."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import groupby, pairwise
from typing import NamedTuple

from snake_agents.logs.grid import Grid, distance
from snake_agents.logs.records import Record

GROWTH_LAG = 2
"""A meal must show as growth within so many moves more than it takes to pass down the snake."""
FOOD_LAG = 3
"""A game that notices a meal late has moved its food within so many moves."""
BY_CHANCE = 0.02
FOR_STALE_FOOD = "Give see() the attribute that the game changes when it places new food"
OnNewFood = Callable[[int | None, int, list[int]], None]
"""Is told the food before, the new food, and the body."""


class Sight(Enum):
    """Something that does not happen in a sound game."""

    HEAD_OUTSIDE = auto()
    HEAD_ON_BODY = auto()
    STARTS_OUTSIDE = auto()
    FOOD_OUTSIDE = auto()
    FOOD_ON_BODY = auto()
    MISPLACED_CELL = auto()
    MISCOUNTED_GROWTH = auto()
    STALE_FOOD = auto()


class End(Enum):
    """What the last record shows."""

    ALIVE = auto()
    CRASH = auto()
    ON_TAIL = auto()
    """The head is where the tail was. That is a crash in some games."""
    STUCK = auto()
    """The head has not moved, so it crashed by a move that is hidden."""
    RESET = auto()
    """It is already the next start."""


class Event(NamedTuple):
    move: int
    sight: Sight
    cell: int
    record: int


class Loop(NamedTuple):
    """The head came back to a cell, with no meal on the way."""

    move: int
    reward_a_move: float


@dataclass
class Episode:
    number: int
    reason: str | None
    start: list[int]
    """Head first, with no cell doubled."""
    start_length: int
    """With the cells that were stacked, or that it grew in its first moves."""
    heads: list[int]
    """At the start, and after each move that it lived through."""
    foods: list[int | None]
    """Likewise. None where the log shows no food that is still to be eaten."""
    is_unrolled: bool = False
    """Whether it lived to show its whole `start_length`."""
    meals: list[int] = field(default_factory=list)
    """The moves that ate."""
    meal_rewards: list[float] = field(default_factory=list)
    loops: list[Loop] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)
    moves_into_tail: list[int] = field(default_factory=list)
    grows_late: bool = False
    end: End = End.ALIVE
    last_cell: int = 0
    """Where the head went in a last move that is not in `heads`."""


def shows_last_steps(episodes: list[Episode]) -> bool:
    """Whether the game was seen after its fatal steps. A few records may look so by chance."""
    shown = sum(episode.end in (End.CRASH, End.STUCK, End.RESET) for episode in episodes)
    return shown > BY_CHANCE * len(episodes)


def shows_head_last(records: Iterable[Record], grid: Grid) -> bool | None:
    """None unless some move can be read from only one end of the body."""
    for before, after in pairwise(_unstacked(record.body) for record in records):
        forwards, backwards = _follows(before, after, grid), _follows(before[::-1], after[::-1], grid)
        if forwards != backwards:
            return backwards
    return None


def read_episode(
    number: int, reason: str | None, records: Iterator[Record], grid: Grid, head_last: bool, on_new_food: OnNewFood
) -> Episode:
    """Raises ValueError if its records are not those of a game of Snake."""
    first = next(records)
    order = slice(None, None, -1 if head_last else 1)
    body = latest = _unstacked(first.body[order])
    episode = Episode(number, reason, body, len(first.body), [body[0]], [])
    reader, jump = Reader(episode, grid, on_new_food, first), None
    for record in records:
        before, latest = latest, _unstacked(record.body[order])
        if latest == before:
            if jump is None:
                reader.stand_still(record)
        elif jump is not None:
            raise ValueError(_not_a_move(number, jump, body, before, grid))
        elif _follows(body, latest, grid):
            reader.step(record, latest)
            body = latest
        else:  # Only the last record may be anything else.
            jump, episode.end = record, End.STUCK if latest[0] == body[0] else End.RESET
    reader.finish()
    return episode


def _unstacked(body: list[int]) -> list[int]:
    """Many games hold a cell twice in a row until the snake has moved off it."""
    return body if len(set(body)) == len(body) else [cell for cell, _ in groupby(body)]


def _follows(before: list[int], after: list[int], grid: Grid) -> bool:
    """Whether the head moved one cell, and the body came after it. Any cells that it grew may lie anywhere."""
    return after[1 : len(before)] == before[:-1] and grid.way(before[0], after[0]) is not None


def _not_a_move(number: int, record: Record, before: list[int], after: list[int], grid: Grid) -> str:
    where = f"record {record.number:,}, in episode {number:,}, is not a move of one cell: "
    cells = min(distance(before[0], after[0]), distance(before[-1], after[-1]))
    if cells <= 1:
        return where + (
            f"the body of {len(after)} cells does not follow the {len(before)} before it. "
            "Call see() once for each whole move, with every cell of the snake in order, and end() before each new "
            "episode. If the edges join, check the width and the height"
        )
    return where + (
        f"the snake went from {grid.named(before[0])} to {grid.named(after[0])}. If every move is that long, give "
        f"cell={cells * grid.size:g}. Otherwise call see() after every move, and end() before each new episode"
    )


class Reader:
    """Fills an episode, move by move."""

    def __init__(self, episode: Episode, grid: Grid, on_new_food: OnNewFood, first: Record) -> None:
        self._episode, self._grid, self._on_new_food = episode, grid, on_new_food
        self._record, self._body = first, episode.start
        self._due_length, self._last_meal = episode.start_length, 0
        self._length_before = episode.start_length
        """The start's length, as it seemed before the latest move."""
        self._shown_food: int | None = None
        self._paid = 0.0
        self._visits: dict[int, tuple[int, float]] = {}
        """For each cell of the walk that may yet close a loop: the move that came there, and the rewards by then."""
        if outside := [cell for cell in episode.start if cell not in grid.numbers]:
            self._note(Sight.STARTS_OUTSIDE, outside[0])
        episode.foods.append(self._food_to_eat(self._body))
        self._is_food_new = False
        """Whether the food has moved since the last meal, or else since the start."""

    def stand_still(self, record: Record) -> None:
        self._record, self._episode.end = record, End.STUCK
        if self._episode.foods[-1] is None and record.food != self._body[0]:
            self._episode.foods[-1] = self._food_to_eat(self._body[1:])

    def step(self, record: Record, body: list[int]) -> None:
        episode, before, head = self._episode, self._body, body[0]
        self._record, self._body, episode.end = record, body, End.ALIVE
        episode.heads.append(head)
        self._check_head(before, body)
        food = episode.foods[-1]
        was_unseen = food is None and (head == record.food or len(body) > self._due_length)
        if head == food or was_unseen:
            self._eat(head, is_late=len(body) == len(before))
        elif food is None and episode.meals and self._last_meal == self._move - 1:  # The game may notice a meal late.
            episode.meal_rewards[-1] = max(episode.meal_rewards[-1], record.reward)
        self._check_growth(before, body)
        episode.foods.append(None if record.food == head else self._food_to_eat(body))
        self._follow_rewards(head, restarts=episode.foods[-1] != food or food is None)

    def finish(self) -> None:
        """Takes the fatal move off the episode. A game may notice a crash one move late."""
        episode, last = self._episode, self._move
        crashes = [each.move for each in episode.events if each.sight in (Sight.HEAD_OUTSIDE, Sight.HEAD_ON_BODY)]
        earliest = last - 1 if episode.end is End.ALIVE else last
        if fatal := [move for move in crashes if move >= earliest]:
            self._cut(fatal[0], End.CRASH)
        elif episode.moves_into_tail[-1:] == [last] and episode.end is End.ALIVE and episode.reason != "wall":
            self._cut(last, End.ON_TAIL)
        elif episode.end is End.ALIVE and len(self._body) == 1 and last and distance(*episode.heads[-2:]) > 1:
            self._cut(last, End.RESET)  # A lone head that starts again on the far side has not crossed the edge.
        # Many games leave the last record a cell too long, and pay for the ending in it.
        of_growth = (Sight.STALE_FOOD, Sight.MISCOUNTED_GROWTH)
        episode.events = [each for each in episode.events if each.move < last or each.sight not in of_growth]
        episode.loops = [loop for loop in episode.loops if loop.move < last]
        for event in episode.events:
            if event.sight is Sight.STALE_FOOD:
                raise ValueError(
                    f"the food seems stale: by record {event.record:,}, in episode {episode.number:,}, the snake's "
                    f"growth does not fit its meals, and the food has stayed at {self._grid.named(event.cell)}. "
                    f"{FOR_STALE_FOOD}"
                )

    @property
    def _move(self) -> int:
        return len(self._episode.heads) - 1

    def _note(self, sight: Sight, cell: int) -> None:
        self._episode.events.append(Event(self._move, sight, cell, self._record.number))

    def _cut(self, move: int, end: End) -> None:
        episode = self._episode
        episode.end, episode.last_cell = end, episode.heads[move]
        del episode.heads[move:], episode.foods[move:]
        episode.meals = [each for each in episode.meals if each < move]
        episode.moves_into_tail = [each for each in episode.moves_into_tail if each < move]
        episode.events = [each for each in episode.events if each.move < move]
        del episode.meal_rewards[len(episode.meals) :]
        if not episode.is_unrolled:  # Its growth in the fatal move may be only that of a last record.
            episode.start_length = min(episode.start_length, self._length_before)

    def _check_head(self, before: list[int], body: list[int]) -> None:
        head = body[0]
        if head not in self._grid.numbers:
            if before[0] in self._grid.numbers:
                self._note(Sight.HEAD_OUTSIDE, head)
        elif head in before:
            is_on_tail = before.index(head) == len(before) - 1 and head not in body[1:]
            if is_on_tail:
                self._episode.moves_into_tail.append(self._move)
            else:
                self._note(Sight.HEAD_ON_BODY, head)

    def _eat(self, head: int, is_late: bool) -> None:
        episode = self._episode
        episode.meals.append(self._move)
        episode.meal_rewards.append(self._record.reward)
        episode.grows_late |= is_late
        self._due_length += 1
        self._last_meal, self._shown_food, self._is_food_new = self._move, head, False

    def _check_growth(self, before: list[int], body: list[int]) -> None:
        episode, length, new_cell = self._episode, len(body), body[-1]
        episode.is_unrolled |= length == len(before)
        self._length_before = episode.start_length
        if length > self._due_length and not episode.is_unrolled:
            episode.start_length, self._due_length = length - len(episode.meals), length
        if length == len(before) + 1 and new_cell != before[-1]:
            is_free = new_cell in self._grid.numbers and new_cell not in body[:-1]
            if not is_free or self._grid.way(body[-2], new_cell) is None:
                self._note(Sight.MISPLACED_CELL, new_cell)
        is_overdue = length < self._due_length and self._move - self._last_meal > self._due_length + GROWTH_LAG
        if length > self._due_length or is_overdue:
            food = self._record.food
            if food is not None and food == self._shown_food and not self._is_food_new:
                self._note(Sight.STALE_FOOD, food)
            else:
                self._note(Sight.MISCOUNTED_GROWTH, body[0])
            self._due_length = length

    def _food_to_eat(self, body: list[int]) -> int | None:
        """After a win, a game's food means nothing."""
        food = self._record.food
        if food is None or self._due_length >= len(self._grid.numbers):
            return None
        has_stayed = bool(self._episode.meals) and not self._is_food_new and self._move == self._last_meal + FOOD_LAG
        if food == self._shown_food and has_stayed:  # So it fell on the head.
            self._episode.events.append(Event(self._last_meal, Sight.FOOD_ON_BODY, food, self._record.number))
        if food != self._shown_food:
            if food not in self._grid.numbers:
                self._note(Sight.FOOD_OUTSIDE, food)
            elif food in body:
                self._note(Sight.FOOD_ON_BODY, food)
            self._on_new_food(self._shown_food, food, body)
            self._shown_food, self._is_food_new = food, True
        return food

    def _follow_rewards(self, head: int, restarts: bool) -> None:
        reward = self._record.reward
        if math.isnan(reward):
            self._visits.clear()
            return
        self._paid += reward
        if not restarts and head in self._visits:
            move, paid = self._visits[head]
            self._episode.loops.append(Loop(self._move, (self._paid - paid) / (self._move - move)))
            restarts = True
        if restarts:
            self._visits.clear()
        self._visits[head] = self._move, self._paid
