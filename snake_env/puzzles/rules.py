"""The puzzles' rules, and their solution. A change to one is a new version of its id.

In every puzzle the verdict rests on one state, CHOICE, which has two options. The first is the right one. The other
states are also reached without a choice, so that their values can be learned however the learner chooses.

Three puzzles play one round after another, in long episodes. Random play earns about 0 in them, so the returns have no
trend that would drown the lesson. The others are about an episode's first or last step, or need large rewards, and
have one choice in each episode.
"""

from __future__ import annotations

from typing import NamedTuple

COPIES, FIRST_PUZZLES_COPIES = 4, 8
"""Of the choice, each with its own observation. The odd ones have the actions reversed, so no one action is right.
Where a bug leaves a learner blind, and not misled, there are more, so that it does not pass by luck."""
LONG_EPISODE, SHORT_EPISODE = 100, 6
GOES_ON, ENDS, CUT_OFF = range(3)
CHOICE, FORK, NEXT_ROUND = "choice", "fork", "next round"
SPARE_COST = 1
"""Of an odd number of actions, one has no option of its own. In CHOICE it costs so much more, so it is dropped."""


class Move(NamedTuple):
    reward: float
    to: str = NEXT_ROUND
    """The next state. After an ending, it is only the last observation."""
    outcome: int = GOES_ON
    next_starts: tuple[str, ...] = ()
    """The next episode starts in one of these, in place of the puzzle's own."""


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
LUCK = {"lucky": 2.5, "wait: lucky": 2.5, "unlucky": -2.5, "wait: unlucky": -2.5}
LUCKY = ("lucky", "lucky", "wait: lucky", "wait: lucky", FIRST)
UNLUCKY = ("unlucky", "unlucky", "wait: unlucky", "wait: unlucky", FIRST)
"""Luck that can be seen tempts a learner that bootstraps from the next episode. A critic expects it, though, so it
leaves no advantage: a sum of advantages that runs on is tempted only by luck that looks like any other wait.
In the episodes with no luck, a learner that normalises each one's returns can learn."""


def _end(reward: float) -> State:
    return whatever(Move(reward, FIRST, ENDS))


def _waits(first: int, last: int) -> dict[str, State]:
    return {f"wait: {step}": whatever(Move(0, f"wait: {step + 1}")) for step in range(first, last)}


def _choice_at_the_end(last: State, others: dict[str, State]) -> Puzzle:
    """An episode waits, and then comes to the choice, or less often to one of the `others`."""
    finals = [CHOICE] * 4 + list(others)
    states = {CHOICE: last, **others, **_waits(1, SHORT_EPISODE - 1)}
    states[f"wait: {SHORT_EPISODE - 1}"] = whatever(*(Move(0, name) for name in finals))
    for name, reward in LUCK.items():
        if any(name in move.next_starts for move in last.moves):
            states[name] = whatever(Move(reward, "wait: 2"))
    return Puzzle(SHORT_EPISODE, (FIRST,), states)


PUZZLES = {
    "Reward": Puzzle(LONG_EPISODE, (CHOICE,), {CHOICE: choice(Move(0.5), Move(-0.5))}, FIRST_PUZZLES_COPIES),
    "Ending": _choice_at_the_end(
        choice(Move(0.25, "poor", ENDS, UNLUCKY), Move(-0.25, "rich", ENDS, LUCKY)),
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
        (CHOICE, CHOICE, FORK),
        {
            CHOICE: choice(Move(-0.2, FORK), Move(0, "dull")),
            FORK: choice(Move(-1.5), Move(1.5)),  # Its best action is not the one that leads to it.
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
    # The poor state keeps the mean return low, so that a critic which gives every state that mean fails.
    # The ending shows it too, so that a learner which takes every episode's sixth step for a time limit passes.
    "Limit": _choice_at_the_end(
        choice(Move(-0.25, "rich", CUT_OFF, ("lucky", FIRST)), Move(0.25, "poor", ENDS)),
        {"rich": _end(1.25), "poor": _end(-2)},
    ),
    "Reset": _choice_at_the_end(
        choice(Move(0.25, "dull", CUT_OFF, UNLUCKY), Move(-0.25, "drab", CUT_OFF, LUCKY)),
        {"dull": _end(0), "drab": _end(0)},
    ),
    # Every value is negative. And no step comes before the choice, whose advantage could stand in for its own.
    "Debt": Puzzle(
        SHORT_EPISODE,
        (CHOICE,),
        {
            CHOICE: choice(Move(0, "wait: 2"), Move(0.5, "debt")),
            "debt": whatever(Move(-1.5, "wait: 3")),
            **_waits(2, SHORT_EPISODE),
            f"wait: {SHORT_EPISODE}": whatever(Move(-1, "wait: 2", ENDS)),
        },
        FIRST_PUZZLES_COPIES,
    ),
}
