"""Tells a person who is watching that the wait is for the compiler."""

import multiprocessing
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from numba.core import event

SILENT_SECONDS = 2.0
"""A shorter wait is not worth a word."""
PAUSE_SECONDS = 5.0
"""Kernels that are compiled less far apart than this make one wait."""
COMPILING = "snake_env: compiling code that has not been used before. It is kept for next time."

is_quiet: ContextVar[bool] = ContextVar("is_quiet", default=False)


def is_watched() -> bool:
    """Whether stderr is a terminal or a notebook. A worker process leaves the talking to its parent."""
    from rich.console import Console

    console = Console(stderr=True)
    return (console.is_terminal or console.is_jupyter) and multiprocessing.parent_process() is None


class _Notice(event.Listener):
    """Numba sends an event around each function that it compiles, and none for one that it finds in its cache."""

    def __init__(self) -> None:
        self._depth, self._has_said = 0, False
        self._began = self._ended = -PAUSE_SECONDS
        self._timer: threading.Timer | None = None

    def on_start(self, event: Any) -> None:
        if _is_ours(event):
            self.begin()

    def on_end(self, event: Any) -> None:
        if _is_ours(event):
            self.end()

    def begin(self) -> None:
        self._depth += 1
        if self._depth > 1:
            return
        now = time.monotonic()
        if now - self._ended >= PAUSE_SECONDS:
            self._began, self._has_said = now, False
        if not self._has_said and not is_quiet.get():
            self._timer = threading.Timer(self._began + SILENT_SECONDS - now, self._say)
            self._timer.start()

    def end(self) -> None:
        self._depth -= 1
        self._ended = time.monotonic()
        if self._depth == 0 and self._timer is not None:
            self._timer.cancel()
            self._timer.join()

    def _say(self) -> None:
        self._has_said = True
        if is_watched():
            print(COMPILING, file=sys.stderr, flush=True)


def _is_ours(event: Any) -> bool:
    package = str(event.data["dispatcher"].py_func.__module__).partition(".")[0]
    return package in ("snake_env", "snake_agents")


_NOTICE = _Notice()
event.register("numba:compile", _NOTICE)


@contextmanager
def compiling_elsewhere() -> Iterator[None]:
    """Open this around a wait for another process that compiles."""
    _NOTICE.begin()
    try:
        yield
    finally:
        _NOTICE.end()
