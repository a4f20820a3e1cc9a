"""The tasks. Any change to one, or to its oracle, is a new `VERSION`, with new reference results.

The older versions stay in `SUITES`, because stored results are read and shown by their own tasks.
"""

from typing import Any, NamedTuple

VERSION = 2
GAMES_SEED = 1
"""The `seed` of every scorecard."""
UNSEEN_LEVELS = (2**31, 1_000_000)
"""Past any that the maze draws by default."""


class OracleName(NamedTuple):
    name: str
    version: int


class Task(NamedTuple):
    name: str
    env_id: str
    steps: int
    """A power of two, so that the usual rollouts divide it."""
    games: int
    oracle: OracleName
    tests: str
    scored_with: dict[str, Any] = {}
    """Arguments that the environment has only when it is scored."""


LADDERS = Task(
    "ladders",
    "snake_env/SnakesAndLadders-v1",
    steps=16_384,
    games=20,
    oracle=OracleName("bfs", 1),
    tests="Whether credit for the end of an episode reaches the moves before it, when there is no luck.",
)
DICE = Task(
    "ladders-dice",
    "snake_env/SnakesAndLaddersDice-v1",
    steps=16_384,
    games=500,
    oracle=OracleName("optimal", 1),
    tests="Whether small differences in value are told apart from the luck of the dice.",
)
SNAKE_4X4 = Task(
    "snake-4x4",
    "snake_env/Snake-4x4-v1",
    steps=32_768,
    games=500,
    oracle=OracleName("optimal", 1),
    tests="Whether a whole short episode is mastered, with all of the board in view.",
)
SNAKE_6X6 = Task(
    "snake-6x6",
    "snake_env/Snake-6x6-v1",
    steps=32_768,
    games=200,
    oracle=OracleName("optimal", 1),
    tests="Whether a meal now is weighed against a trap many moves later.",
)
SNAKE_10X10 = Task(
    "snake-10x10",
    "snake_env/Snake-v1",
    steps=32_768,
    games=100,
    oracle=OracleName("planner", 2),
    tests="How quickly it learns from rarer rewards and a partial view.",
)
MAZES = Task(
    "unseen-mazes",
    "snake_env/SnakeMaze-v0",
    steps=32_768,
    games=100,
    oracle=OracleName("planner", 2),
    tests="Whether what it learns in some mazes carries over to others.",
    scored_with={"levels": UNSEEN_LEVELS},
)

FULL = (LADDERS, DICE, SNAKE_4X4, SNAKE_6X6, SNAKE_10X10, MAZES)
QUICK = tuple(task._replace(steps=8_192, games=100) for task in (SNAKE_4X4, SNAKE_6X6))
SUITES: dict[int | str, tuple[Task, ...]] = {2: FULL, 1: FULL, "1-quick": QUICK}
"""Suite 1 scored snake-10x10 against the planner's play of the same games, and suite 2 against its reference mean."""
