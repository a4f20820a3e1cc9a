"""Turns logged episodes into recordings, which our own rules can play again.

Our snake grows at the meal, and is whole from the start. So where theirs is still to grow, ours has *stand-in* cells
at its tail. They are gone by the time that theirs has grown.
"""

from collections.abc import Sequence
from itertools import pairwise, takewhile

import numpy as np

from snake_agents.games.results import CRASH, NOT_JUDGED, UNCLEAR
from snake_agents.logs.episodes import End, Episode, Sight
from snake_agents.logs.grid import STEPS, Grid, place_of
from snake_agents.logs.rules import Rules, crosses_an_edge
from snake_env.core import SELF, WALL, Recording
from snake_env.snake import RIGHT, opposite, tail_blocks

BREAKS_THE_RULES = {Sight.HEAD_OUTSIDE, Sight.HEAD_ON_BODY, Sight.FOOD_OUTSIDE, Sight.MISCOUNTED_GROWTH}
KINDS = {"wall": WALL, "self": SELF}


class Recorder:
    def __init__(self, episodes: list[Episode], grid: Grid, rules: Rules, patience: int) -> None:
        self._grid, self._rules, self._patience = grid, rules, patience
        self._most_meals = len(grid.numbers) - rules.start_length
        self._shows_last_steps = any(episode.end is not End.ALIVE for episode in episodes)
        self.has_reversed = False
        """Whether any snake turned straight back."""
        self.open_by_tail = 0
        """The episodes whose cause depends on a tail's rule that is not known."""
        self.maybe_limits = 0
        """The episodes that are taken for crashes, though a step limit would look the same."""

    def recording(self, episode: Episode, stream: int) -> Recording:
        meals = episode.meals[: self._most_meals]
        has_won = len(meals) == self._most_meals
        heads = episode.heads[: meals[-1] + 1] if has_won else episode.heads
        start = self._start(episode)
        if start is None or not self._is_legal(start, heads, set(meals)):
            return Recording(stream, np.zeros(0, np.uint8), ending=NOT_JUDGED, meals=np.array(meals, np.int64))
        ways = [self._way(before, after) for before, after in pairwise([*start[1:2], *heads])]
        foods, ending = self._foods(episode, heads, meals), None
        if not has_won:
            body = [*reversed(heads), *start[1:]][: len(start) + len(meals)]
            last_way, ending = self._last_move(episode, body, foods[-1], ways[-1] if ways else None)
            ways += [] if last_way is None else [last_way]
        self.has_reversed |= any(way == opposite(before) for before, way in pairwise(ways))
        position = {"body": [list(place_of(cell)) for cell in start], "heading": ways[0] if ways else RIGHT}
        changes = [move for move in range(len(foods)) if move == 0 or foods[move] != foods[move - 1]]
        served = [(move, self._grid.numbers[foods[move]]) for move in sorted({*changes, *meals})]
        actions = np.array(ways[len(start) > 1 :], np.uint8)
        return Recording(stream, actions, start=position, foods=np.array(served, np.int64), ending=ending)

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
        has_fatal_tail = self._rules.tail == "fatal"
        for move in range(1, len(heads)):
            head, eats = heads[move], move in meals
            if head in entered and move - entered[head] < length + tail_blocks(has_fatal_tail, eats):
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

    def _crashes(self, body: list[int], food: int, has_fatal_tail: bool) -> dict[int, int]:
        """The ending of each direction that is fatal."""
        found = {}
        for way in STEPS:
            cell = self._grid.beside(body[0], way, self._rules.wrap)
            if cell not in self._grid.numbers:
                found[way] = WALL
            elif cell in body[:-1] or (cell == body[-1] and tail_blocks(has_fatal_tail, cell == food)):
                found[way] = SELF
        return found

    def _last_move(
        self, episode: Episode, body: list[int], food: int, heading: int | None
    ) -> tuple[int | None, int | None]:
        """The direction that ends an episode that was not won, and its ending where that move does not show it."""
        crashes = self._crashes(body, food, self._rules.tail == "fatal")
        if episode.end in (End.CRASH, End.ON_TAIL):
            way, ending = self._way(body[0], episode.last_cell), None
            if way not in crashes:
                may_be_reversal = len(body) == 2 and episode.reason != "limit"  # Some games end on any.
                return (None, UNCLEAR) if episode.end is End.CRASH or may_be_reversal else (way, None)
        elif episode.reason == "win" and len(body) == len(self._grid.numbers) - 1:
            return self._grid.way(body[0], food), None
        elif self._was_stopped(episode):
            return None, None
        else:
            hidden_way, ending = self._hidden_move(episode, crashes, heading)
            if hidden_way is None:
                return None, UNCLEAR
            way = hidden_way
        if self._rules.tail is None and len(crashes) < len(self._crashes(body, food, True)) == len(STEPS):
            self.open_by_tail += 1
            return None, UNCLEAR
        return way, ending

    def _was_stopped(self, episode: Episode) -> bool:
        """Where other episodes show their fatal step, one that ends alive had none."""
        hunger = len(episode.heads) - 1 - max(episode.meals, default=0)
        if episode.reason in ("limit", "win") or hunger >= self._patience:
            return True
        return episode.end is End.ALIVE and episode.reason is None and self._shows_last_steps

    def _hidden_move(self, episode: Episode, crashes: dict[int, int], heading: int | None) -> tuple[int | None, int]:
        """One of the fatal moves stands in for it. Turning back is taken only where a crash is certain."""
        ways = [way for way, kind in crashes.items() if kind == KINDS.get(episode.reason or "", kind)]
        onward = [way for way in ways if heading is None or way != opposite(heading)]
        is_certain = episode.end is End.STUCK or episode.reason is not None or len(crashes) == len(STEPS)
        if not (onward or (ways and is_certain)):
            return None, UNCLEAR
        self.maybe_limits += not is_certain
        kinds = {crashes[way] for way in ways}
        return (onward or ways)[0], kinds.pop() if len(kinds) == 1 else CRASH
