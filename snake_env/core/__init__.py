"""What every game is built from: the episode loop, batches, environments, checks and files.

These names are what `snake_agents` may use. They are no promise to other programs.
"""

from snake_env.core import inspection
from snake_env.core.base import EnvBase
from snake_env.core.batch import Batch
from snake_env.core.cache import keep, recall
from snake_env.core.checks import brief, flag, items, needs, one_of, real, whole
from snake_env.core.compile import int64, kernel, rule, section, subroutine
from snake_env.core.ending import Ending
from snake_env.core.files import (
    PathLike,
    blaming,
    check_format,
    check_replaceable,
    json_bytes,
    map_text,
    read_json,
    replacing,
    suffix_of,
    write_json,
)
from snake_env.core.kernel_cache import awaits_compiling
from snake_env.core.loop import ENDINGS, EPISODE, SELF, STALLED, STARVED, WALL, WIN, build, record
from snake_env.core.single import SingleEnv
from snake_env.core.stream import draw, stream_of
from snake_env.core.tape import Recording
from snake_env.core.vector import BatchEnv
from snake_env.core.waiting import SILENT_SECONDS, compiling_elsewhere, is_quiet, is_watched
