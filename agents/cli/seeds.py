"""--seeds and --scheduler"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from typing import Any

import click

SEED = r"\d{1,18}"  # Any more digits might not fit in 64 bits.
SPAN = re.compile(rf"\s*(?P<first>{SEED})\s*(?:-\s*(?P<last>{SEED})\s*)?")
SECONDS_TO_CONNECT = 10

scheduler_option = click.option(
    "--scheduler",
    metavar="ADDRESS",
    help="Run the seeds on this Dask cluster. A default worker trains one seed at a time: "
    "start it with `dask worker ADDRESS --nworkers N --nthreads 1`.",
)


def parse_seeds(text: str) -> Iterator[int]:
    spans = []
    for part in text.split(","):
        ends = SPAN.fullmatch(part)
        span = ends and range(int(ends["first"]), int(ends["last"] or ends["first"]) + 1)
        if not span:
            raise ValueError(f"--seeds is a range or a list, such as 0-9 or 1,5-7, not {text!r}")
        spans.append(span)
    return chain.from_iterable(spans)


@contextmanager
def executor_at(scheduler: str | None) -> Iterator[Any]:
    """That of a Dask cluster, or None for local processes."""
    from snake_env.core import needs

    if scheduler is None:
        yield None
        return
    distributed = needs("distributed", "cluster")
    with distributed.Client(scheduler, timeout=SECONDS_TO_CONNECT, set_as_default=False) as client:
        yield client.get_executor(pure=False)
