"""The bugs that a log shows in its game."""

from collections import Counter
from collections.abc import Iterator
from statistics import median

import numpy as np
from scipy import stats

from snake_agents.games.figures import GameFault
from snake_agents.logs.episodes import Episode, Sight
from snake_agents.logs.grid import Grid, place_of

FALSE_ALARMS = 0.005
"""The most chance that a sound game is told that its food misses a row or a column."""
HARDLY_EVER = 1 / 3
"""Of the food that is due in a row or a column."""
WORTH_A_MEAL = 0.01
"""The share of a meal's reward that a move must pay for circling to be worth as much, at a discount of 0.99."""
FEWEST_LOOPS, SHARE_OF_LOOPS = 3, 0.25
ROUNDING = 1e-6
FAULTS = {
    Sight.FOOD_ON_BODY: ("food-on-body", "Food fell on the snake", "Choose the food among the free cells."),
    Sight.HEAD_ON_BODY: ("through-the-body", "The head entered the body and lived", "Check it against every cell."),
    Sight.HEAD_OUTSIDE: (
        "outside-the-board",
        "The head left the board and lived",
        "Check the game's walls, and that the log's width, height and origin are the game's.",
    ),
    Sight.STARTS_OUTSIDE: ("outside-the-board", "The snake started off the board", "Leave room for all of it."),
    Sight.FOOD_OUTSIDE: ("outside-the-board", "Food fell off the board", "Check the range that it is drawn from."),
    Sight.MISPLACED_CELL: (
        "bad-growth",
        "The snake's new cell lay on its body, off the board or away from its tail",
        "To grow, leave the tail where it is for one move.",
    ),
    Sight.MISCOUNTED_GROWTH: ("bad-growth", "The snake did not grow by one cell for a meal", "Check when it grows."),
}


class FoodTally:
    """Counts the food in each row and then each column, beside what a fair draw among the free cells would give."""

    def __init__(self, grid: Grid) -> None:
        self._grid, self._pairs = grid, set[tuple[int | None, int]]()
        self._lines_of = {cell: (place_of(cell)[0], grid.height + place_of(cell)[1]) for cell in grid.numbers}
        self._sizes = np.repeat([grid.width, grid.height], [grid.height, grid.width])
        self._found, self._due = np.zeros((2, len(self._sizes)))

    def add(self, before: int | None, food: int, body: list[int]) -> None:
        """A game with a fixed seed, or a fixed first food, repeats itself. So each food counts once after another."""
        if (before, food) in self._pairs or food not in self._lines_of or food in body:
            return
        self._pairs.add((before, food))
        taken = [line for cell in set(body) for line in self._lines_of.get(cell, ())]
        free = self._sizes - np.bincount(taken, minlength=len(self._sizes))
        self._due += free / free[: self._grid.height].sum()
        self._found[list(self._lines_of[food])] += 1

    def faults(self, episodes: list[Episode]) -> Iterator[GameFault]:
        """The Poisson distribution's lower tail bounds that of a sum of draws with unequal chances."""
        is_rare = stats.poisson.cdf(self._found, self._due) < FALSE_ALARMS / len(self._due)
        missed = np.flatnonzero(is_rare & (self._found < HARDLY_EVER * self._due)).tolist()
        if not missed:
            return
        height = self._grid.height
        names = [f"row {line}" if line < height else f"column {line - height}" for line in missed]
        found, due = self._found[missed].sum(), self._due[missed].sum()
        sentence = (
            f"Food {'hardly ever' if found else 'never'} fell in {' or '.join(names)}, counted from 0. A fair draw "
            f"puts about {due:,.0f} there, and the log has {found:,.0f}. Check the range that it is drawn from."
        )
        visited = {cell for episode in episodes for cell in episode.heads[:-1]}
        if not {line for cell in visited for line in self._lines_of.get(cell, ())} & set(missed):
            sentence += " The snake never lived there either, so first check the log's width, height and origin."
        yield GameFault(kind="food-misses-cells", count=len(missed), sentence=sentence, episode=None, move=None)


def faults_of(episodes: list[Episode], grid: Grid, tally: FoodTally) -> list[GameFault]:
    return [*_broken_rules(episodes, grid), *tally.faults(episodes), *_paid_circling(episodes)]


def _broken_rules(episodes: list[Episode], grid: Grid) -> Iterator[GameFault]:
    """One for each kind, which tells of each way in which it happened."""
    events = [(episode.number, event) for episode in episodes for event in episode.events]
    counts, found = Counter(event.sight for _, event in events), dict[str, GameFault]()
    for number, event in events:
        if count := counts.pop(event.sight, 0):
            kind, what, cure = FAULTS[event.sight]
            sentence = f"{what} {_times(count)} {_where(number, event.move)}, at {grid.named(event.cell)}. {cure}"
            fault = found.setdefault(kind, GameFault(kind=kind, count=0, sentence="", episode=number, move=event.move))
            fault["count"] += count
            fault["sentence"] = f"{fault['sentence']} {sentence}".strip()
    yield from found.values()


def _paid_circling(episodes: list[Episode]) -> Iterator[GameFault]:
    meals = [reward for episode in episodes for reward in episode.meal_rewards if np.isfinite(reward)]
    meal, loops = median(meals or [0]), [(episode.number, loop) for episode in episodes for loop in episode.loops]
    least = max(WORTH_A_MEAL * meal * (1 - ROUNDING), ROUNDING)
    paying = [(number, loop) for number, loop in loops if loop.reward_a_move >= least]
    if len(paying) < max(FEWEST_LOOPS, SHARE_OF_LOOPS * len(loops)):
        return
    (number, first), pay = paying[0], median(loop.reward_a_move for _, loop in paying)
    beside = f", where a meal pays {meal:.3g}" if meals else ""
    sentence = (
        f"Going round in a loop paid {_times(len(paying))} {_where(number, first.move)}: typically {pay:.3g} a move"
        f"{beside}. An agent can learn to circle and never eat, so let a loop pay 0 or less."
    )
    yield GameFault(kind="circling-pays", count=len(paying), sentence=sentence, episode=number, move=first.move)


def _times(count: int) -> str:
    return "once," if count == 1 else f"{count:,} times, first"


def _where(episode: int, move: int) -> str:
    return f"in episode {episode:,}, {f'on move {move:,}' if move else 'at the start'}"
