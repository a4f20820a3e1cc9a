"""The puzzles' rules, and their solution. A change to one is a new version of its id.

In every puzzle the verdict rests on one state, CHOICE, whose first option is the right one. Games also start in
the other states, so that their values can be learned however the learner chooses.
"""

from itertools import permutations
from typing import NamedTuple

import numpy as np

OPTIONS, RIGHT = 3, 0
ORDERS = list(permutations(range(OPTIONS)))
"""In a game with the order k, action a takes the option `ORDERS[k][a]`. So no one action is right by luck."""
GOES_ON, ENDS, CUT_OFF = range(3)
CHOICE, OVER = "choice", "over"
LOOKS_LIKE = {"winning draw": "losing draw"}
"""These two show the same observation. Which one starts a game may depend on the game before."""


class Move(NamedTuple):
    reward: float
    shows: str = OVER
    """The next state. After an ending, it is only the last observation."""
    outcome: int = ENDS
    next_game: str | None = None
    """Where the next game starts, if not at random."""


class State(NamedTuple):
    moves: tuple[Move, ...]
    is_choice: bool
    """Whether there is a move for each option. Otherwise one is drawn at random, whatever the action."""


def choice(*moves: Move) -> State:
    return State(moves, is_choice=True)


def whatever(*moves: Move) -> State:
    return State(moves, is_choice=False)


def go(state: str, reward: float = 0) -> Move:
    return Move(reward, state, GOES_ON)


class Puzzle:
    def __init__(self, states: dict[str, State], starts: dict[str, float]) -> None:
        self.states, self.starts = {**states, OVER: whatever(Move(0))}, starts
        self.views: list[tuple[str, int]] = []
        """What each observation stands for: a state, and an order if the state has a choice."""
        for name, state in self.states.items():
            if name not in LOOKS_LIKE:
                self.views += [(name, order) for order in range(len(ORDERS) if state.is_choice else 1)]

    def view(self, name: str, order: int = 0) -> int:
        return self.views.index((LOOKS_LIKE.get(name, name), order if self.states[name].is_choice else 0))

    def move_values(self, name: str, discount: float) -> np.ndarray:
        """The return of each move of a state under the best play. A game that is cut off counts as going on."""
        values = []
        for move in self.states[name].moves:
            later = 0.0 if move.outcome == ENDS else self.value(move.shows, discount)
            values.append(move.reward + discount * later)
        return np.array(values)

    def value(self, name: str, discount: float) -> float:
        values = self.move_values(name, discount)
        return float(values.max() if self.states[name].is_choice else values.mean())


def _draws(shows: str) -> dict[str, State]:
    return {"losing draw": whatever(Move(-1, shows)), "winning draw": whatever(Move(1, shows))}


PUZZLES = {
    "Reward": Puzzle({CHOICE: choice(Move(1), Move(0.4), Move(0))}, {CHOICE: 1}),
    "Ending": Puzzle(
        {
            CHOICE: choice(
                Move(0.4, OVER, ENDS, "losing draw"), Move(0, "rich", ENDS, "rich"), Move(0, OVER, ENDS, "winning draw")
            ),
            "rich": whatever(Move(1)),
            **_draws(OVER),
        },
        {CHOICE: 0.75, "rich": 0.25},
    ),
    "Delay": Puzzle(
        {
            CHOICE: choice(go("far"), Move(0.4), Move(0)),
            "far": whatever(go("rich")),
            "rich": whatever(Move(1)),
            "poor": whatever(Move(-1)),
        },
        {CHOICE: 0.7, "far": 0.1, "poor": 0.2},
    ),
    "BestNext": Puzzle(
        {
            CHOICE: choice(go("fork"), Move(0.3), Move(0)),
            "fork": choice(Move(-0.5), Move(1), Move(-0.5)),  # Its best action is not the one that leads to it.
        },
        {CHOICE: 0.5, "fork": 0.5},
    ),
    "Surprise": Puzzle(
        {
            CHOICE: choice(Move(0.3), go("after a gain"), go("after a loss")),
            "toss": whatever(go("after a gain", 3), go("after a loss", -3)),
            "after a gain": whatever(go("calm")),  # A sum that stops at endings would hide the fault in a last move.
            "after a loss": whatever(go("calm")),
            "calm": whatever(Move(0)),
        },
        {CHOICE: 0.5, "toss": 0.5},
    ),
    "Limit": Puzzle(
        {
            CHOICE: choice(Move(0, "rich", CUT_OFF, "rich"), Move(0.4), Move(0)),
            "rich": whatever(Move(1)),
        },
        {CHOICE: 0.75, "rich": 0.25},
    ),
    "Reset": Puzzle(
        {
            CHOICE: choice(
                Move(0, "rich", CUT_OFF, "losing draw"),
                Move(0.4, "rich", ENDS, "losing draw"),
                Move(0, "dull", CUT_OFF, "winning draw"),
            ),
            "rich": whatever(Move(1, "rich")),
            "dull": whatever(Move(0, "rich")),
            **_draws("rich"),
        },
        {CHOICE: 0.7, "rich": 0.2, "dull": 0.1},
    ),
}
