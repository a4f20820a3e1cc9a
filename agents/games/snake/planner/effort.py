"""How hard the planner looks on each size of board, and the room that this takes. Effort is work, never time."""

import json
from functools import cache
from importlib import resources
from typing import Any, NamedTuple

import numpy as np

from snake_agents.games.snake.planner import routes
from snake_agents.games.snake.planner.cover import Scratch
from snake_agents.games.snake.planner.features import FEATURES
from snake_agents.games.snake.planner.layout import Layout
from snake_agents.games.snake.planner.outlook import Network
from snake_agents.games.snake.planner.proof import NOWHERE
from snake_agents.games.snake.planner.routes import NODE, STEP, TRAITS, Beam, Origin
from snake_agents.games.snake.planner.search import Tools
from snake_agents.games.snake.planner.trial import PRICE, Plan, Trial
from snake_env.core import record

SMALL_CELLS, MIDDLE_CELLS = 42, 200


class Approach(NamedTuple):
    """One way to look for routes."""

    on_streets: bool
    may_cut: bool  # whether it heads for the food by steps that cut the free space in two
    lengths: int  # how many numbers of moves it tries
    growth: float  # how fast the gaps between those grow
    width: int  # the routes that its beam holds
    finalists: int  # how many of them are priced
    most_fill: float = 1.0  # it is left out once the snake fills more of the board
    patience: int = 8  # the numbers of moves that may yield no route
    pin_effort: int = 48  # the cells that it searches to fit one step into the cover


APPROACH = record(
    [(name, np.dtype(np.int64 if kind is int else kind)) for name, kind in Approach.__annotations__.items()]
)
_CLEAN_STREETS = Approach(on_streets=True, may_cut=False, lengths=2, growth=0.0, width=8, finalists=2)


def approaches_for(cells: int, layout: Layout) -> list[Approach]:
    if not layout.has_rings:
        widely: dict[str, Any] = {"on_streets": False, "patience": 16, "pin_effort": cells}
        return [
            Approach(**widely, may_cut=False, lengths=3, growth=0.3, width=8, finalists=2),
            Approach(**widely, may_cut=True, lengths=10, growth=0.15, width=16, finalists=8),
        ]
    if cells <= SMALL_CELLS:
        return [Approach(on_streets=False, may_cut=True, lengths=7, growth=0.0, width=20, finalists=20)]
    if cells <= MIDDLE_CELLS and layout.has_fatal_tail:  # Fewer routes can be proved, so more are tried.
        return [
            _CLEAN_STREETS,
            Approach(on_streets=True, may_cut=True, lengths=8, growth=0.2, width=20, finalists=20),
            Approach(on_streets=False, may_cut=True, lengths=8, growth=0.1, width=24, finalists=24, patience=16),
        ]
    if cells <= MIDDLE_CELLS:
        return [
            _CLEAN_STREETS,
            Approach(on_streets=True, may_cut=True, lengths=5, growth=0.3, width=12, finalists=4),
            Approach(on_streets=False, may_cut=True, lengths=7, growth=0.15, width=16, finalists=10),
        ]
    return [
        _CLEAN_STREETS,
        Approach(on_streets=True, may_cut=True, lengths=8, growth=0.5, width=6, finalists=1),
        Approach(on_streets=False, may_cut=False, lengths=2, growth=0.5, width=6, finalists=1, most_fill=0.7),
    ]


# The weight of each trait of a step on an empty board, and on a full one. They were set by hand.
STEP_WEIGHTS = {
    routes.TURNS: (2, 2),
    routes.LEAVES_STREETS: (1, 12),
    routes.WALLS_BESIDE: (-2, -6),
    routes.BODY_BESIDE: (-1, -5),
    routes.YOUTH_BESIDE: (-1, -1),
    routes.CUTS: (3, 12),
    routes.CUT_LASTS: (3, 20),
}
# Where the edges join, many a cut parts nothing.
STREETLESS_WEIGHTS = {**STEP_WEIGHTS, routes.TURNS: (4, 2), routes.BODY_BESIDE: (-3, -5), routes.CUT_LASTS: (3, 5)}
CUTS_WITH_A_FATAL_TAIL = (20, 40)
"""A cycle with no gaps cannot reach the cells that are cut off."""


def network_name(cells: int, layout: Layout) -> str:
    if not layout.has_streets:
        return "streetless"
    if not layout.has_rings:
        return "maps"
    if layout.has_fatal_tail and cells <= MIDDLE_CELLS:
        return "fatal-tail"
    return "small" if cells <= SMALL_CELLS else "middle" if cells <= MIDDLE_CELLS else "large"


@cache
def stored_weights(name: str) -> dict[str, Any]:
    return json.loads(resources.files(__package__).joinpath(f"outlook-{name}.json").read_bytes())


def most_moves(cells: int) -> int:
    """Two laps of the cycle reach any food."""
    return 2 * cells


def tools_for(cells: int, layout: Layout, weights: dict[str, Any] | None = None) -> Tools:
    """For boards of so many open cells."""
    approaches, has_streets = approaches_for(cells, layout), layout.has_streets
    width, moves = max(approach.width for approach in approaches), most_moves(cells)
    step_weights = STEP_WEIGHTS if has_streets else STREETLESS_WEIGHTS
    if layout.has_fatal_tail:
        step_weights = {**step_weights, routes.CUTS: CUTS_WITH_A_FATAL_TAIL}
    weights = weights or stored_weights(network_name(cells, layout))
    layers = {name: np.array(each, np.float32) for name, each in weights.items()}

    def times(*rows: int) -> np.ndarray:
        return np.zeros((*rows, cells + 1), np.int16)

    def places(*rows: int) -> np.ndarray:
        return np.zeros((*rows, cells + 1), np.uint16)

    return Tools(
        np.array(approaches, APPROACH),
        np.array([step_weights[trait] for trait in TRAITS], np.float64).T.copy(),
        Network(**layers, hidden=np.zeros((2, len(layers["last"])), np.float32)),
        Scratch(queue=places(), marks=times(), asked_by=np.full(cells + 1, NOWHERE, np.int16)),
        Origin(entered=times(), cover=places(), wall_time=np.zeros(1, np.int64), weights=np.zeros(len(TRAITS))),
        Beam(
            nodes=np.zeros((2, width), NODE),
            entered=times(2, width),
            covers=places(2, width),
            history=np.zeros((moves, width), np.int16),
            steps=np.zeros(4 * width, STEP),
            to_go=times(),
            crowd=times(),
        ),
        Trial(np.zeros(moves, np.uint8), places(), times(), places(), np.zeros(FEATURES, np.float32)),
        Plan(np.zeros(1, PRICE), np.zeros(moves, np.uint8), places()),
    )
