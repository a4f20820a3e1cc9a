"""What kind of file a path holds, so that no output replaces a file of another kind."""

import os
import re
from pathlib import Path

from snake_env.core import PathLike, decoded

PAGE, SHEET, MARKDOWN, GIF, PNG = "an HTML page", "a CSV of results", "Markdown", "a GIF", "a PNG picture"
QUESTIONS = "questions"
KIND_BY_SUFFIX = {
    ".html": PAGE,
    ".htm": PAGE,
    ".csv": SHEET,
    ".md": MARKDOWN,
    ".gif": GIF,
    ".png": PNG,
    ".jsonl": QUESTIONS,
}
KIND_BY_SIGNATURE = {
    b"GIF8": GIF,
    b"\x89PNG": PNG,
    b"PK\x03\x04": "a zip archive",
    b"\x93NUMPY": "a NumPy array",
    b"\x80": "a pickle",
}
BYTES_TO_TELL = 2**16

DOCTYPE = re.compile(r"\s*<!doctype html", re.IGNORECASE)
OUR_HEADINGS = re.compile(r'("[a-z_]+",){4}')
OUR_QUESTION = re.compile(r'\{"format": \d+, "game": "[^"]*", "prompt": .*"trap": (true|false)\}\n')
JSON_OBJECT = re.compile(r'\s*\{\s*"')
MAP = re.compile(r"[\s\d#.Ss,;\"'eE+-]+")
"""Walls, open cells and the start, as letters or as numbers such as 1.0e+00."""
SQUARE = re.compile(r"\d+(?:\.0+)?")
WORDS_OF_A_JUMP = {"snake", "snakes", "ladder", "ladders", "chute", "to"}


def check_replaceable(path: PathLike, kind: str) -> None:
    held = _kind_held(Path(path))
    if held not in (None, kind):
        raise ValueError(f"{os.fspath(path)} holds {held}, not {kind}; choose another name, or delete it first")


def kind_of_text(text: str) -> str:
    return PAGE if DOCTYPE.match(text) else MARKDOWN


def _kind_held(path: Path) -> str | None:
    """By its contents where they tell, and else by its name. None where nothing would be lost."""
    if not path.is_file() or path.stat().st_size == 0:
        return None
    with path.open("rb") as file:
        start = file.read(BYTES_TO_TELL)
    named = KIND_BY_SUFFIX.get((path.resolve().suffix or path.suffix).lower(), "another kind of file")
    for signature, kind in KIND_BY_SIGNATURE.items():
        if start.startswith(signature):
            return kind
    text = decoded(start)
    if DOCTYPE.match(text):
        return PAGE
    if OUR_HEADINGS.match(text):
        return SHEET
    if OUR_QUESTION.match(text):
        return QUESTIONS
    if JSON_OBJECT.match(text):
        return "JSON"
    if named == SHEET and (MAP.fullmatch(text) or any(map(_is_jump, text.splitlines()))):
        return "a map or a board"
    return "another kind of file" if named == QUESTIONS else named


def _is_jump(line: str) -> bool:
    cells = line.partition("#")[0].lower()
    return len(SQUARE.findall(cells)) == 2 and set(re.findall(r"[^\W\d]+", cells)) <= WORDS_OF_A_JUMP
