"""Compiles the planner in a second process while the first scorecard gets on with the rest.

Numba compiles one function at a time in a process, so a thread would not do. The code comes back through
the cache on disk. If anything goes wrong there, the planner is compiled as usual when it is needed.
"""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import numpy as np

from snake_agents.games.player import FIRST
from snake_agents.games.snake.planner.planner import Planner
from snake_agents.games.snake.planner.search import plan_meals
from snake_agents.support.progress import TICK_SECONDS
from snake_env.core import awaits_compiling, compiling_elsewhere
from snake_env.snake import SnakeBatch, Snakes

_running: list[subprocess.Popen] = []


@contextmanager
def compiling_planner() -> Iterator[None]:
    process, can_start = None, sys.executable and not getattr(sys, "frozen", False)
    if can_start and not _running and awaits_compiling(plan_meals):
        variables = {**os.environ, "PYTHONPATH": os.pathsep.join(map(str, sys.path))}
        quiet = subprocess.DEVNULL
        with suppress(OSError):
            command = [sys.executable, "-P", "-m", __name__]
            process = subprocess.Popen(command, env=variables, stdin=quiet, stdout=quiet, stderr=quiet)
            _running.append(process)
    try:
        yield
    finally:
        if process is not None:
            process.kill()
            process.wait()
            _running.remove(process)


def wait_for_planner() -> None:
    for process in _running.copy():
        if process.poll() is None:
            with compiling_elsewhere():
                while process.poll() is None:
                    time.sleep(TICK_SECONDS)  # On Windows, Ctrl-C does not interrupt `process.wait()`.


if __name__ == "__main__":
    lengths, foods, headings = np.ones((3, 1), np.int64)
    Planner(SnakeBatch(1), 1).routes(FIRST, Snakes(np.zeros((1, 1), np.int32), lengths, foods, headings))
