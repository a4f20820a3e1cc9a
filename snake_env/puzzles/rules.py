"""The puzzles' rules, and their solution. A change to one is a new version of its id.

In every puzzle the verdict rests on one state, CHOICE, which has two options. The first is the right one. The other
states are also reached without a choice, so that their values can be learned however the learner chooses.

Three puzzles play one round after another, in long episodes. Random play earns about 0 in them, so the returns have no
trend that would drown the lesson. The other four are about what happens at an episode's end, or need large rewards, and
have one choice in each episode.
"""

from __future__ import annotations

from typing import NamedTuple

COPIES, FIRST_PUZZLES_COPIES = 4, 8
"""Of the choice, each with its own observation. The odd ones have the actions reversed, so no one action is right.
The first puzzle has more, so that a learner which learns nothing does not pass it by luck."""
LONG_EPISODE, SHORT_EPISODE = 100, 6
GOES_ON, ENDS, CUT_OFF = range(3)
CHOICE, NEXT_ROUND = "choice", "next round"
SPARE_COST = 1
"""Of an odd number of actions, one has no option of its own. In CHOICE it costs so much more, so it is dropped."""
LUCK_CHANCE = 0.5
"""How often a move's `luck` comes. In the other episodes, a learner that normalises each one's returns can learn."""


class Move(NamedTuple):
    reward: float
    to: str = NEXT_ROUND
    """The next state. After an ending, it is only the last observation."""
    outcome: int = GOES_ON
    luck: str | None = None
    """Where the next episode may start, in place of the usual state."""


class State(NamedTuple):
    moves: tuple[Move, ...]
    is_choice: bool
    """Whether there is a move for each option. Otherwise one is drawn at random, whatever the action."""


def choice(first: Move, second: Move) -> State:
    return State((first, second), is_choice=True)


def whatever(*moves: Move) -> State:
    return State(moves, is_choice=False)


class Puzzle:
    """States whose names differ only after a colon show the same observation."""

    def __init__(
        self, episode_steps: int, starts: tuple[str, ...], states: dict[str, State], copies: int = COPIES
    ) -> None:
        self.episode_steps, self.starts, self.states, self.copies = episode_steps, starts, states, copies
        self.has_short_episodes = episode_steps == SHORT_EPISODE
        self.views: dict[tuple[str, int], int] = {}
        """The number of each observation, by the look of its state and its copy. The choice's copies come first."""
        for name in states:
            for copy in range(copies):
                self.views.setdefault(self._look(name, copy), len(self.views))

    def view(self, name: str, copy: int = 0) -> int:
        return self.views[self._look(name, copy)]

    def _look(self, name: str, copy: int) -> tuple[str, int]:
        copies = self.copies if name == CHOICE else 2 if self.states[name].is_choice else 1
        return name.partition(":")[0], copy % copies

    def move_values(self, name: str, discount: float) -> list[float]:
        """The best return of each move of a state, to the end of the round. An episode that is cut off goes on."""
        values = []
        for move in self.states[name].moves:
            is_over = move.outcome == ENDS or move.to == NEXT_ROUND
            values.append(move.reward + (0.0 if is_over else discount * self.value(move.to, discount)))
        return values

    def value(self, name: str, discount: float) -> float:
        values = self.move_values(name, discount)
        return max(values) if self.states[name].is_choice else sum(values) / len(values)


FIRST = "wait: 1"


def _end(reward: float) -> State:
    return whatever(Move(reward, FIRST, ENDS))


def _choice_at_the_end(last: State, others: dict[str, State]) -> Puzzle:
    """An episode waits, and then comes to the choice, or less often to one of the `others`.

    A lucky episode begins in a state that is seen to be good, and then wins a draw that looks like any other. The
    first tempts a learner that takes it for the successor of the last episode, and the second one that sums on.
    """
    finals = [CHOICE] * 4 + list(others)
    states = {CHOICE: last, **others}
    for step in range(1, SHORT_EPISODE - 1):
        states[f"wait: {step}"] = whatever(Move(0, f"wait: {step + 1}"))
    states[f"wait: {SHORT_EPISODE - 1}"] = whatever(*(Move(0, name) for name in finals))
    for luck, reward in ("lucky", 1.5), ("unlucky", -1.5):
        if any(move.luck == luck for move in last.moves):
            states[luck] = whatever(Move(reward, f"draw: {luck}"))
            states[f"draw: {luck}"] = whatever(Move(reward, "wait: 3"))
    return Puzzle(SHORT_EPISODE, (FIRST,), states)


PUZZLES = {
    "Reward": Puzzle(LONG_EPISODE, (CHOICE,), {CHOICE: choice(Move(0.5), Move(-0.5))}, FIRST_PUZZLES_COPIES),
    "Ending": _choice_at_the_end(
        choice(Move(0.25, "poor", ENDS, "unlucky"), Move(-0.25, "rich", ENDS, "lucky")),
        {"rich": _end(1), "poor": _end(-1)},
    ),
    "Delay": Puzzle(
        LONG_EPISODE,
        (CHOICE,),
        {
            CHOICE: choice(Move(-0.25, "nearly rich"), Move(0.25, "nearly poor")),
            "nearly rich": whatever(Move(0, "rich")),
            "nearly poor": whatever(Move(0, "poor")),
            "rich": whatever(Move(0.75)),
            "poor": whatever(Move(-0.75)),
        },
    ),
    "BestNext": Puzzle(
        LONG_EPISODE,
        (CHOICE, CHOICE, "fork"),
        {
            CHOICE: choice(Move(-0.2, "fork"), Move(0, "dull")),
            "fork": choice(Move(-1.5), Move(1.5)),  # Its best action is not the one that leads to it.
            "dull": whatever(Move(0.2)),
        },
    ),
    # A sum that runs forwards remembers the larger, earlier surprise. A target with a gradient feels only the last.
    "Surprise": Puzzle(
        SHORT_EPISODE,
        (FIRST,),
        {
            CHOICE: choice(Move(0.25, "after a loss"), Move(-0.25, "after a gain")),
            FIRST: whatever(Move(0, "wait: 2")),
            "wait: 2": whatever(Move(0, "wait: 3"), Move(0, "toss")),
            "wait: 3": whatever(Move(0, CHOICE)),
            "toss": whatever(Move(3, "refund: of a gain"), Move(-3, "refund: of a loss")),
            "refund: of a gain": whatever(Move(-1.5, "after a gain")),
            "refund: of a loss": whatever(Move(1.5, "after a loss")),
            "after a gain": whatever(Move(0, "calm")),
            "after a loss": whatever(Move(0, "calm")),
            "calm": _end(0),
        },
    ),
    # The luck lets a learner that leaks into the next episode pass here, so that Reset can name its bug.
    "Limit": _choice_at_the_end(
        choice(Move(-0.25, "rich", CUT_OFF, "lucky"), Move(0.25, FIRST, ENDS)),
        {"rich": _end(1.25)},
    ),
    "Reset": _choice_at_the_end(
        choice(Move(0.25, "dull", CUT_OFF, "unlucky"), Move(-0.25, "drab", CUT_OFF, "lucky")),
        {"dull": _end(0), "drab": _end(0)},
    ),
}
