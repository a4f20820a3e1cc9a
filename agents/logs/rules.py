"""The rules that a log's episodes prove, and the game of ours that has them."""

from collections import Counter
from contextlib import suppress
from itertools import pairwise
from typing import Any, NamedTuple

from snake_agents.games.snake.spec import SnakeSpec
from snake_agents.games.snake.walls import why_no_sure_win
from snake_agents.logs.episodes import FOR_STALE_FOOD, End, Episode, Sight
from snake_agents.logs.grid import STEPS, Grid, place_of

FEWEST_TO_REFUSE = 5
"""So many episodes must agree before the board, or the way that the snake grows, is called another than we assume."""


class Rules(NamedTuple):
    start_length: int
    wrap: bool
    tail: str | None
    """None where it was neither given nor shown."""


def rules_of(episodes: list[Episode], grid: Grid, given_tail: str | None) -> Rules:
    check_set_up(episodes, grid)
    settled = [episode for episode in episodes if episode.is_unrolled] or episodes
    ((start_length, _),) = Counter(episode.start_length for episode in settled).most_common(1)
    hits_a_wall = any(each.end is End.CRASH and each.last_cell not in grid.numbers for each in episodes)
    wrap = not hits_a_wall and any(crosses_an_edge(episode) for episode in episodes)
    return Rules(start_length, wrap, _tail(episodes, start_length, given_tail))


def crosses_an_edge(episode: Episode) -> bool:
    return not {after - before for before, after in pairwise(episode.heads)} <= set(STEPS.values())


def check_set_up(episodes: list[Episode], grid: Grid) -> None:
    """Refuses what only several episodes together show."""
    _check_food_moves(episodes, grid)
    _check_board(episodes, grid)
    _check_growth(episodes)


def _check_food_moves(episodes: list[Episode], grid: Grid) -> None:
    meals = [(episode, move) for episode in episodes for move in episode.meals if move + 2 < len(episode.foods)]
    if len(meals) >= FEWEST_TO_REFUSE and all(each.foods[move + 2] == each.heads[move] for each, move in meals):
        episode, move = meals[0]
        raise ValueError(
            f"the food seems stale: it stays where it was eaten, first in episode {episode.number:,}, on move "
            f"{move:,}, at {grid.named(episode.heads[move])}. {FOR_STALE_FOOD}"
        )


def _check_board(episodes: list[Episode], grid: Grid) -> None:
    """Refuses a board that is not the game's: one beyond which the game goes on, or one with its walls on it."""
    cure = "Give as width and height the cells that can be played on, and as origin= the position of the top left one"
    firsts = {event.sight: event for episode in reversed(episodes) for event in reversed(episode.events)}
    if Sight.FOOD_OUTSIDE in firsts and firsts.keys() & {Sight.HEAD_OUTSIDE, Sight.STARTS_OUTSIDE}:
        event = firsts[Sight.FOOD_OUTSIDE]
        raise ValueError(
            f"both the snake and its food are seen off the board of {grid.width} × {grid.height}, the food first in "
            f"record {event.record:,}, at {grid.named(event.cell)}. {cure}"
        )
    lived_in = {cell for episode in episodes for cell in (*episode.heads[:-1], *episode.foods) if cell is not None}
    ended = [each for each in episodes if each.end is End.ALIVE and each.reason not in ("limit", "win")]
    for axis, name in enumerate(("row", "column")):
        lines = {place_of(cell)[axis] for cell in lived_in}
        fatal = [each for each in ended if place_of(each.heads[-1])[axis] not in lines]
        for line, count in Counter(place_of(each.heads[-1])[axis] for each in fatal).items():
            if count >= FEWEST_TO_REFUSE and len({len(each.heads) for each in fatal}) > 1:
                first = next(each for each in fatal if place_of(each.heads[-1])[axis] == line)
                raise ValueError(
                    f"{name} {line} seems to be wall: an episode ends whenever the head enters it, first episode "
                    f"{first.number:,} at {grid.named(first.heads[-1])}, and no food falls there. {cure}"
                )


def _check_growth(episodes: list[Episode]) -> None:
    odd = [event for episode in episodes for event in episode.events if event.sight is Sight.MISCOUNTED_GROWTH]
    if len(odd) >= max(FEWEST_TO_REFUSE, sum(len(episode.meals) for episode in episodes) / 2):
        raise ValueError(
            f"this snake does not grow by one cell for each meal, first in record {odd[0].record:,}. "
            "Only a game with one food, each of which adds one cell, can be scored"
        )


def _tail(episodes: list[Episode], start_length: int, given: str | None) -> str | None:
    """A snake of two cells may crash on its tail only because it must not turn back, so that shows nothing."""
    lived = next((episode for episode in episodes if episode.moves_into_tail), None)
    if lived is not None:
        if given == "fatal":
            raise ValueError(
                f'tail="fatal" does not fit: in episode {lived.number:,}, on move {lived.moves_into_tail[0]:,}, '
                "the head entered the cell that the tail was leaving, and lived"
            )
        return "safe"
    for episode in episodes:
        body = [*reversed(episode.heads), *episode.start[1:]]
        length = start_length + len(episode.meals)
        is_last_move_shown = episode.end in (End.CRASH, End.ON_TAIL) and episode.reason != "limit"
        if (
            is_last_move_shown
            and 2 < length <= len(body)
            and episode.last_cell == body[length - 1] != episode.foods[-1]
        ):
            if given == "safe" and (episode.end is End.CRASH or episode.reason == "self"):
                raise ValueError(f'tail="safe" does not fit: episode {episode.number:,} ends in a crash on the tail')
            return given or "fatal"
    return given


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
    moves = len(episode.heads) - (episode.end is End.ALIVE)
    return max(after - before for before, after in pairwise([0, *episode.meals, moves]))
