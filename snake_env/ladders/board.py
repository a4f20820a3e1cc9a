"""A Snakes and Ladders board, and the ways to make one."""

import io
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from snake_env.core.checks import items, needs, one_of, whole
from snake_env.core.compile import kernel
from snake_env.core.files import PathLike, blaming, decoded, parse_json, read_limited, write_json
from snake_env.core.stream import stream_of
from snake_env.ladders import boardfile, boardtable, rules
from snake_env.ladders.jumps import FrozenJumps

MAX_SIZE = 10_000_000
GivenJumps = Mapping[int, int] | Iterable[Sequence[int]]
_TWO_STARTS = (
    "the ladder 1 → {top} makes two different games, so give the start. With 0, the token starts off the board and "
    "a roll of 1 climbs that ladder, as on the classic board. With 1, it starts on square 1 and does not climb it, "
    'as in LeetCode 909. Write start=0 in Board(...), "start": 0 in a JSON object (a bare list or dict of jumps goes '
    'under "jumps"), or the line start,0 in CSV or text'
)


class Jumps:
    """What pickles of version 0.1.0 hold in place of `FrozenJumps`."""

    _jumps: dict[int, int]


@dataclass(frozen=True, init=False)
class Board:
    """A Snakes and Ladders board, which cannot change once it is made.

    Args:
        size: The squares run from 1 to this.
        snakes: Jumps down, as {from: to} or as (from, to) pairs. With `start=0`, one may lead to 0.
        ladders: Jumps up, in the same form.
        start: The token's first square: 1, or 0 for off the board. None is 1, and is refused if a ladder begins there.
        finish: What a roll past the end does: "exact" stays, "bounce" walks back, "overshoot" wins.
    """

    size: int
    snakes: Mapping[int, int]
    ladders: Mapping[int, int]
    start: int
    finish: str

    def __init__(
        self,
        size: int = boardfile.DEFAULT_SIZE,
        snakes: GivenJumps = (),
        ladders: GivenJumps = (),
        start: int | None = None,
        finish: str = "exact",
    ) -> None:
        size = whole("size", size, 1, MAX_SIZE)
        first_square = 1 if start is None else whole("start", start, 0, 1)
        down, up = _checked("snake", snakes, size, first_square), _checked("ladder", ladders, size, first_square)
        if both := down.keys() & up.keys():
            raise ValueError(f"square {min(both)} is given as both a snake and a ladder")
        if start is None and up.get(1, 1) > 1:
            raise ValueError(_TWO_STARTS.format(top=up[1]))
        object.__setattr__(self, "size", size)
        object.__setattr__(self, "start", first_square)
        object.__setattr__(self, "finish", one_of("finish", finish, rules.FINISHES))
        for name, jumps in ("snakes", down), ("ladders", up):
            object.__setattr__(self, name, FrozenJumps({a: b for a, b in jumps.items() if a != b}))

    def __setstate__(self, state: dict[str, Any]) -> None:
        for name, value in state.items():
            object.__setattr__(self, name, FrozenJumps(value._jumps) if isinstance(value, Jumps) else value)

    @classmethod
    def classic(cls) -> "Board":
        """The Milton Bradley board."""
        return cls(
            snakes={16: 6, 47: 26, 49: 11, 56: 53, 62: 19, 64: 60, 87: 24, 93: 73, 95: 75, 98: 78},
            ladders={1: 38, 4: 14, 9: 31, 21: 42, 28: 84, 36: 44, 51: 67, 71: 91, 80: 100},
            start=0,
        )

    @classmethod
    def from_matrix(cls, rows: Iterable[Sequence[int]]) -> "Board":
        """From n × n entries: square 1 is bottom left, rows alternate direction, -1 is a plain square."""
        matrix = items("the matrix", rows)
        side = whole("the number of rows in the matrix", len(matrix), 1, math.isqrt(MAX_SIZE))
        jumps = [0]
        for height, row in enumerate(reversed(matrix)):
            entries = items(f"row {side - height} of a matrix of {side} rows", row, side)
            for entry in reversed(entries) if height % 2 else entries:
                end = whole(f"the entry for square {len(jumps)}", entry, -1, side * side)
                if end == 0:
                    raise ValueError(f"the entry for square {len(jumps)} is 0; a plain square is written -1")
                jumps.append(len(jumps) if end == -1 else end)
        return from_jumps(jumps)

    @classmethod
    def random(cls, seed: int, size: int = 100, snakes: int | None = None, ladders: int | None = None) -> "Board":
        """The solvable board that SnakesAndLaddersRandom-v1 deals for `seed`."""
        size, snakes, ladders = random_counts(size, snakes, ladders, MAX_SIZE)
        game, jumps = np.zeros(1, rules.GAME), np.empty(size + 1, np.int32)
        game["stream"] = stream_of(seed)
        _deal(game, jumps, snakes, ladders)
        return from_jumps(jumps.tolist())

    @classmethod
    def load(cls, path: PathLike) -> "Board":
        """Read a board from a file of JSON, CSV or text. The contents decide which, and not the file's name.

        docs/formats.md shows the usual forms. These are read as well.

        In JSON, the whole file may be a dict of jumps, a list of pairs, or a list of objects such as
        `{"from": 3, "to": 22}`. Each of those may also stand under "snakes", "ladders" or "jumps", beside a "size",
        "boardSize" or "board_size". An object names its ends from/to, start/end, head/tail or bottom/top, and may
        have a "type". Without one, head/tail is a snake and bottom/top a ladder. Its "id", "name" and "color" are
        ignored, and any other unknown key is an error. An n × n matrix is read as by `from_matrix`, even one of two
        pairs.

        In text, a comma, semicolon, tab, space, bar, "->" or "to" may separate a jump's two squares, and a third
        cell may say "snake" or "ladder". A header with the names above says which column is which. A line "Snakes"
        or "Ladders" gives the kind of the jumps below it, and a lone number above the first jump is the size. Between
        semicolons or tabs, "22,0" is 22. Cells after the two squares are notes, and are ignored. So is any other
        column that the header has, even one of numbers.

        The file may be in UTF-8 or UTF-16. Words may be in any letter case, a chute is a snake, and 22.0 or "22" is
        22. A square that is given twice is an error. So are a flat list with an entry for each square, counts
        followed by pairs, YAML and workbooks.
        """
        return _from_file(path, default_start=None)

    def save(self, path: PathLike) -> None:
        """Write the board as a JSON file, which `Board.load` reads."""
        write_json(path, self.to_dict())

    def to_dict(self) -> dict[str, Any]:
        """The board as JSON values, which `board=` accepts as well."""
        return {
            "format": boardfile.FORMAT,
            "size": self.size,
            "snakes": {str(a): b for a, b in self.snakes.items()},
            "ladders": {str(a): b for a, b in self.ladders.items()},
            "start": self.start,
            "finish": self.finish,
        }

    def _repr_png_(self) -> bytes:
        buffer = io.BytesIO()
        needs("snake_env.ladders.render", "render").draw(self).save(buffer, "PNG")
        return buffer.getvalue()


