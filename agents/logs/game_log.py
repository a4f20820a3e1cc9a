"""`GameLog`: takes the positions of somebody else's Snake game, and gives their scorecard."""

import math
import os
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

from snake_agents.logs.cards import card_of_log
from snake_agents.logs.episodes import Episode, OnNewFood, read_episode, shows_head_last
from snake_agents.logs.faults import FoodTally, faults_of
from snake_agents.logs.files import read_lines, write_lines
from snake_agents.logs.grid import Grid
from snake_agents.logs.records import Records
from snake_agents.logs.set_up import check_set_up
from snake_agents.scoring.card import Scorecard
from snake_env.core import PathLike, blaming, brief, check_format, one_of
from snake_env.snake import TAILS

FORMAT = 1
SETTINGS = ("width", "height", "cell", "origin", "order", "tail")
REASONS = ("wall", "self", "limit", "win")
CHECKED_RECORDS = 5000
"""A mistake in the set-up shows early, so only the first records are checked as they come. `card` checks all."""


class GameLog:
    """Records your own Snake game, to score its agent and to find its bugs.

    Args:
        width: The columns that can be played on, without any border. The board may have up to 4,096 cells.
        height: The rows, likewise.
        cell: The size of a cell in the game's own units, such as pixels.
        origin: The game's position of the top left cell, which has the smallest x and y.
        order: "xy" if a point's first number counts to the right, or "row-col" if it counts down.
        tail: "safe" if the head may enter the cell that the tail is leaving, or "fatal". None leaves it to the play.
    """

    def __init__(
        self,
        width: int,
        height: int,
        cell: float = 1,
        origin: Any = (0, 0),
        order: str = "xy",
        tail: str | None = None,
    ) -> None:
        self._grid, self._records = Grid(width, height, cell, origin, order), Records()
        self._tail = None if tail is None else one_of("tail", tail, TAILS)
        self._name = "your agent"
        self._head_last: bool | None = None
        self._checked: list[Episode] = []

    def see(self, body: Iterable[Any], food: Any, reward: float | None = None) -> None:
        """Copy the position. Call this after each reset and each step, the last one included.

        Args:
            body: The snake's points in order, from either end. A point is a pair, or has an x and a y.
            food: A point, or None while there is no food.
            reward: What the game paid for this step, to check whether circling pays.
        """
        part = "body"
        try:
            cells, part = self._grid.cells_of(body), "food"
            food_cell, part = None if food is None else self._grid.cell_of(food), "reward"
            paid = math.nan if reward is None else float(reward)
        except (TypeError, ValueError) as error:
            raise type(error)(f"the {part} of record {len(self._records) + 1:,}: {error}") from None
        if cells:  # Some games have no snake until their first step.
            self._records.append(cells, food_cell, paid if math.isfinite(paid) else math.nan)
            if _is_time_to_check(len(self._records)):
                self._read(len(self._records.reasons))

    def end(self, reason: str | None = None) -> None:
        """Say that the episode is over. `reason` may be "wall", "self", "limit" or "win", if the game knows it."""
        if reason is not None:
            one_of("reason", reason, REASONS)
        if not self._records.has_open_episode:
            return
        self._records.end(reason)
        if len(self._records) <= CHECKED_RECORDS:
            self._checked.append(self._read(len(self._records.reasons) - 1))
            if _is_time_to_check(len(self._checked)):
                check_set_up(self._checked, self._grid)

    def card(self, baselines: Iterable[str] | None = None) -> Scorecard:
        """The scorecard of the episodes that have ended. `baselines` names its rows, as in `evaluate`."""
        ended, tally = range(len(self._records.reasons)), FoodTally(self._grid)
        for number in ended:
            self._find_the_head(number)
        episodes = [self._read(number, tally.add) for number in ended]
        if not episodes:
            if self._records.has_open_episode:
                self._read(0)
            raise ValueError("no episode of the log has ended; call see() after each step, and end() at game over")
        check_set_up(episodes, self._grid)
        faults = faults_of(episodes, self._grid, tally)
        return card_of_log(self._name, episodes, self._grid, self._tail, self._head_last, faults, baselines)

    def save(self, path: PathLike) -> None:
        """Write the log as a .jsonl file, or gzipped as .jsonl.gz. A file is replaced only by a whole one."""
        write_lines(path, self._lines())

    @classmethod
    def load(cls, path: PathLike) -> "GameLog":
        """Read a log that `save` or your own game wrote. A file that was cut short gives its whole episodes."""
        with blaming(path):
            lines = read_lines(path)
            _, header = next(lines, (0, {}))
            if not {"format", "width", "height"} <= header.keys():
                raise ValueError('a log begins with a line such as {"format": 1, "width": 20, "height": 20}')
            check_format(header.get("format"), FORMAT)
            log = cls(**{key: header[key] for key in SETTINGS if header.get(key) is not None})
            for number, line in lines:
                try:
                    log._take(line, header)
                except (TypeError, ValueError) as error:
                    raise ValueError(f"by line {number:,}: {error}") from None
        log._name = os.fspath(path)
        return log

    def __repr__(self) -> str:
        board = f"{self._grid.width}x{self._grid.height}"
        return f"<GameLog of {board}: {len(self._records.reasons):,} episodes, {len(self._records):,} records>"

    def _take(self, line: dict[str, Any], header: dict[str, Any]) -> None:
        if "body" in line:
            if "food" not in line:
                raise ValueError('a position needs "food", which is null while there is none')
            self.see(line["body"], line["food"], line.get("reward"))
        if line.get("end"):
            self.end(line.get("reason"))
        elif "format" in line:  # A game that was started again may add to its file.
            if any(line.get(key) != header.get(key) for key in SETTINGS):
                raise ValueError("a log of another game begins here; keep each in a file of its own")
            self._records.drop_open_episode()
        elif "body" not in line:
            raise ValueError(f'a line needs "body" and "food", or "end": true, unlike {brief(line)}')

    def _lines(self) -> Iterator[dict[str, Any]]:
        grid, reasons = self._grid, self._records.reasons
        settings = grid.width, grid.height, grid.size, grid.origin, grid.order, self._tail
        yield {"format": FORMAT, **dict(zip(SETTINGS, settings, strict=True))}
        point_of = cache(grid.point_of)
        for number in range(len(reasons) + 1):
            for _, body, food, reward in self._records.of_episode(number):
                line = {"body": list(map(point_of, body)), "food": None if food is None else point_of(food)}
                yield line if math.isnan(reward) else {**line, "reward": reward}
            if number < len(reasons):
                yield {"end": True, "reason": reasons[number]} if reasons[number] else {"end": True}

    def _find_the_head(self, number: int) -> None:
        if self._head_last is None:
            self._head_last = shows_head_last(self._records.of_episode(number), self._grid)

    def _read(self, number: int, on_new_food: OnNewFood = lambda before, food, body: None) -> Episode:
        self._find_the_head(number)
        reasons, records = self._records.reasons, self._records.of_episode(number)
        reason = reasons[number] if number < len(reasons) else None
        return read_episode(number, reason, records, self._grid, bool(self._head_last), on_new_food)


def _is_time_to_check(count: int) -> bool:
    """At each power of 2, since a check goes over all that came before."""
    return count <= CHECKED_RECORDS and count.bit_count() == 1
