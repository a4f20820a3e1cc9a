"""Independent jobs, such as one for each seed, on local processes or any executor."""

import math
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Executor, Future, as_completed
from contextlib import ExitStack, contextmanager
from itertools import islice
from threading import RLock
from typing import Any

from snake_agents.support.progress import progress_bars
from snake_agents.training.workers import local_workers
from snake_env.core import whole

MAX_SEEDS = 10_000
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
    jobs: Mapping[str, Callable[[], Any]], keep: Callable[[str, Any], None], executor: Executor | None, progress: bool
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
        for count, future in enumerate(as_completed(names), 1):
            try:
                keep(names[future], future.result())
            except Exception as error:
                failed_by_cause[f"{type(error).__name__}: {error}"].append(names[future])
                last_error = error
            tick(count)
    if failed_by_cause:
        failures = sorted(f"{', '.join(sorted(failed))} ({cause})" for cause, failed in failed_by_cause.items())
        message = f"failed: {', '.join(failures)}; the rest are kept, and a second try skips them"
        raise RuntimeError(message) from last_error
