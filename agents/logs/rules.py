"""The rules that a log's episodes prove, and the game of ours that has them."""

from collections import Counter
from contextlib import suppress
from itertools import pairwise
from typing import Any, NamedTuple

from snake_agents.games.snake.spec import SnakeSpec
from snake_agents.games.snake.walls import why_no_sure_win
from snake_agents.logs.episodes import End, Episode
from snake_agents.logs.grid import STEPS, Grid, place_of

SURE_OF_TAIL = 3
"""So many episodes that end on the tail's cell, and none that goes on from it, are no coincidence."""


class Rules(NamedTuple):
    start_length: int
    wrap: bool
    tail: str | None
    """None where it was neither given nor shown."""

    @property
    def has_fatal_tail(self) -> bool:
        return self.tail == "fatal"


def rules_of(episodes: list[Episode], grid: Grid, given_tail: str | None) -> Rules:
    settled = [episode for episode in episodes if episode.is_unrolled] or episodes
    ((start_length, _),) = Counter(episode.start_length for episode in settled).most_common(1)
    hits_a_wall = any(each.end is End.CRASH and each.last_cell not in grid.numbers for each in episodes)
    hits_a_wall |= any(episode.reason == "wall" for episode in episodes)
    wrap = not hits_a_wall and any(crosses_an_edge(episode) for episode in episodes)
    return Rules(start_length, wrap, _tail(episodes, len(grid.numbers), start_length, given_tail))


def crosses_an_edge(episode: Episode) -> bool:
    return not {after - before for before, after in pairwise(episode.heads)} <= set(STEPS.values())


def _tail(episodes: list[Episode], cells: int, start_length: int, given: str | None) -> str | None:
    lived = next((episode for episode in episodes if episode.moves_into_tail), None)
    if lived is not None:
        if given == "fatal":
            raise ValueError(
                f'tail="fatal" does not fit: in episode {lived.number:,}, on move {lived.moves_into_tail[0]:,}, '
                "the head entered the cell that the tail was leaving, and lived"
            )
        return "safe"
    on_tail = [episode for episode in episodes if _ends_on_its_tail(episode, start_length)]
    crashed = next((each for each in on_tail if each.end is End.CRASH or each.reason == "self"), None)
    if crashed is not None and crashed.end is End.CRASH and given == "safe":
        raise ValueError(f'tail="safe" does not fit: episode {crashed.number:,} ends in a crash on the tail')
    # Such a crash can look like a legal move, and so like a step limit, unless the game seems to have none.
    has_limit = any(each.end is End.ALIVE and start_length + len(each.meals) < cells for each in episodes)
    is_shown = crashed is not None or len(on_tail) >= (SURE_OF_TAIL if has_limit else 1)
    return given or ("fatal" if is_shown else None)


def _ends_on_its_tail(episode: Episode, start_length: int) -> bool:
    """A snake of two cells may crash there only because it must not turn back, so that shows nothing."""
    if episode.end not in (End.CRASH, End.ON_TAIL) or episode.reason not in (None, "self"):
        return False
    trail, length = [*reversed(episode.heads), *episode.start[1:]], start_length + len(episode.meals)
    if length <= 2 or length > len(trail) or episode.last_cell == episode.foods[-1]:
        return False
    return episode.last_cell == trail[length - 1]


def spec_of(episodes: list[Episode], grid: Grid, rules: Rules) -> SnakeSpec:
    """Its snake starts where theirs always does, if it fits there and can win. The features let `greedy` play."""
    kwargs: dict[str, Any] = {"width": grid.width, "height": grid.height, "observation": "features"}
    kwargs |= {"wrap": rules.wrap, "start_length": rules.start_length, "tail": rules.tail or "safe"}
    heads = {episode.heads[0] for episode in episodes}
    fitting = []
    for start in *(place_of(head) for head in heads if len(heads) == 1), "centre", None:
        with suppress(ValueError):
            fitting.append(SnakeSpec({**kwargs, "start": start}))
    if not fitting:
        raise ValueError(f"the snake starts with {rules.start_length} cells, and our game has no start that long here")
    spec = min(fitting, key=lambda each: why_no_sure_win(each.sample) is not None)
    usual = spec.kwargs["patience"]
    hunger = max(map(_longest_hunger, episodes))
    return spec if hunger <= usual else SnakeSpec({**spec.kwargs, "patience": hunger + usual})


def _longest_hunger(episode: Episode) -> int:
    """The patience that it needs to come to its end, in a crash or by starving."""
    moves = len(episode.heads) - 1 if episode.end is End.ALIVE else len(episode.heads)
    return max(after - before for before, after in pairwise([0, *episode.meals, moves]))
