"""Turns two columns of CSV or text into the JSON of a board file.

A line is passed over only if it cannot be a jump or a setting, so that a slip never gives another board.
"""

import math
import re
from typing import Any

from snake_env.core.checks import brief
from snake_env.ladders.boardfile import DEFAULT_SIZE, number
from snake_env.ladders.jumpnames import BEGINNINGS, END_NAMES, ENDS, UNSORTED, kind_named, oriented

EXAMPLE = 'a jump on each line, such as "5,29", after a line such as "size,40" unless there are 100 squares'
SEPARATORS = (r"[;\t|]", r"-+>|=>|→", ",", r"(?<=\d)\s+to\s+(?=\d)")
"""In order of rank: where a semicolon parts the cells, a comma is a decimal one."""
HEADER_FILLERS = ("square", "position", "cell", "type", "kind")
YEARS = range(1900, 2100)

SIZE_LINE = re.compile(r"\W*(?:(?:board)?[ _]?size|squares)\W+?(\d{1,18})(?:[.,]00?)?\W*")
SIZE_CELL = re.compile(r'"?(board)?[ _]?size"? *([,;\t|]|$)')
SIZE_IN_TITLE = re.compile(r"\b(\d{1,9})[ -]?(?:square|cell)|size\W+(\d{1,9})|\b(\d{1,9}) ?[x×] ?(\d{1,9})\b")
START_LINE = re.compile(r"\W*start\W+?(-?\d{1,18})(?:[.,]00?)?\W*")
RULE_LINE = re.compile(r"\W*(finish|format)\W+(\d+\W*|(exact|bounce|overshoot).*)")
START_IN_WORDS = re.compile(r"\W*start\W+(off|zero)\b.*")
MAY_BE_ONE_NUMBER = re.compile(r'"?\d+,00?"?')
ERROR_CELL = re.compile(r"#(n/a|nv|[\w/]+[!?]|#+)")
"""What a spreadsheet saves in place of a number, such as #REF!. It must not pass for a comment."""
JSON_LINE = re.compile(r"\{.*|\[\s*([\[{\d].*)?")
YAML_LINE = re.compile(r"(- +)?(\d+: +\d+|(snakes|ladders): *[\[{].*)|- +(\[.*|\w+: .*)")


def parse_table(text: str) -> dict[str, Any]:
    if "\0" in text:
        raise ValueError("this is not text; save a workbook as CSV")
    lines = [line.strip() for line in text.splitlines()]
    if any(YAML_LINE.fullmatch(line) for line in lines):
        raise ValueError("this looks like YAML, which is not read")
    if any(JSON_LINE.fullmatch(line) for line in lines):
        raise ValueError("this looks like JSON with other text above it; take that text out")
    table = _Table()
    for count, line in enumerate(lines, 1):
        try:
            table.read(line.lower())
        except ValueError as error:
            raise ValueError(f"line {count}, {brief(line)}: {error}") from None
    return table.finish()


def _separator(line: str) -> str | None:
    return next((separator for separator in SEPARATORS if re.search(separator, line)), None)


def _cells(line: str) -> list[Any]:
    """The cells that are not empty, with whole numbers as ints."""
    cells = (cell.strip().strip("\"' :") for cell in re.split(_separator(line) or r"\s", line))
    return [number(cell.replace(",", ".")) for cell in cells if cell]


def _header(line: str) -> tuple[str, str] | None:
    """The names of the two columns of squares, if this line gives them."""
    parted = _separator(line) is not None
    cells = _cells(line) if parted else re.findall(r"[^\s#]+", line)
    ignored = HEADER_FILLERS if not parted else ("type", "kind")
    columns = [str(cell) for cell in cells if cell not in ignored and not kind_named(cell)]
    if len(columns) != 2:
        return None
    first, second = (_end_named(column) for column in columns)
    if first and second:
        return first, second
    if parted and (first in ENDS or second in BEGINNINGS):
        return "to", "from"
    return None


def _end_named(column: str) -> str | None:
    """The end of a jump that a heading such as "Start square" or "toCell" names."""
    words = re.findall("[a-z]+", re.sub("|".join((*HEADER_FILLERS, "snake", "ladder")), " ", column))
    return next((word for word in reversed(words) if word in END_NAMES), None)


def _has_digit(cell: Any) -> bool:
    return any(character.isdigit() for character in str(cell))


def _has_error_cell(line: str) -> bool:
    return _separator(line) is not None and any(ERROR_CELL.fullmatch(str(cell)) for cell in _cells(line))


def _may_be_a_jump(line: str, cells: list[Any]) -> bool:
    """Whether a line above the first jump may be a mistyped one, not a title."""
    with_digits = sum(map(_has_digit, cells))
    if kind_named(cells[0]) or cells[0] in END_NAMES:
        return with_digits >= 2 and "and" not in cells
    if _separator(line) and len(cells) <= 3 and any(isinstance(cell, int) and cell not in YEARS for cell in cells):
        return True
    is_date = re.match(r"\d+[-/.]\d+[-/.]\d+", str(cells[0]))
    return not is_date and all(map(_has_digit, cells[:2])) and str(cells[0]).lstrip("([-")[:1].isdigit()


