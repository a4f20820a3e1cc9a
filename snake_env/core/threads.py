"""Shares a step among threads.

Waking a thread takes about as long as stepping thousands of games. So workers spin in compiled code
for a moment after each step, and claim parts of the next one without the GIL. The caller claims
parts too, and does them all if no worker is awake.
"""

import os
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from typing import Any

import numpy as np
from numba.core import cgutils, types
from numba.extending import intrinsic

from snake_env.core.compile import kernel, routine
from snake_env.core.handle import hold

MAX_THREADS = 64
CLAIMED, FINISHED = 0, 16  # Counters, on different cache lines.
COUNTERS_SIZE = 2 * FINISHED
PARTS = 16  # For each thread. With several, a slow thread holds the others up less.
IDLE_SPINS = 200_000
"""Spins after which an idle worker goes back to sleep: about a millisecond."""


def _atomic(operation: str) -> Any:
    @intrinsic
    def update(typing: Any, counters: Any, index: Any, value: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            data = context.make_array(counters)(context, builder, arguments[0]).data
            return builder.atomic_rmw(operation, cgutils.gep(builder, data, arguments[1]), arguments[2], "seq_cst")

        return types.int64(counters, types.intp, types.int64), generate

    return update


_fetch_add, _store = _atomic("add"), _atomic("xchg")


@routine
def _run_a_part(step: Callable, handle: Any, counters: np.ndarray, parts: int) -> bool:
    """Claim a part of the posted step, if one is left, and run it."""
    if _fetch_add(counters, CLAIMED, 0) >= parts:
        return False
    part = _fetch_add(counters, CLAIMED, 1)
    if part >= parts:
        return False
    step(handle, part, parts)
    _fetch_add(counters, FINISHED, 1)
    return True


def build_thread_kernels(check: Callable, move: Callable) -> tuple[Callable[..., bool], Callable[..., int]]:
    """The caller's kernel and the workers', around the loop's `check` and `move`."""

    def step_part(handle: Any, part: int, parts: int) -> None:
        world, actions, limit, out = handle.contents
        move(world, actions, limit, out, len(actions) * part // parts, len(actions) * (part + 1) // parts)

    routine(step_part, _nrt=True)

    def step_on_threads(handle: Any, counters: np.ndarray, parts: int, arguments: tuple[Any, ...]) -> bool:
        """Post a step for the workers, and run parts of it until all are done. False if an action is bad."""
        if not check(arguments[0], arguments[1]):
            return False
        handle.contents = arguments
        _store(counters, FINISHED, 0)
        _store(counters, CLAIMED, 0)
        while _fetch_add(counters, FINISHED, 0) < parts:
            _run_a_part(step_part, handle, counters, parts)
        return True

    def run_worker(handle: Any, counters: np.ndarray, parts: int) -> int:
        """Run parts until there is nothing to do for a while, and return the number of parts done."""
        idle = done = 0
        while idle < IDLE_SPINS:
            if _run_a_part(step_part, handle, counters, parts):
                idle, done = 0, done + 1
            else:
                idle += 1
        return done

    return kernel(step_on_threads, _nrt=True), kernel(run_worker, _nrt=True)


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One pool for each process: a forked child inherits a pool but none of its threads."""
    return ThreadPoolExecutor(MAX_THREADS, "snake_env")


class ThreadedStepper:
    """Steps one batch on the calling thread and `threads - 1` workers."""

    def __init__(self, threads: int) -> None:
        self._threads, self._process = threads, 0

    def __reduce__(self) -> tuple[Any, ...]:
        return ThreadedStepper, (self._threads,)

    def step(self, kernels: Any, arguments: tuple[Any, ...]) -> bool:
        if self._threads == 1:
            return kernels.step(*arguments)
        if self._process != os.getpid():
            parts = self._threads * PARTS
            counters = np.full(COUNTERS_SIZE, parts, np.int64)  # No part is left to claim.
            self._process, self._shared = os.getpid(), (hold(arguments), counters, parts)
            self._workers: list[Future] = []
            # Compiled here, since a fork while a worker held the compiler's lock would hang the child.
            kernels.run_worker.compile(tuple(map(kernels.run_worker.typeof_pyval, self._shared)))
        self._workers = [worker for worker in self._workers if not worker.done()]
        while len(self._workers) < self._threads - 1:
            self._workers.append(_pool(self._process).submit(kernels.run_worker, *self._shared))
        return kernels.step_on_threads(*self._shared, arguments)
