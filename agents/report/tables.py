"""A table of text, which a terminal, Markdown and a page each show in their own way."""

import io
from html import escape
from itertools import chain
from typing import NamedTuple

from rich import table as rich_table
from rich.box import Box
from rich.console import Console, Group
from rich.text import Text

from snake_agents.support.printable import printable
from snake_agents.support.records import markdown_table

OWN, ASIDE = "own", "aside"
"""The kinds of row that stand out, and that stand back. They are classes of the pages' style sheet."""
STYLES = {OWN: "bold", ASIDE: "dim"}
# All in ASCII, like the rest of the text, so that a card prints on a stream of any encoding.
RULED_HEAD = Box("    \n    \n -- \n    \n    \n    \n    \n    \n", ascii=True)


class Row(NamedTuple):
    cells: list[str]
    kind: str = ""


class Table(NamedTuple):
    headings: list[str]
    sections: list[list[Row]]

    def for_terminal(self) -> rich_table.Table:
        table = rich_table.Table(box=RULED_HEAD)
        table.add_column(overflow="fold")
        for heading in self.headings[1:]:
            table.add_column(heading, justify="right", overflow="fold")
        for section in self.sections:
            for row in section:
                table.add_row(*(Text(printable(cell)) for cell in row.cells), style=STYLES.get(row.kind))
            table.add_section()
        return table

    def as_html(self) -> str:
        headings = "".join(f'<th scope="col">{escape(heading)}</th>' for heading in self.headings[1:])
        lines = ['<div class="scrolls"><table>', f"<thead><tr><td></td>{headings}</tr></thead>", "<tbody>"]
        for row in chain.from_iterable(self.sections):
            name, *figures = (escape(printable(cell)) for cell in row.cells)
            cells = "".join(f"<td>{figure}</td>" for figure in figures)
            lines.append(f'<tr class="{row.kind}"><th scope="row">{name}</th>{cells}</tr>')
        return "\n".join([*lines, "</tbody></table></div>"])

    def as_markdown(self) -> str:
        return markdown_table(self.headings, [row.cells for section in self.sections for row in section])


def printed(parts: Group, html: bool) -> str:
    console = Console(file=io.StringIO(), record=True, width=100, force_jupyter=False)
    console.print(parts)
    if html:
        return console.export_html(inline_styles=True, code_format='<pre style="line-height:1.3">{code}</pre>')
    return "\n".join(line.rstrip() for line in console.export_text().splitlines())
