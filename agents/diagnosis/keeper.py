"""A temporary folder and some processes, none of which outlives the program that asked for them.

A killed program cannot tidy up. So this file also runs as a process of its own, which does that once its input closes.
It imports only the standard library, and starts at once.
"""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

STARTED, STOPPED = "started", "stopped"
APART: dict[str, Any] = {"start_new_session": True, "creationflags": getattr(subprocess, "CREATE_NO_WINDOW", 0)}
"""A process started so does not get the terminal's signals, and leads a group that can be killed as one."""


class Keeper:
    def __enter__(self) -> Self:
        self.folder = Path(tempfile.mkdtemp(prefix="snake-env-")).resolve()
        words = [sys.executable, "-I", "-S", __file__, str(self.folder)]
        self._keeper = subprocess.Popen(words, bufsize=0, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, **APART)
        return self

    def __exit__(self, *error: object) -> None:
        self._keeper.communicate(b"\n")  # A forked child may hold the pipe open, so closing it is not enough.

    def start(self, words: list[str], **options: Any) -> subprocess.Popen:
        process = subprocess.Popen(words, **options, **APART)
        self._tell(STARTED, process)
        return process

    def stop(self, process: subprocess.Popen) -> None:
        with process:
            _kill_with_children(process.pid)
        self._tell(STOPPED, process)

    def _tell(self, news: str, process: subprocess.Popen) -> None:
        assert self._keeper.stdin is not None
        self._keeper.stdin.write(f"{news} {process.pid}\n".encode())


def _kill_with_children(pid: int) -> None:
    """Under a launcher such as `uv run`, the training is another process."""
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(pid)], capture_output=True)
    else:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGKILL)


def _keep(folder: str) -> None:
    running = set()
    while line := sys.stdin.readline().strip():
        news, pid = line.split()
        if news == STARTED:
            running.add(int(pid))
        else:
            running.discard(int(pid))
    for each in running:
        _kill_with_children(each)
    for _ in range(2):  # A process may write once more as it dies.
        shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    _keep(sys.argv[1])
