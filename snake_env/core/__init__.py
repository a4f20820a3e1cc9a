"""What every game is built from: the episode loop, batches, environments, checks and files.

`__all__` is what `snake_agents` may use. It is no promise to other programs.
"""

from snake_env.core.base import EnvBase
from snake_env.core.batch import Batch
from snake_env.core.cache import keep, recall
from snake_env.core.checks import brief, flag, items, needs, one_of, real, whole
from snake_env.core.compile import int64, kernel, routine, rule, section, subroutine
from snake_env.core.files import PathLike, blaming, check_format, read_json, replacing, write_json
from snake_env.core.kernel_cache import awaits_compiling
from snake_env.core.loop import ENDINGS, EPISODE, SELF, STALLED, STARVED, WALL, WIN, build, record
from snake_env.core.single import SingleEnv
from snake_env.core.stream import draw, stream_of
from snake_env.core.tape import Recording
from snake_env.core.vector import BatchEnv

__all__ = [
    "ENDINGS",
    "EPISODE",
    "SELF",
    "STALLED",
    "STARVED",
    "WALL",
    "WIN",
    "Batch",
    "BatchEnv",
    "EnvBase",
    "PathLike",
    "Recording",
    "SingleEnv",
    "awaits_compiling",
    "blaming",
    "brief",
    "build",
    "check_format",
    "draw",
    "flag",
    "int64",
    "items",
    "keep",
    "kernel",
    "needs",
    "one_of",
    "read_json",
    "real",
    "recall",
    "record",
    "replacing",
    "routine",
    "rule",
    "section",
    "stream_of",
    "subroutine",
    "whole",
    "write_json",
]
