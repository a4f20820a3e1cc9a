"""An agent's name is often a long path. Where it must take two lines, it is broken between its words."""

import re
from collections.abc import Iterator
from html import escape
from typing import Any

from rich.cells import cell_len
from rich.measure import Measurement
from rich.text import Text

from snake_agents.support.printable import printable

LONGEST_WORD = 14
SEPARATORS = re.escape(" /\\:._-")
WORD = re.compile(rf"[^{SEPARATORS}]{{1,{LONGEST_WORD}}}[{SEPARATORS}]*|[{SEPARATORS}]")
"""With the separators that follow it. A longer one is cut, so that it fits on a phone."""


def breakable_html(name: str) -> str:
    return "<wbr>".join(escape(word) for word in WORD.findall(name)).replace(" <wbr>", " ")


class BreakableName:
    """For a cell of a table in the terminal. rich's own text breaks only at spaces, or else anywhere."""

    def __init__(self, name: str) -> None:
        self._words = WORD.findall(printable(name))

    def __rich_measure__(self, console: Any, options: Any) -> Measurement:
        widths = [cell_len(word) for word in self._words]
        return Measurement(max(widths, default=0), sum(widths))

    def __rich_console__(self, console: Any, options: Any) -> Iterator[Text]:
        line = ""
        for word in self._words:
            if line.strip() and cell_len(line + word.rstrip()) > options.max_width:
                yield Text(line.rstrip())
                line = ""
            line += word
        yield Text(line)
