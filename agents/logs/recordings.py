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
from snake_env.core import Recording
from snake_env.snake import RIGHT, opposite, tail_blocks

BREAKS_THE_RULES = {Sight.HEAD_OUTSIDE, Sight.HEAD_ON_BODY, Sight.FOOD_OUTSIDE, Sight.MISCOUNTED_GROWTH}


class Recorded(NamedTuple):
    recording: Recording
    turns_back: bool = False
    doubt: Doubt | None = None


class Recorder:
    def __init__(self, episodes: list[Episode], grid: Grid, rules: Rules, patience: int) -> None:
        self._grid, self._rules = grid, rules
        self._most_meals = len(grid.numbers) - rules.start_length
        self._endings = Endings(grid, rules, patience, shows_last_steps(episodes))

    def recorded(self, episode: Episode, stream: int) -> Recorded:
        meals = episode.meals[: self._most_meals]
        has_won = len(meals) == self._most_meals
        heads = episode.heads[: meals[-1] + 1] if has_won else episode.heads
        start = self._start(episode)
        if start is None or not self._is_legal(start, heads, set(meals)):
            no_actions = np.zeros(0, np.uint8)
            return Recorded(Recording(stream, no_actions, ending=NOT_JUDGED, meals=np.array(meals, np.int64)))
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

    def _start(self, episode: Episode) -> list[int] | None:
        """Its first body in our game, or None if that game cannot play the episode."""
        grid, rules = self._grid, self._rules
        is_as_long = episode.start_length == rules.start_length
        might_be = not episode.is_unrolled and episode.start_length < rules.start_length
        breaks_rules = any(event.sight in BREAKS_THE_RULES for event in episode.events)
        if breaks_rules or not (is_as_long or might_be) or (not rules.wrap and crosses_an_edge(episode)):
            return None
        links = takewhile(lambda link: link[1] in self._cells_beside(link[0]), pairwise(episode.start))
        body = [episode.start[0], *(cell for _, cell in links)]
        if body[0] not in grid.numbers or len(set(body)) < len(body):
            return None
        soon = rules.start_length - len(body) + 1
        return self._lengthened(body, episode.heads[1 : soon + 1], episode.foods[0])

    def _cells_beside(self, cell: int) -> list[int]:
        beside = (self._grid.beside(cell, way, self._rules.wrap) for way in STEPS)
        return [each for each in beside if each in self._grid.numbers]

    def _lengthened(self, body: list[int], avoided: Sequence[int], food: int | None) -> list[int] | None:
        """With stand-in cells, which keep out of the way of its first moves."""
        while len(body) < self._rules.start_length:
            free = [cell for cell in self._cells_beside(body[-1]) if cell not in (*body, *avoided, food)]
            if not free:
                return None
            body = [*body, max(free, key=lambda cell: len(set(self._cells_beside(cell)) - {*body, *avoided}))]
        return body

    def _is_legal(self, start: list[int], heads: list[int], meals: set[int]) -> bool:
        """A move that their game allowed can still meet one of our stand-in cells."""
        entered, length = {cell: -age for age, cell in enumerate(start)}, len(start)
        for move in range(1, len(heads)):
            head, eats = heads[move], move in meals
            if head in entered and move - entered[head] < length + tail_blocks(self._rules.has_fatal_tail, eats):
                return False
            entered[head], length = move, length + eats
        return True

    def _foods(self, episode: Episode, heads: list[int], meals: list[int]) -> list[int]:
        """At the start and after each move. Food that was not shown is where it was next seen, or else unreached."""
        foods, eaten = [], set(meals)
        following = episode.foods[len(heads) - 1]
        if following is None:
            passed = set(heads[max(meals, default=0) :])
            following = next((cell for cell in self._grid.numbers if cell not in passed), heads[-1])
        for move in reversed(range(len(heads))):
            shown = heads[move + 1] if move + 1 in eaten else episode.foods[move]
            following = following if shown is None else shown
            foods.append(following)
        return foods[::-1]
