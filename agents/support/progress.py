"""Progress bars, on stderr."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

from snake_env.core import SILENT_SECONDS, is_quiet, is_watched

TICK_SECONDS = 0.2
"""The longest that work should go on without a `tick`."""
NewBar = Callable[..., Callable[..., None]]
_open: ContextVar[Progress | None] = ContextVar("open_bars", default=None)


@contextmanager
def progress_bars(show: bool | None, keep: bool = False) -> Iterator[NewBar]:
    """Yields `bar(label, total)`, which returns `tick(done, total=..., note=...)`.

    With `show` None the bars join any that are open, or else appear once the work has taken a while. False also
    silences the word on compiling. Bars that `keep` stay at the end, and with `show` True even go to a file.
    """
    with ExitStack() as stack:
        outer = _open.get() if show is None else None
        bars = outer or stack.enter_context(_display(show, keep))

        def bar(label: str, total: int | None = None) -> Callable[..., None]:
            task = bars.add_task(label, total=total, note="")
            if outer:
                stack.callback(bars.remove_task, task)
            if show:
                bars.start()  # Only now, so that an error before any work is the only line printed.

            def tick(done: float, total: int | None = None, **fields: Any) -> None:
                bars.update(task, completed=done, total=total, **fields)

            return tick

        yield bar


@contextmanager
def _display(show: bool | None, keep: bool) -> Iterator[Progress]:
    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(24),
        TaskProgressColumn(),
        TimeRemainingColumn(elapsed_when_finished=True),
        TextColumn("{task.fields[note]}", markup=False),
    )
    is_refused = show is not None and not show
    is_shown = not is_refused and (is_watched() or bool(show and keep))
    # Only a terminal's stdout may be taken over, to print above the bars: a file must get what is printed to it.
    above_bars = Console().is_terminal
    console = Console(stderr=True)
    kind = _NotebookBars if console.is_jupyter else Progress
    bars = kind(*columns, console=console, transient=not keep, disable=not is_shown, redirect_stdout=above_bars)
    later = threading.Timer(SILENT_SECONDS, bars.start)
    if is_shown and show is None:
        later.start()
    were_open, was_quiet = _open.set(bars), is_quiet.set(is_refused)
    try:
        yield bars
    finally:
        _open.reset(were_open)
        is_quiet.reset(was_quiet)
        if later.is_alive():
            later.cancel()
            later.join()
        if bars.live.is_started or console.is_jupyter:
            bars.stop()


class _NotebookBars(Progress):
    """Redraws one output of the cell. Rich's own display would need ipywidgets."""

    _output: Any = None
    _drawn_at = 0.0

    def start(self) -> None:
        from IPython.display import display  # Every notebook has it.

        if not self.disable and self._output is None:
            self._output = display(self.make_tasks_table(self.tasks), display_id=True)

    def update(self, *args: Any, **kwargs: Any) -> None:
        super().update(*args, **kwargs)
        if time.monotonic() - self._drawn_at >= TICK_SECONDS:
            self.refresh()

    def refresh(self) -> None:
        if self._output is not None:
            self._drawn_at = time.monotonic()
            self._output.update(self.make_tasks_table(self.tasks))

    def stop(self) -> None:
        if self._output is not None and self.live.transient:
            self._output.update({"text/plain": "", "text/html": ""}, raw=True)
        else:
            self.refresh()
        self._output = None
