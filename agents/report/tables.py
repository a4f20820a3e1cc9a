"""A table of text, which a terminal, Markdown and a page each show in their own way."""

import io
from collections.abc import Sequence
from html import escape
from itertools import chain
from typing import NamedTuple

from rich import table as rich_table
from rich.box import Box
from rich.console import Console, Group
from rich.text import Text

from snake_agents.report.names import BreakableName, breakable_html
from snake_agents.support.printable import printable
from snake_agents.support.records import markdown_table, markdown_text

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
        table = rich_table.Table(box=RULED_HEAD, pad_edge=False, collapse_padding=True)
        table.add_column(self.headings[0], overflow="fold")
        for heading in self.headings[1:]:
            table.add_column(heading, justify="right", overflow="fold")
        for section in self.sections:
            for row in section:
                name, *figures = row.cells
                cells = (Text(printable(figure)) for figure in figures)
                table.add_row(BreakableName(name), *cells, style=STYLES.get(row.kind))
            table.add_section()
        return table

    def as_html(self) -> str:
        corner = f"<td>{escape(self.headings[0])}</td>"
        headings = "".join(f'<th scope="col">{escape(heading)}</th>' for heading in self.headings[1:])
        lines = ['<div class="scrolls"><table>', f"<thead><tr>{corner}{headings}</tr></thead>", "<tbody>"]
        for row in chain.from_iterable(self.sections):
            name, *figures = map(printable, row.cells)
            cells = "".join(_html_cell(escape(figure)) for figure in figures)
            lines.append(f'<tr class="{row.kind}"><th scope="row">{breakable_html(name)}</th>{cells}</tr>')
        return "\n".join([*lines, "</tbody></table></div>"])

    def as_markdown(self) -> str:
        return markdown_table(self.headings, [row.cells for section in self.sections for row in section])


def _html_cell(figure: str) -> str:
    """An interval in brackets goes below its figure, and may take two lines on a phone."""
    value, bracket, interval = figure.partition(" (")
    return f"<td>{value} <small>({interval.replace('-', '-<wbr>')}</small></td>" if bracket else f"<td>{value}</td>"


class Summary(NamedTuple):
    """A card, a comparison of agents, or the suite's several."""

    title: str
    tables: list[Table]
    notes: list[str]
    warnings: list[str]
    leads: Sequence[str] = ()
    """What comes before all else."""

    def for_terminal(self) -> Group:
        notes = (Text(printable(line)) for line in self.notes)
        warnings = (Text(printable(f"Warning: {line}"), "yellow") for line in self.warnings)
        tables = (table.for_terminal() for table in self.tables)
        leads = (Text(printable(line), "red") for line in self.leads)
        return Group(*leads, Text(printable(self.title), "bold"), *tables, *notes, *warnings)

    def as_text(self) -> str:
        return printed(self.for_terminal(), html=False)

    def as_html(self) -> str:
        title, *lines = (f"<p>{escape(printable(line))}</p>" for line in self._lines())
        leads = (f"<p>{escape(printable(line))}</p>" for line in self.leads)
        return "".join([*leads, title, *(table.as_html() for table in self.tables), *lines])

    def as_markdown(self) -> str:
        title, *lines = (markdown_text(line) + "\n" for line in self._lines())
        leads = (markdown_text(line) + "\n" for line in self.leads)
        return "\n".join([*leads, title, *(table.as_markdown() for table in self.tables), *lines]).lstrip("\n")

    def _lines(self) -> list[str]:
        return [self.title, *self.notes, *(f"Warning: {line}" for line in self.warnings)]


def printed(parts: Group, html: bool) -> str:
    console = Console(file=io.StringIO(), record=True, width=100, force_jupyter=False)
    console.print(parts)
    if html:
        return console.export_html(inline_styles=True, code_format='<pre style="line-height:1.3">{code}</pre>')
    return "\n".join(line.rstrip() for line in console.export_text().splitlines())
