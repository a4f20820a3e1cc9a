"""Turns two columns of CSV or text into the JSON of a board file.

A line is passed over only if it cannot be a jump or a setting, so that a slip never gives another board.
"""

import csv
import math
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from snake_env.core.checks import brief
from snake_env.ladders.boardfile import DEFAULT_SIZE, KIND_KEYS, number
from snake_env.ladders.jumpnames import BEGINNINGS, END_NAMES, ENDS, UNSORTED, kind_named, oriented

EXAMPLE = 'a jump on each line, such as "5,29", after a line such as "size,40" unless there are 100 squares'
NOT_A_JUMP = "a jump is two whole numbers, and any notes go after them; put # before a title or a comment"
SEPARATORS = (";", "\t", "|", "->", ",")
"""In order of rank: where a semicolon parts the cells, a comma is a decimal one."""
ARROW = re.compile(r"-+>|=>|→|(?<=\d)\s+to\s+(?=\d)")
HEADER_FILLERS = ("square", "position", "cell", *KIND_KEYS)

SETTING = re.compile(r"\W*(?:board[ _]?)?(size|squares|start)\W+?(-?\d{1,18})(?:[.,]00?)?\W*(#.*)?")
OTHER_SETTING = re.compile(r"\W*(finish|format|start)\W+(\d+\W*|(exact|bounce|overshoot|off|zero)\b.*)")
SIZE_CELL = re.compile(r"(board[ _]?)?size")
SIZE_IN_TITLE = re.compile(r"\b(\d{1,9})[ -]?(?:square|cell)|size\W+(\d{1,9})|\b(\d{1,9}) ?[x×] ?(\d{1,9})\b")
MAY_BE_ONE_NUMBER = re.compile(r'"?\d+,00?"?')
EXPONENT = re.compile(r"\d(\.\d+)?e\+?\d\d?")
OPENING_QUOTE = re.compile(r'([^#]*[,;\t] *)?"')
ONE_QUOTED_CELL = re.compile(r'^"([^"]*)"$')
"""A spreadsheet saves a line so if it was all typed in one cell."""
HASH_WORD = re.compile(r"#[^\s\d]\S*")


def parse_table(text: str) -> dict[str, Any]:
    if "\0" in text:
        raise ValueError("this is not text; save a workbook as CSV")
    table = _Table()
    for count, line in _lines(text):
        try:
            table.read(line.lower())
        except (ValueError, csv.Error) as error:
            raise ValueError(f"line {count}, {brief(line)}: {error}") from None
    return table.finish()


def _lines(text: str) -> Iterator[tuple[int, str]]:
    """Each with its number. A cell in quotes may go on over several."""
    lines = enumerate(text.splitlines(), 1)
    for count, line in lines:
        parts = [line]
        if line.count('"') % 2 and OPENING_QUOTE.match(line):
            for _, more in lines:
                parts.append(more)
                if more.count('"') % 2:
                    break
            else:
                raise ValueError(f"line {count}, {brief(line)}: a quotation mark is never closed")
        yield count, ONE_QUOTED_CELL.sub(r"\1", " ".join(parts).strip(" "))


def _split(line: str, separator: str | None) -> list[str]:
    if separator is None:
        return line.split()
    if separator == "->":
        return ARROW.split(line)
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True))


def _value(cell: str) -> Any:
    """A whole number as an int, and anything else as text."""
    text = cell.strip().strip("\"' ").replace(",", ".")
    return number(float(text) if EXPONENT.fullmatch(text) else text)


def _cells(line: str) -> tuple[list[Any], str | None]:
    """Those that are not empty, and what parts them. A note may hold another separator, so each is tried."""
    present: list[str | None] = [each for each in SEPARATORS if each in ARROW.sub("->", line.strip())]
    readings = [([_value(cell) for cell in _split(line, each) if cell.strip()], each) for each in present or [None]]
    return next((reading for reading in readings if len(_numbers(reading[0])) >= 2), readings[0])


def _numbers(cells: list[Any]) -> list[int]:
    return [cell for cell in cells if isinstance(cell, int)]


def _kind(cell: Any) -> str | None:
    return kind_named(str(cell).removesuffix(":"))