class _Table:
    """What the lines so far have said."""

    def __init__(self) -> None:
        self.size: int | None = None
        self.start: int | None = None
        self.sizes_in_titles: set[int] = set()
        self.header: tuple[str, str] | None = None
        self.section = UNSORTED
        self.jumps: list[tuple[str, list[int]]] = []
        self.may_begin_with_counts = False
        self.may_have_decimal_commas = False
        self.jump_or_number: str | None = None

    def read(self, line: str) -> None:
        cells = _cells(line.partition("#")[0])
        squares = [cell for cell in cells if isinstance(cell, int)]
        kinds = [kind for cell in cells if (kind := kind_named(cell))]
        if _has_error_cell(line):
            raise ValueError("a cell holds a spreadsheet's error, not a number")
        if match := SIZE_LINE.fullmatch(line):
            self._set_size(int(match[1]))
        elif match := START_LINE.fullmatch(line.partition("#")[0]):
            self._set_start(int(match[1]))
        elif START_IN_WORDS.fullmatch(line):
            raise ValueError("the start is a number; write start,0 to start off the board")
        elif RULE_LINE.fullmatch(line):
            raise ValueError("only a JSON board can set its finish")
        elif len(squares) == 2 and len(kinds) <= 1 and len(cells) == 2 + len(kinds):
            self._add_jump(line, squares, kinds[0] if kinds else self.section)
        elif len(cells) == len(squares) == 1:
            self._read_lone_number(line, squares[0])
        elif len(cells) == len(kinds) == 1:
            self.section = kinds[0]
        elif len(cells) == len(kinds) == 2:
            raise ValueError("the two columns must be where each jump begins and ends")
        elif any(map(_has_digit, cells)) and (self.jumps or self.header or _may_be_a_jump(line, cells)):
            raise ValueError('a jump is two whole numbers in plain digits, with no other cell but "snake" or "ladder"')
        else:
            self._read_words(line)

    def _set_size(self, size: int) -> None:
        if self.size is not None:
            raise ValueError("the size is given twice")
        self.size = size

    def _set_start(self, start: int) -> None:
        if self.start is not None:
            raise ValueError("the start is given twice")
        self.start = start

    def _add_jump(self, line: str, squares: list[int], kind: str) -> None:
        if not self.jumps:
            self.may_begin_with_counts = self.header is None and kind == UNSORTED and _separator(line) is None
        jump = line.partition("#")[0].strip()
        if MAY_BE_ONE_NUMBER.fullmatch(jump):
            self.jump_or_number = jump
        elif _separator(jump) != ",":
            self.may_have_decimal_commas = True
        self.jumps.append(oriented(dict(zip(self.header or ("from", "to"), squares, strict=True)), kind))

    def _read_lone_number(self, line: str, size: int) -> None:
        if self.header or _separator(line):
            raise ValueError("a jump is two whole numbers, and this has one")
        if self.jumps or self.size is not None or self.section != UNSORTED:
            raise ValueError("this is half a jump, or a count; counts followed by pairs are not read")
        if size in YEARS:
            raise ValueError("this may be a year or the size")
        self._set_size(size)

    def _read_words(self, line: str) -> None:
        """A title, a comment or a header."""
        if SIZE_CELL.match(line) and not SIZE_IN_TITLE.search(line):
            raise ValueError("the size must be a whole number")
        if header := _header(line):
            if header[0] == header[1]:
                raise ValueError("both columns have the same name")
            self.header = header
        for factors in SIZE_IN_TITLE.findall(line):
            self.sizes_in_titles.add(math.prod(int(factor) for factor in factors if factor))

    def finish(self) -> dict[str, Any]:
        if not self.jumps:
            raise ValueError("this is not JSON, and no line of it is a jump")
        if self.jump_or_number and self.may_have_decimal_commas:
            raise ValueError(
                f"{self.jump_or_number} may be a snake to 0 or one number with a decimal comma; "
                "part the cells of every line alike"
            )
        if self.size == len(self.jumps):
            raise ValueError(f"{self.size} may be the size or a count of the pairs; counts are not read")
        first, second = self.jumps[0][1]
        if self.may_begin_with_counts and (len(self.jumps) - 1 in (first + second, second) or first == second > 1):
            raise ValueError(
                f'"{first} {second}" may be counts or a jump; if a jump, put the header "from to" above it'
            )
        if self.size is None and (others := self.sizes_in_titles - {DEFAULT_SIZE}):
            raise ValueError(f"a title speaks of {min(others)} squares, but no line gives the size")
        settings = {"size": self.size, "start": self.start}
        board: dict[str, Any] = {key: value for key, value in settings.items() if value is not None}
        for kind, pair in self.jumps:
            board.setdefault(kind, []).append(pair)
        return board
