"""Keeps every position of a log in about 30 bytes: a body is mostly the one before it, with new ends."""

from array import array
from collections.abc import Iterator
from typing import NamedTuple

NO_FOOD = -(2**31)
FORWARDS, BACKWARDS, SAME, WHOLE = range(4)
"""Where the cells between a body's ends are: at the front of the body before, at its back, in its middle, or stored."""


class Record(NamedTuple):
    number: int
    """From 1, over the whole log."""
    body: list[int]
    """In the game's own order."""
    food: int | None
    reward: float
    """nan where none was given."""


class Records:
    def __init__(self) -> None:
        self.reasons: list[str | None] = []
        """One for each episode that has ended."""
        self._kinds, self._lengths, self._foods, self._rewards = array("B"), array("I"), array("i"), array("d")
        self._cells = array("i")
        self._first_records, self._first_cells = array("q", [0]), array("q", [0])
        self._latest: list[int] = []

    def __len__(self) -> int:
        return len(self._kinds)

    @property
    def has_open_episode(self) -> bool:
        return len(self) > self._first_records[-1]

    def append(self, body: list[int], food: int | None, reward: float) -> None:
        middle, kind = body[1:-1], WHOLE
        if middle:
            for each in FORWARDS, BACKWARDS, SAME:
                if middle == _middle_from(self._latest, each, len(middle)):
                    kind = each
                    break
        self._cells.extend(body if kind == WHOLE else (body[0], body[-1]))
        self._kinds.append(kind)
        self._lengths.append(len(body))
        self._foods.append(NO_FOOD if food is None else food)
        self._rewards.append(reward)
        self._latest = body

    def end(self, reason: str | None) -> None:
        self.reasons.append(reason)
        self._first_records.append(len(self))
        self._first_cells.append(len(self._cells))
        self._latest = []

    def drop_open_episode(self) -> None:
        for column in self._kinds, self._lengths, self._foods, self._rewards:
            del column[self._first_records[-1] :]
        del self._cells[self._first_cells[-1] :]
        self._latest = []

    def of_episode(self, number: int) -> Iterator[Record]:
        """The episode after the last that has ended is the open one."""
        last = self._first_records[number + 1] if number < len(self.reasons) else len(self)
        at, body = self._first_cells[number], list[int]()
        for index in range(self._first_records[number], last):
            kind, length, food = self._kinds[index], self._lengths[index], self._foods[index]
            if kind == WHOLE:
                body, at = self._cells[at : at + length].tolist(), at + length
            else:
                body, at = [self._cells[at], *_middle_from(body, kind, length - 2), self._cells[at + 1]], at + 2
            yield Record(index + 1, body, None if food == NO_FOOD else food, self._rewards[index])


def _middle_from(before: list[int], kind: int, length: int) -> list[int]:
    if kind == FORWARDS:
        return before[:length]
    return before[-length:] if kind == BACKWARDS else before[1 : length + 1]
