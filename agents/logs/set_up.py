"""Refuses a log whose board or food is not its game's, or whose game is not one that can be scored."""

from snake_agents.logs.episodes import FOR_STALE_FOOD, End, Episode, Sight, shows_last_steps
from snake_agents.logs.grid import Grid, place_of

FEWEST_TO_REFUSE = 5
"""So many episodes must agree before the board, or the way that the snake grows, is called another than we assume."""
FOODS_A_LINE, MOST_CELLS = 8, 0.5
"""Once food has lain on so many cells for each row, or on this share of all, no row is empty by chance."""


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
    _check_no_wall_inside(episodes, grid, cure)


def _check_no_wall_inside(episodes: list[Episode], grid: Grid, cure: str) -> None:
    """Where the fatal step is hidden, an episode ends beside the wall. Then only the food can tell the two apart."""
    foods = {cell for episode in episodes for cell in episode.foods if cell is not None}
    enough_food = min(FOODS_A_LINE * max(grid.width, grid.height), MOST_CELLS * len(grid.numbers))
    if not shows_last_steps(episodes) and len(foods) < enough_food:
        return
    lived_in = foods | {cell for episode in episodes for cell in episode.heads[:-1]}
    ended = [each for each in episodes if each.end is End.ALIVE and each.reason not in ("limit", "win")]
    for axis, name in enumerate(("row", "column")):
        lines = {place_of(cell)[axis] for cell in lived_in}
        fatal = [each for each in ended if place_of(each.heads[-1])[axis] not in lines]
        if len(fatal) >= FEWEST_TO_REFUSE and len({len(each.heads) for each in fatal}) > 1:
            last = fatal[0].heads[-1]
            raise ValueError(
                f"{name} {place_of(last)[axis]} seems to be wall: an episode ends whenever the head enters it, first "
                f"episode {fatal[0].number:,} at {grid.named(last)}, and no food falls there. {cure}"
            )


def _check_growth(episodes: list[Episode]) -> None:
    odd = [event for episode in episodes for event in episode.events if event.sight is Sight.MISCOUNTED_GROWTH]
    if len(odd) >= max(FEWEST_TO_REFUSE, sum(len(episode.meals) for episode in episodes) / 2):
        raise ValueError(
            f"this snake does not grow by one cell for each meal, first in record {odd[0].record:,}. "
            "Only a game with one food, each of which adds one cell, can be scored"
        )
