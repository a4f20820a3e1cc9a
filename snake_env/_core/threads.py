"""Runs a serial kernel on parts of a batch at once."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any

MAX_THREADS = 64


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One pool for each process: a forked child inherits the pool but none of its threads."""
    return ThreadPoolExecutor(MAX_THREADS, "snake_env")


def in_parts(run: Callable[..., bool], arguments: tuple[Any, ...], count: int, threads: int) -> bool:
    """Call `run(*arguments, first, last)` over `count` games, and return what the first part does."""
    if threads == 1:
        return run(*arguments, 0, count)
    cuts = [count * k // threads for k in range(threads + 1)]
    others = [_pool(os.getpid()).submit(run, *arguments, cuts[k], cuts[k + 1]) for k in range(1, threads)]
    result = run(*arguments, 0, cuts[1])
    for other in others:
        other.result()
    return result
