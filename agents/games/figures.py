"""The figures of an agent's episodes, as scorecards, learning curves and the suite store them."""

from typing import Any, NotRequired

from typing_extensions import TypedDict


class Figures(TypedDict):
    win_rate: float
    mean_moves: float | None
    score: float | None
    mean_food: NotRequired[float | None]


class BaselineFigures(Figures):
    games: NotRequired[int]
    actions: NotRequired[str]


class CurvePoint(Figures):
    steps: int
    oracle_version: int


class BoardName(TypedDict):
    """Where each episode has a board of its own."""

    stream: NotRequired[str]
    level: NotRequired[int]


class JudgedMove(TypedDict):
    kind: str
    exact: bool
    position: dict[str, Any]
    played: str | None
    best: str | None
    also_best: list[str]
    cost: float | None
    # For a crash that no exact table judged:
    lost_by: NotRequired[int | None]
    proved: NotRequired[list[str]]
    loop_moves: NotRequired[int]


class Blunder(JudgedMove, BoardName):
    game: int | None
    move: int | None


class OracleFigures(TypedDict):
    name: str
    version: int
    exact: bool
    mean_moves: float | None
    games_lost: NotRequired[int]
    games: NotRequired[int]
    is_level: NotRequired[bool]
    as_far_as_agent: NotRequired[bool]


class Regret(TypedDict):
    moves_judged: int | float
    optimal_share: float | None
    mean_regret: float | None
    sure_wins_given_up: int | float
    blunders: list[Blunder]


class QError(TypedDict):
    discount: float
    entries: int
    left_out: int
    mean: float | None
    rms: float | None
    max: float | None


class KeptTable(TypedDict):
    policy: list[int]
    values: list[float | None] | None


class StepLimits(TypedDict):
    max_episode_steps: int | None
    patience: int


class GameFault(TypedDict):
    kind: str
    count: int
    sentence: str
    episode: int | None
    move: int | None


class Replay(TypedDict):
    label: str
    game: int
    stream: str
    actions: str
    is_forfeit: NotRequired[bool]
    start: NotRequired[dict[str, Any]]
    foods: NotRequired[list[list[int]]]
    ending: NotRequired[str]
    bad_moves: int | None
    blunders: list[Blunder]


class Findings(Figures):
    """The fields of a scorecard that follow from play alone. `Scorecard` says what each means."""

    intervals: dict[str, list[float] | None]
    endings: dict[str, int | float]
    oracle: OracleFigures
    baselines: dict[str, BaselineFigures]
    regret: Regret | None
    # Of episodes that were played:
    causes: NotRequired[dict[str, int] | None]
    lost_at_length: NotRequired[dict[str, list[int]]]
    turning_points: NotRequired[list[Blunder]]
    replays: NotRequired[list[Replay]]
    moves_per_food: NotRequired[dict[str, list[float]]]
    pace: NotRequired[float | None]
    food_share: NotRequired[float | None]
    # Of a table:
    q_error: NotRequired[QError | None]
    table: NotRequired[KeptTable | None]
