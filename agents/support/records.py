"""Flat records, as pandas takes them, and their CSV and Markdown. In both, a name stays text."""

import csv
import html
import io
import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any

from snake_agents.support.printable import printable
from snake_env.core import PathLike, check_replaceable, replacing

Record = dict[str, Any]
"""Text, a number, a bool or None under each key."""
FORMULA_SIGNS = ("=", "+", "-", "@")
MARKDOWN_SIGNS = re.compile(r"[\\`*_\[\]|~$]")
CSV_DECIMALS, MARKDOWN_DECIMALS = 9, 4


class Tabular:
    """Results that can be laid out as one table."""

    def records(self) -> list[Record]:
        raise NotImplementedError

    def write_csv(self, path: PathLike) -> None:
        """Write `records()` as CSV, in UTF-8 with a byte order mark. A spreadsheet runs no name as a formula."""
        records, sheet = self.records(), io.StringIO()
        writer = csv.DictWriter(sheet, _keys(records), quoting=csv.QUOTE_NONNUMERIC)
        writer.writeheader()
        for record in records:
            writer.writerow({column: _csv_cell(value) for column, value in record.items()})
        # Without the byte order mark, Excel garbles names that are not ASCII.
        write_text(path, sheet.getvalue(), ".csv", "utf-8-sig")

    def to_markdown(self) -> str:
        """`records()` as a Markdown table, without the columns that are empty."""
        records = self.records()
        columns = [key for key in _keys(records) if any(each.get(key) not in (None, "") for each in records)]
        return markdown_table(columns, [[each.get(key) for key in columns] for each in records])


def with_interval(key: str, value: float | None, interval: Sequence[float] | None) -> Record:
    low, high = interval or (None, None)
    return {key: value, f"{key}_low": low, f"{key}_high": high}


def write_text(path: PathLike, text: str, suffix: str = ".html", encoding: str = "utf-8") -> None:
    """It replaces no file that has another suffix."""
    check_replaceable(path, suffix)
    with replacing(path) as file:
        file.write(text.encode(encoding, "backslashreplace"))


def markdown_table(headings: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    lines = [headings, ["---"] * len(headings), *([_markdown_cell(value) for value in row] for row in rows)]
    return "".join(f"| {' | '.join(cells)} |\n" for cells in lines)


def markdown_text(text: str) -> str:
    return html.escape(MARKDOWN_SIGNS.sub(r"\\\g<0>", printable(text)), quote=False)


def _keys(records: list[Record]) -> list[str]:
    return list(dict.fromkeys(key for record in records for key in record))


def _csv_cell(value: Any) -> Any:
    """A spreadsheet would run text that begins like a formula, so that gets an apostrophe."""
    if isinstance(value, float):
        return round(value, CSV_DECIMALS)
    if isinstance(value, str) and unicodedata.normalize("NFKC", value).lstrip().startswith(FORMULA_SIGNS):
        return "'" + value
    return value


def _markdown_cell(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, float):
        rounded = round(value, MARKDOWN_DECIMALS)
        hides_a_difference = rounded in (0, 1) and rounded != round(value, CSV_DECIMALS)  # Such as one lost game.
        return str(round(value, CSV_DECIMALS) if hides_a_difference else rounded)
    return markdown_text(str(value))