def _has_digit(cell: Any) -> bool:
    return any(character.isdigit() for character in str(cell))


def _may_be_squares(cells: list[Any]) -> bool:
    """Whether a line above the first jump may be a mistyped one, such as "3-22" or "about 3 22"."""
    if len(cells) == 1:
        return str(cells[0])[:1].isdigit()
    first_three = [cell for cell in cells if cell not in END_NAMES][:3]
    return sum(map(_has_digit, first_three)) >= 2


class _Header(NamedTuple):
    ends: tuple[str, ...]
    """The names of the two columns of squares."""
    columns: tuple[str, ...] = ()
    """All the headings, if some are of notes. A cell is then known by its place."""
    separator: str | None = None


def _header(line: str) -> _Header | None:
    cells, separator = _cells(line)
    ignored = KIND_KEYS if separator else (*HEADER_FILLERS, "#")
    ends = [_end_named(str(cell)) for cell in cells if cell not in ignored and not _kind(cell)]
    named = tuple(filter(None, ends))
    if len(ends) < 2 or _numbers(cells) or (separator is None and len(named) != len(ends)):
        return None
    if len(named) == 2:
        columns = tuple(str(_value(cell)) for cell in _split(line, separator))
        has_notes = len(ends) > 2 or not columns[0]  # The column that numbers the rows often has no heading.
        return _Header(named, columns if has_notes else (), separator)
    if len(named) > 2 and separator and not line.startswith("# "):
        raise ValueError("only two columns may name the ends of a jump")
    return _Header(("to", "from")) if separator and (ends[0] in ENDS or ends[1] in BEGINNINGS) else None


def _end_named(column: str) -> str | None:
    """The end of a jump that a heading such as "Start square" or "toCell" names."""
    words = re.findall("[a-z]+", re.sub("|".join((*HEADER_FILLERS, "snake", "ladder")), " ", column))
    return next((word for word in reversed(words) if word in END_NAMES), None)


def _check_is_whole(line: str) -> None:
    """A word that stands where a square should is no comment, though it begins with #."""
    cells, separator = _cells(line)
    words = [cell for cell in cells if HASH_WORD.fullmatch(str(cell))]
    squares = len(_numbers(cells))
    if separator and squares < 2 <= squares + len(words):
        raise ValueError(f"{words[0].upper()} is not a square; if it begins a comment, put a space after the #")


