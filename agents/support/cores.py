"""How many jobs to run at once."""

import os


def usable_cores() -> int:
    """A cluster's scheduler may give a process only some of the machine's cores."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
