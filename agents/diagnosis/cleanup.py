"""A temporary folder and the processes that work in it, none of which outlives the program that asked for them.

A killed program cannot tidy up. So this file also runs as a process of its own, which does that once its input closes.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import psutil

MARK = "SNAKE_ENV_WORKS_IN"
"""A variable that names a process's folder. Its children inherit it, so they are found even once they are orphans."""
APART: dict[str, Any] = {"start_new_session": True, "creationflags": getattr(subprocess, "CREATE_NO_WINDOW", 0)}
"""A process started so does not get the terminal's signals."""


@contextmanager
def scratch_folder() -> Iterator[Path]:
    folder = Path(tempfile.mkdtemp(prefix="snake-env-")).resolve()
    words = [sys.executable, "-P", __file__, str(folder)]
    cleaner = subprocess.Popen(words, bufsize=0, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, **APART)
    try:
        yield folder
    finally:
        cleaner.communicate(b"\n")  # A forked child may hold the pipe open, so closing it is not enough.


def processes_in(folder: Path) -> set[psutil.Process]:
    """Those that are marked with this folder or one inside it, and all their descendants."""
    found = set()
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            if Path(process.environ().get(MARK, os.sep)).is_relative_to(folder):
                found |= {process, *process.children(recursive=True)}
    return found


def end_processes_in(folder: Path) -> None:
    for _ in range(2):  # One may start another as it dies.
        for process in processes_in(folder):
            with suppress(psutil.Error):
                process.kill()


if __name__ == "__main__":
    sys.stdin.readline()
    end_processes_in(Path(sys.argv[1]))
    for _ in range(2):  # A process may write once more as it dies.
        shutil.rmtree(sys.argv[1], ignore_errors=True)