class _Table:
    """What the lines so far have said."""

    def __init__(self) -> None:
        self.settings: dict[str, int] = {}
        self.sizes_in_titles: set[int] = set()
        self.header: _Header | None = None
        self.section = UNSORTED
        self.jumps: list[tuple[str, list[int]]] = []
        self.may_begin_with_counts = False
        self.may_have_decimal_commas = False
        self.jump_or_number: str | None = None

    def read(self, line: str) -> None:
        if match := SETTING.fullmatch(line):
            if match[1] != "start" or not line.startswith("#"):
                self._set("start" if match[1] == "start" else "size", int(match[2]))
        elif OTHER_SETTING.fullmatch(line):
            raise ValueError("only a JSON board can set its finish, and the start is a number, as in start,0")
        elif not (self.header and self._read_by_columns(line, self.header)):
            _check_is_whole(line)
            self._read_by_cells(line)

    def _read_by_columns(self, line: str, header: _Header) -> bool:
        """Whether it is a jump under a header that has columns of notes."""
        if not header.columns or line.startswith("# "):
            return False
        cells = _split(line, header.separator)
        row = [(column, _value(cell.partition("#")[0])) for column, cell in zip(header.columns, cells, strict=False)]
        squares = _numbers([cell for column, cell in row if _end_named(column)])
        if len(squares) == 1:
            raise ValueError(NOT_A_JUMP)
        if not squares:
            return False
        if line.startswith("#") or row[0][1] in ("total", "totals", "sum"):
            raise ValueError('this may or may not be a jump; to leave it out, begin it with "# "')
        if _numbers([_value(cell) for cell in cells[len(row) :]]):
            raise ValueError("there are more cells than the header has")
        kinds = [_kind(cell) for column, cell in row if (column in KIND_KEYS and cell != "") or _kind(cell)]
        if None in kinds:
            raise ValueError('the type of a jump is "snake" or "ladder"')
        self._add_jump(squares, next(filter(None, kinds), self.section))
        return True

    def _read_by_cells(self, line: str) -> None:
        content = line.partition("#")[0].strip()
        cells, separator = _cells(content)
        kinds = [kind for cell in cells if (kind := _kind(cell))]
        others = [cell for cell in cells if not _kind(cell)]
        squares, notes = others[:2], others[2:]
        if len(_numbers(squares)) == 2 and len(kinds) <= 1:
            is_out_of_place = self.header and self.header.columns
            if is_out_of_place or _numbers(notes) or (notes and separator is None):
                raise ValueError("it is not clear which cells are the two squares; a header must name every column")
            self._note_doubts(content, separator, bool(kinds))
            self._add_jump(squares, kinds[0] if kinds else self.section)
        elif len(cells) == len(_numbers(cells)) == 1 and not (self.header or separator):
            if self.jumps or "size" in self.settings or self.section != UNSORTED:
                raise ValueError("this is half a jump, or a count; counts followed by pairs are not read")
            self._set("size", cells[0])
        elif len(cells) == len(kinds) == 1:
            self.section = kinds[0]
        elif len(cells) == len(kinds) == 2:
            raise ValueError("the two columns must be where each jump begins and ends")
        else:
            self._read_words(line, others, separator)

    def _read_words(self, line: str, cells: list[Any], separator: str | None) -> None:
        """A title, a comment or a header."""
        if separator and any(SIZE_CELL.fullmatch(str(cell)) for cell in cells):
            raise ValueError("the size must be a whole number, on a line of its own")
        is_in_table = bool(self.jumps or self.header)
        if (is_in_table and any(map(_has_digit, cells))) or (separator and _numbers(cells)) or _may_be_squares(cells):
            raise ValueError(NOT_A_JUMP)
        if header := _header(line):
            self.header = header
        elif is_in_table and separator and sum(any(map(str.isalpha, cell)) for cell in cells) > 1:
            raise ValueError(NOT_A_JUMP)
        for factors in SIZE_IN_TITLE.findall(line):
            self.sizes_in_titles.add(math.prod(int(factor) for factor in factors if factor))

    def _set(self, name: str, value: int) -> None:
        if name in self.settings:
            raise ValueError(f"the {name} is given twice")
        self.settings[name] = value

    def _note_doubts(self, jump: str, separator: str | None, has_kind: bool) -> None:
        """Only the rest of the file can settle them."""
        if not self.jumps:
            self.may_begin_with_counts = not (self.header or separator or has_kind) and self.section == UNSORTED
        if MAY_BE_ONE_NUMBER.fullmatch(jump):
            self.jump_or_number = jump
        elif separator != ",":
            self.may_have_decimal_commas = True

    def _add_jump(self, squares: list[int], kind: str) -> None:
        ends = self.header.ends if self.header else ("from", "to")
        if ends[0] == ends[1]:
            raise ValueError("both columns have the same name")
        self.jumps.append(oriented(dict(zip(ends, squares, strict=True)), kind))

    def finish(self) -> dict[str, Any]:
        if not self.jumps:
            raise ValueError("this is not JSON, and no line of it is a jump")
        if self.jump_or_number and self.may_have_decimal_commas:
            raise ValueError(
                f"{self.jump_or_number} may be a snake to 0 or one number with a decimal comma; "
                "part the cells of every line alike"
            )
        size = self.settings.get("size")
        if size == len(self.jumps):
            raise ValueError(f"{size} may be the size or a count of the pairs; counts are not read")
        first, second = self.jumps[0][1]
        if self.may_begin_with_counts and (len(self.jumps) - 1 in (first + second, second) or first == second > 1):
            raise ValueError(
                f'"{first} {second}" may be counts or a jump; if a jump, put the header "from to" above it'
            )
        if size is None and (others := self.sizes_in_titles - {DEFAULT_SIZE}):
            raise ValueError(f"a title speaks of {min(others)} squares, but no line gives the size")
        board: dict[str, Any] = dict(self.settings)
        for kind, pair in self.jumps:
            board.setdefault(kind, []).append(pair)
        return board
