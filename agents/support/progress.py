"""Progress bars, on stderr."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn


@contextmanager
def progress_bars(show: bool, keep: bool = False) -> Iterator[Callable[..., Callable[..., None]]]:
    """Yields `bar(label, total)`, which returns `tick(done, total=..., note=...)`."""
    console = Console(stderr=True)
    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(24),
        TaskProgressColumn(),
        TimeRemainingColumn(elapsed_when_finished=True),
        TextColumn("{task.fields[note]}", markup=False),
    )
    hidden = not show or not (keep or console.is_terminal or console.is_jupyter)
    bars = Progress(*columns, console=console, transient=not keep, disable=hidden)

    def bar(label: str, total: int | None = None) -> Callable[..., None]:
        bars.start()  # Only now, so that an error before any work is the only line printed.
        task = bars.add_task(label, total=total, note="")

        def tick(done: int, total: int | None = None, **fields: Any) -> None:
            bars.update(task, completed=done, total=total, **fields)

        return tick

    try:
        yield bar
    finally:
        if bars.tasks:
            bars.stop()
