"""How a logged episode that was not won ended, as far as its last living position and its last record show."""

from enum import Enum, auto
from typing import NamedTuple

from snake_agents.games.results import CRASH, UNCLEAR
from snake_agents.logs.episodes import End, Episode
from snake_agents.logs.grid import STEPS, Grid
from snake_agents.logs.rules import Rules
from snake_env.core import SELF, WALL
from snake_env.snake import opposite, tail_blocks

KINDS = {"wall": WALL, "self": SELF}


class Doubt(Enum):
    TAIL = auto()
    """The tail's rule is unknown, and decides whether there was a safe move."""
    MAYBE_A_LIMIT = auto()
    """It is taken for a crash, though a step limit would look the same."""
    MAYBE_A_WIN = auto()
    """Its hidden last move may have eaten the last food."""
    NO_LAST_STEP = auto()
    """It ends alive, in a log that may leave out every fatal step."""


class LastMove(NamedTuple):
    way: int | None = None
    """A direction to play after the moves that it lived through."""
    ending: int | None = None
    """As in `Recording`."""
    doubt: Doubt | None = None


class Endings:
    def __init__(self, grid: Grid, rules: Rules, patience: int, shows_last_steps: bool) -> None:
        self._grid, self._rules, self._patience, self._shows_last_steps = grid, rules, patience, shows_last_steps

    def last_move(self, episode: Episode, body: list[int], food: int, heading: int | None) -> LastMove:
        crashes = self._crashes(body, food, self._rules.has_fatal_tail)
        if episode.end in (End.CRASH, End.ON_TAIL):
            way = self._grid.way(body[0], episode.last_cell)
            if way not in crashes:
                return self._harmless_move(episode, way, len(body))
            found = LastMove(way)
        elif len(body) == len(self._grid.numbers) - 1 and (way := self._way_to_win(episode, body[0], food)) is not None:
            return LastMove(way) if episode.reason else LastMove(ending=UNCLEAR, doubt=Doubt.MAYBE_A_WIN)
        elif self._was_stopped(episode):
            return LastMove()
        else:
            found = self._hidden_move(episode, crashes, heading)
        is_trapped_if_fatal = len(self._crashes(body, food, has_fatal_tail=True)) == len(STEPS)
        if self._rules.tail is None and is_trapped_if_fatal and len(crashes) < len(STEPS):
            return LastMove(ending=UNCLEAR, doubt=Doubt.TAIL)
        return found

    def _way_to_win(self, episode: Episode, head: int, food: int) -> int | None:
        """Unless the game has said that it ended otherwise."""
        ways = [way for way in STEPS if self._grid.beside(head, way, self._rules.wrap) == food]
        return ways[0] if ways and episode.reason in (None, "win") else None

    def _was_stopped(self, episode: Episode) -> bool:
        """Where other episodes show their fatal step, one that ends alive had none."""
        hunger = len(episode.heads) - 1 - max(episode.meals, default=0)
        if episode.reason in ("limit", "win") or hunger >= self._patience:
            return True
        return episode.end is End.ALIVE and episode.reason is None and self._shows_last_steps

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

    def _harmless_move(self, episode: Episode, way: int | None, length: int) -> LastMove:
        """The last move is shown, and our rules allow it. Some games end when a snake of two cells turns back."""
        seems_stopped = episode.reason is None and self._shows_last_steps and length > 2
        if episode.end is End.ON_TAIL and (episode.reason in ("limit", "win") or seems_stopped):
            return LastMove(way)
        return LastMove(ending=UNCLEAR)

    def _hidden_move(self, episode: Episode, crashes: dict[int, int], heading: int | None) -> LastMove:
        """One of the fatal moves stands in for it. Turning back is taken only where a crash is certain."""
        ways = [way for way, kind in crashes.items() if kind == KINDS.get(episode.reason or "", kind)]
        onward = [way for way in ways if heading is None or way != opposite(heading)]
        is_certain = episode.end is End.STUCK or episode.reason is not None or len(crashes) == len(STEPS)
        if episode.end is End.ALIVE and not is_certain:
            return LastMove(ending=UNCLEAR, doubt=Doubt.NO_LAST_STEP)
        if not (onward or (ways and is_certain)):
            return LastMove(ending=UNCLEAR)
        kinds = {crashes[way] for way in ways}
        ending = kinds.pop() if len(kinds) == 1 else CRASH
        return LastMove((onward or ways)[0], ending, None if is_certain else Doubt.MAYBE_A_LIMIT)