def _checked(kind: str, given: Any, size: int, start: int) -> dict[int, int]:
    jumps: dict[int, int] = {}
    for pair in given.items() if isinstance(given, Mapping) else items(f"{kind}s", given):
        a, b = items(f"a {kind}", pair, 2)
        a = whole(f"the square where a {kind} begins", a, 1)
        b = whole(f"the end of the {kind} on {a}", b, 0)
        if b < start:
            raise ValueError(f'{kind} {a} → 0 leads off the board, which needs games to start there; set "start" to 0')
        if max(a, b) > size:
            raise ValueError(f'{kind} {a} → {b} goes past the last square, {size}; set "size" if the board is larger')
        if a != b and (b > a) == (kind == "snake"):
            raise ValueError(f"{kind} {a} → {b} goes {'up' if b > a else 'down'}; snakes go down and ladders up")
        if a in jumps:
            raise ValueError(f"square {a} is given twice among the {kind}s")
        jumps[a] = b
    return jumps


def random_counts(size: int, snakes: int | None, ladders: int | None, max_size: int) -> tuple[int, int, int]:
    size = whole("size", size, 4, max_size)
    room = size // 2  # With no more jumps than this, `deal` always finds a square for the next one.
    snakes = size // 10 if snakes is None else whole("snakes", snakes, 0, room)
    ladders = size * 12 // 100 if ladders is None else whole("ladders", ladders, 0, room)
    if snakes + ladders > room:
        raise ValueError(f"{snakes} snakes and {ladders} ladders are too many: {size} squares take {room} jumps")
    return size, snakes, ladders


def from_jumps(jumps: Sequence[int]) -> Board:
    snakes = {a: b for a, b in enumerate(jumps) if b < a}
    return Board(len(jumps) - 1, snakes, {a: b for a, b in enumerate(jumps) if b > a}, start=1)


def _from_file(path: PathLike, default_start: int | None) -> Board:
    with blaming(path):
        data = read_limited(path)
        text = decoded(data)
        if text.lstrip()[:1] in ("{", "[", ""):
            with _showing(boardfile.EXAMPLE):
                return _built(parse_json(data), default_start)
        with _showing(f"{boardtable.EXAMPLE}, or {boardfile.EXAMPLE}"):
            return _built(boardtable.parse_table(text), default_start)


def _built(value: Any, default_start: int | None) -> Board:
    parsed = boardfile.parse(value)
    if isinstance(parsed, list):
        return Board.from_matrix(parsed)
    parsed.setdefault("start", default_start)
    return Board(**parsed)


@contextmanager
def _showing(example: str) -> Iterator[None]:
    """End any refusal with a form that is accepted."""
    try:
        yield
    except (TypeError, ValueError) as error:
        kind = TypeError if isinstance(error, TypeError) else ValueError
        raise kind(f"{error}. A board can be written as {example}") from None


def as_board(board: Any, default_start: int | None = None) -> Board:
    """What `board=` takes: a Board, a board file's path or its contents, or None for the classic board."""
    if board is None:
        return Board.classic()
    if isinstance(board, Board):
        return board
    if isinstance(board, str) or hasattr(board, "__fspath__"):
        return _from_file(board, default_start)
    with _showing(boardfile.EXAMPLE):
        return _built(board, default_start)


def jump_table(board: Board) -> np.ndarray:
    jumps = np.arange(board.size + 1, dtype=np.int32)
    for kind in board.snakes, board.ladders:
        jumps[list(kind)] = list(kind.values())
    return jumps


@kernel
def _deal(game: np.ndarray, jumps: np.ndarray, snakes: int, ladders: int) -> None:
    rules.deal(game[0], jumps, snakes, ladders)
