"""--csv and --markdown"""

from typing import Any

from snake_agents.cli.outputs import check_output


class Sheets:
    """The files that were asked for. They are checked before the work, and written after it."""

    def __init__(self, csv: str | None, markdown: str | None) -> None:
        check_output(csv, ".csv")
        check_output(markdown, ".md")
        self._csv, self._markdown = csv, markdown
        self.are_wanted = bool(csv or markdown)

    def write(self, results: Any) -> None:
        from snake_agents.support.records import write_text

        if self._csv:
            results.write_csv(self._csv)
        if self._markdown:
            write_text(self._markdown, results.to_markdown())
