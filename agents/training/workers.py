"""Local worker processes that never outlive their parent."""

import multiprocessing
import os
import signal
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack, contextmanager
from multiprocessing.connection import wait
from threading import Lock, Thread
from typing import Any

from snake_agents.support.cores import usable_cores

THREADS = "OMP_NUM_THREADS"
_STARTING = Lock()
NEEDS_GUARD = (
    'a script must call train_seeds or run_suite under `if __name__ == "__main__":`, '
    "because each worker imports the script"
)


@contextmanager
def local_workers() -> Iterator[Callable[[Callable], Future]]:
    """A function that submits a job to a process of its own. Leaving the block ends any that still run.

    Each worker watches a pipe whose other end only this process holds, so even a kill closes it.
    """
    workers_end, our_end = multiprocessing.Pipe(duplex=False)
    threads = ThreadPoolExecutor(usable_cores())
    try:
        yield lambda job: threads.submit(_in_own_process, job, workers_end)
    finally:
        our_end.close()
        threads.shutdown(cancel_futures=True)
        workers_end.close()


def check_is_guarded() -> None:
    """Refuse a call that a new worker makes while it imports the user's script."""
    if getattr(multiprocessing.current_process(), "_inheriting", False):
        raise RuntimeError(NEEDS_GUARD)


def _in_own_process(job: Callable, pipe: Any) -> Any:
    """A pool of its own, because one dead process breaks every task of a ProcessPoolExecutor."""
    spawn = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, spawn, initializer=_become_worker, initargs=(pipe,)) as pool:
        with _one_thread_for_children():
            started = pool.submit(os.getpid)
        try:
            started.result()
        except BrokenProcessPool:
            raise RuntimeError(f"the worker died as it started; {NEEDS_GUARD}") from None
        return pool.submit(job).result()


@contextmanager
def _one_thread_for_children() -> Iterator[None]:
    """There is a worker for each core. NumPy reads this as it is imported, so a worker must be born with it."""
    with _STARTING, ExitStack() as undo:
        if THREADS not in os.environ:
            os.environ[THREADS] = "1"
            undo.callback(os.environ.pop, THREADS)
        yield


def _become_worker(pipe: Any) -> None:
    def exit_once_closed() -> None:
        wait([pipe])
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to report.
    Thread(target=exit_once_closed, daemon=True).start()
