"""The library versions that run folders and scorecards record."""

from contextlib import suppress
from functools import cache
from importlib import metadata

import snake_env


@cache
def versions() -> dict[str, str]:
    found = {"gymnasium-snakes": snake_env.__version__}
    for name in "gymnasium", "numpy", "numba", "torch", "stable-baselines3", "sb3-contrib":
        with suppress(metadata.PackageNotFoundError):
            found[name] = metadata.version(name)
    return found
