"""Text pictures for a standard output that cannot show every character, such as cp1252."""

import sys

_LOOKALIKES = {
    "^": "▲↑",
    ">": "▶",
    "v": "▼↓",
    "<": "◀",
    "*": "●",
    ".": "·",
    "|": "╹╻┃",
    "-": "╺╸━",
    "+": "┗┏┛┓┣┻┫┳╋",
    "#": "┌┐└┘─│█",
    "~": "╌",
    ":": "╎",
}
_TO_ASCII = str.maketrans({glyph: plain for plain, glyphs in _LOOKALIKES.items() for glyph in glyphs})


def fit_for_stdout(picture: str) -> str:
    """`picture` as it is if `print` could write it, and otherwise in ASCII."""
    try:
        picture.encode(getattr(sys.stdout, "encoding", None) or "utf-8")
    except UnicodeEncodeError:
        return picture.translate(_TO_ASCII)
    return picture
