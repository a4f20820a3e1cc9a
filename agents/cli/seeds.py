"""--seeds and --scheduler"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

scheduler_option = click.option(
    "--scheduler",
    metavar="ADDRESS",
    help="Run the seeds on this Dask cluster. A default worker trains one seed at a time: "
    "start it with `dask worker ADDRESS --nworkers N --nthreads 1`.",
)


def parse_seeds(text: str) -> Iterator[int]:
    spans = [re.fullmatch(r"\s*(\d{1,18})\s*(?:-\s*(\d{1,18})\s*)?", part) for part in text.split(",")]
    ranges = [range(int(span[1]), int(span[2] or span[1]) + 1) if span else range(0) for span in spans]
    if not all(ranges):
        raise ValueError(f"--seeds is a range or a list, such as 0-9 or 1,5-7, not {text!r}")
    return (seed for span in ranges for seed in span)


@contextmanager
def executor_at(scheduler: str | None) -> Iterator[Any]:
    """That of a Dask cluster, or None for local processes."""
    from snake_env.core import needs

    if scheduler is None:
        yield None
        return
    with needs("distributed", "cluster").Client(scheduler, timeout=10, set_as_default=False) as client:
        yield client.get_executor(pure=False)
