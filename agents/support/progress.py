"""Progress bars, on stderr."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

from numba.core import event
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

TICK_SECONDS = 0.2
"""The longest that work should go on without a `tick`."""
COMPILING = "Compiling code that has not been used before. It is kept for next time."


class _SaysCompiling(event.Listener):
    """Numba sends no event for code that it finds in its cache."""

    def __init__(self, bars: Progress) -> None:
        self._bars, self._has_said = bars, False

    def on_start(self, event: Any) -> None:
        if self._bars.tasks and not self._has_said:
            self._has_said = True
            self._bars.console.print(COMPILING, soft_wrap=True)

    def on_end(self, event: Any) -> None:
        pass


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

        def tick(done: float, total: int | None = None, **fields: Any) -> None:
            bars.update(task, completed=done, total=total, **fields)

        return tick

    try:
        with event.install_listener("numba:compile", _SaysCompiling(bars)) if show else nullcontext():
            yield bar
    finally:
        if bars.tasks:
            bars.stop()
