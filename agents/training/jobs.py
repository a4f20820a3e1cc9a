"""Independent jobs, such as one for each seed, on local processes or any executor."""

import math
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from contextlib import ExitStack, contextmanager
from itertools import islice
from threading import RLock
from typing import Any

from snake_agents.support.progress import TICK_SECONDS, progress_bars
from snake_agents.training.workers import local_workers
from snake_env.core import whole

MAX_SEEDS = 10_000
NO_CHILDREN = "daemonic processes are not allowed to have children"
ALLOW_CHILDREN = (
    "to let a Dask worker start processes, start it with DASK_DISTRIBUTED__WORKER__DAEMON=False; "
    'or step the games in one process, as gym.make_vec does without "async"'
)
ONE_AT_A_TIME = RLock()
"""Training draws from the process's own generators, so two jobs in one process must take turns."""


@contextmanager
def turn_to_train(threads: int) -> Iterator[None]:
    """Waits for its turn, and lends torch this many threads. It never imports torch, which a job may not need."""
    with ONE_AT_A_TIME, ExitStack() as stack:
        if torch := sys.modules.get("torch"):
            stack.callback(torch.set_num_threads, torch.get_num_threads())
            torch.set_num_threads(threads)
        yield


def distinct_seeds(seeds: Iterable[int], highest: float = math.inf) -> list[int]:
    distinct = dict.fromkeys(whole("a seed", seed, 0, highest) for seed in islice(seeds, MAX_SEEDS + 1))
    whole("the number of seeds", len(distinct), 1, MAX_SEEDS)
    return list(distinct)


def run_jobs(
    jobs: Mapping[str, Callable[[], Any]],
    keep: Callable[[str, Any], None],
    executor: Executor | None,
    progress: bool | None,
) -> None:
    """`keep` gets each job's name and result. If any fails, the rest go on, and then RuntimeError names it."""
    failed_by_cause: dict[str, list[str]] = defaultdict(list)
    last_error = None
    with ExitStack() as stack:
        tick = stack.enter_context(progress_bars(progress, keep=True))("runs", len(jobs))
        submit: Callable = executor.submit if executor else stack.enter_context(local_workers())
        names: dict[Future, str] = {}
        for name, job in jobs.items():
            future = submit(job)
            names[future] = name
            stack.callback(future.cancel)
        for count, future in enumerate(_as_completed(names), 1):
            try:
                keep(names[future], future.result())
            except Exception as error:
                failed_by_cause[_cause(error)].append(names[future])
                last_error = error
            tick(count)
    if failed_by_cause:
        failures = sorted(f"{', '.join(sorted(failed))} ({cause})" for cause, failed in failed_by_cause.items())
        message = f"failed: {', '.join(failures)}; the rest are kept, and a second try skips them"
        raise RuntimeError(message) from last_error


def _as_completed(futures: Iterable[Future]) -> Iterator[Future]:
    """In short waits, since on Windows Ctrl-C does not interrupt one that has no timeout."""
    waiting = set(futures)
    while waiting:
        done, waiting = wait(waiting, TICK_SECONDS, FIRST_COMPLETED)
        yield from done


def _cause(error: Exception) -> str:
    cause = f"{type(error).__name__}: {error}"
    return f"{cause}; {ALLOW_CHILDREN}" if NO_CHILDREN in cause else cause
