"""A log's file: JSON lines, plain or gzipped. docs/own-game.md has the format."""

import gzip
import io
import json
import os
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from typing import Any

from snake_agents.support.formats import LOG_SUFFIXES, is_log_file
from snake_env.core import PathLike, brief, replacing

MAX_BYTES, MAX_LINES, MAX_LINE_BYTES = 2**30, 10**7, 2**20
GZIP_MARK = b"\x1f\x8b"


def read_lines(path: PathLike) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each object, with the number of its line. A last line that was cut short is left out."""
    encoding, size = "utf-8", Size()
    with _unpacked(path) as file:
        encoding = json.detect_encoding(file.peek(4)[:4])
        while chunk := file.read1(MAX_LINE_BYTES):
            size.add(chunk)
    with _unpacked(path) as file:
        for number, line in enumerate(io.TextIOWrapper(file, encoding, "replace"), 1):
            try:
                found = _parsed(line)
            except (ValueError, RecursionError):
                if line.isspace() or not line.endswith("\n"):
                    continue
                found = None
            if not isinstance(found, dict):
                raise ValueError(f"line {number:,} is not one JSON object: {brief(line.strip())}")
            yield number, found


def _parsed(line: str) -> Any:
    try:
        return json.loads(line)
    except ValueError:  # A game may have crashed in mid-line, been started again, and added a new first line.
        return json.loads(line[max(0, line.rfind('{"format"')) :])


def write_lines(path: PathLike, objects: Iterable[dict[str, Any]]) -> None:
    if not is_log_file(path):
        raise ValueError(f"the name of a log must end in {' or '.join(LOG_SUFFIXES)}, unlike {os.fspath(path)}")
    size, is_packed = Size(), os.fspath(path).lower().endswith(".gz")
    with replacing(path) as file, gzip.GzipFile("", "wb", 3, file, 0) if is_packed else nullcontext(file) as target:
        for each in objects:
            line = json.dumps(each, separators=(",", ":")).encode() + b"\n"
            size.add(line)
            target.write(line)


class Size:
    """Refuses a log that goes past a limit, before it is parsed or has replaced a file."""

    def __init__(self) -> None:
        self._bytes = self._lines = self._in_line = 0

    def add(self, chunk: bytes) -> None:
        self._bytes += len(chunk)
        self._lines += chunk.count(b"\n")
        last_break = max(chunk.rfind(b"\n"), chunk.rfind(b"\r"))
        self._in_line = self._in_line + len(chunk) if last_break < 0 else len(chunk) - last_break
        if self._in_line > MAX_LINE_BYTES:
            raise ValueError(f"a line is longer than the limit of {MAX_LINE_BYTES >> 20} MB; write one for each step")
        if self._bytes > MAX_BYTES or self._lines > MAX_LINES:
            raise ValueError(
                f"unpacked, the log is past the limit of {MAX_BYTES >> 30} GB and {MAX_LINES:,} lines; "
                "log fewer episodes"
            )


@contextmanager
def _unpacked(path: PathLike) -> Iterator[Any]:
    """A gzip file that was cut short just ends."""
    with open(os.fspath(path), "rb") as file, suppress(EOFError):
        try:
            yield gzip.GzipFile(fileobj=file) if file.peek(2).startswith(GZIP_MARK) else file
        except (gzip.BadGzipFile, zlib.error) as error:
            raise ValueError(f"the gzip file is damaged: {error}") from None
