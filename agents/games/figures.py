"""The figures of an agent's games, as scorecards, learning curves and the suite store them."""

from typing import NotRequired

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
