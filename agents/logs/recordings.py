"""Turns logged episodes into recordings, which our own rules can play again.

Our snake grows at the meal, and is whole from the start. So where theirs is still to grow, ours has *stand-in* cells
at its tail. They are gone by the time that theirs has grown.
"""

from collections.abc import Sequence
from itertools import pairwise, takewhile
from typing import NamedTuple

import numpy as np

from snake_agents.games.results import NOT_JUDGED
from snake_agents.logs.endings import Doubt, Endings, LastMove
from snake_agents.logs.episodes import Episode, Sight, shows_last_steps
from snake_agents.logs.grid import STEPS, Grid, place_of
from snake_agents.logs.rules import Rules, crosses_an_edge
from snake_env.core import WIN, Recording
from snake_env.snake import RIGHT, opposite, tail_blocks

BREAKS_THE_RULES = {Sight.HEAD_OUTSIDE, Sight.HEAD_ON_BODY, Sight.FOOD_OUTSIDE, Sight.MISCOUNTED_GROWTH}


class Recorded(NamedTuple):
    recording: Recording
    turns_back: bool = False
    doubt: Doubt | None = None
    why_not_judged: str | None = None


class UnplayableError(Exception):
    """Says what an episode has that our game cannot play."""


class OtherGrowthError(UnplayableError):
    """The episode broke no rule, so a win in it counts."""

    def __init__(self) -> None:
        super().__init__("a way of growing that our game cannot copy, which is no fault of yours")


class Recorder:
    def __init__(self, episodes: list[Episode], grid: Grid, rules: Rules, patience: int) -> None:
        self._grid, self._rules = grid, rules
        self._most_meals = len(grid.numbers) - rules.start_length
        self._endings = Endings(grid, rules, patience, shows_last_steps(episodes))

    def recorded(self, episode: Episode, stream: int) -> Recorded:
        meals = episode.meals[: self._most_meals]
        has_won = len(meals) == self._most_meals
        try:
            start = self._start(episode)
            meals = self._legal_meals(start, episode.heads, meals, episode.grows_late)
        except UnplayableError as why:
            counted = Recording(stream, np.zeros(0, np.uint8), ending=NOT_JUDGED, meals=np.array(meals, np.int64))
            if has_won and isinstance(why, OtherGrowthError):
                return Recorded(counted._replace(ending=WIN))
            return Recorded(counted, why_not_judged=str(why))
        heads = episode.heads[: meals[-1] + 1] if has_won else episode.heads
        arrival = [self._way(start[1], start[0])] if len(start) > 1 else []
        ways = arrival + [self._way(before, after) for before, after in pairwise(heads)]
        foods, last = self._foods(episode, heads, meals), LastMove()
        if not has_won:
            body = [*reversed(heads), *start[1:]][: len(start) + len(meals)]
            last = self._endings.last_move(episode, body, foods[-1], ways[-1] if ways else None)
        if last.way is not None:
            ways.append(last.way)
        position = {"body": [list(place_of(cell)) for cell in start], "heading": ways[0] if ways else RIGHT}
        changes = [move for move in range(len(foods)) if move == 0 or foods[move] != foods[move - 1]]
        served = [(move, self._grid.numbers[foods[move]]) for move in sorted({*changes, *meals})]
        actions = np.array(ways[len(arrival) :], np.uint8)
        recording = Recording(stream, actions, start=position, foods=np.array(served, np.int64), ending=last.ending)
        return Recorded(recording, any(way == opposite(before) for before, way in pairwise(ways)), last.doubt)

    def _way(self, cell: int, target: int) -> int:
        way = self._grid.way(cell, target)
        assert way is not None
        return way

    def _start(self, episode: Episode) -> list[int]:
        """Its first body in our game."""
        grid, length = self._grid, self._rules.start_length
        if any(event.sight in BREAKS_THE_RULES for event in episode.events) or episode.start[0] not in grid.numbers:
            raise UnplayableError("a bug that is named above")
        if not self._rules.wrap and crosses_an_edge(episode):
            raise UnplayableError("a move across an edge, though other episodes end at a wall")
        if episode.start_length > length or (episode.is_unrolled and episode.start_length < length):
            raise UnplayableError(f"a start of another length than {length}, as when see() is not called after a reset")
        links = takewhile(lambda link: link[1] in self._cells_beside(link[0]), pairwise(episode.start))
        body = [episode.start[0], *(cell for _, cell in links)]
        if len(set(body)) < len(body):
            raise UnplayableError("a start that crosses itself")
        soon = length - len(body) + 1
        return self._lengthened(body, episode.heads[1 : soon + 1], episode.foods[0])

    def _cells_beside(self, cell: int) -> list[int]:
        beside = (self._grid.beside(cell, way, self._rules.wrap) for way in STEPS)
        return [each for each in beside if each in self._grid.numbers]

    def _lengthened(self, body: list[int], avoided: Sequence[int], food: int | None) -> list[int]:
        """With stand-in cells, which keep out of the way of its first moves."""
        while len(body) < self._rules.start_length:
            free = [cell for cell in self._cells_beside(body[-1]) if cell not in (*body, *avoided, food)]
            if not free:
                raise OtherGrowthError
            body = [*body, max(free, key=lambda cell: len(set(self._cells_beside(cell)) - {*body, *avoided}))]
        return body

    def _legal_meals(self, start: list[int], heads: list[int], meals: list[int], grows_late: bool) -> list[int]:
        """Just after a meal, a snake that grows late may enter our stand-in cell. Ours then eats a move later."""
        moved = meals.copy()
        while (move := self._first_crash(start, heads, set(moved))) is not None:
            if not (grows_late and move - 1 in meals and move - 1 in moved):
                raise OtherGrowthError
            for k in range(moved.index(move - 1), len(moved)):
                moved[k], move = max(moved[k], move), move + 1
            if moved[-1] >= len(heads):
                raise OtherGrowthError
        return moved

    def _first_crash(self, start: list[int], heads: list[int], meals: set[int]) -> int | None:
        entered, length = {cell: -age for age, cell in enumerate(start)}, len(start)
        for move in range(1, len(heads)):
            head, eats = heads[move], move in meals
            if head in entered and move - entered[head] < length + tail_blocks(self._rules.has_fatal_tail, eats):
                return move
            entered[head], length = move, length + eats
            if length == len(self._grid.numbers):
                break
        return None

    def _foods(self, episode: Episode, heads: list[int], meals: list[int]) -> list[int]:
        """At the start and after each move. Food that was not shown is where it was next seen, or else unreached."""
        foods, eaten = [], set(meals)
        following = episode.foods[len(heads) - 1]
        if following is None:
            passed = set(heads[max(meals, default=0) :])
            following = next((cell for cell in self._grid.numbers if cell not in passed), heads[-1])
        for move in reversed(range(len(heads))):
            shown = episode.foods[move]
            if move + 1 in eaten:
                following = heads[move + 1]
            elif shown is not None and [shown] != heads[move + 1 : move + 2]:  # Else the meal was put off.
                following = shown
            foods.append(following)
        return foods[::-1]
