"""Refuses a log whose board or food is not its game's, or whose game is not one that can be scored."""

from snake_agents.logs.episodes import FOR_STALE_FOOD, End, Episode, Sight, shows_last_steps
from snake_agents.logs.grid import SPAN, Grid, place_of

FEWEST_TO_REFUSE = 5
"""So many episodes must agree before the board, or the way that the snake grows, is called another than we assume."""
CURE = (
    "Give as width and height the cells that can be played on, as origin= the smallest x and y that they have, "
    'and order="row-col" if a point has its row first'
)
WIDE_MARGIN, NO_COINCIDENCE = 2, 1e-6
FOODS_A_LINE, MOST_CELLS = 8, 0.5
"""Once food has lain on so many cells for each row, or on this share of all, no row is empty by chance."""


def check_set_up(episodes: list[Episode], grid: Grid) -> None:
    """Refuses what only several episodes together show."""
    _check_food_moves(episodes, grid)
    _check_inside_the_board(episodes, grid)
    _check_no_wall_inside(episodes, grid)
    _check_no_wide_margin(episodes, grid)
    _check_growth(episodes)


def _check_food_moves(episodes: list[Episode], grid: Grid) -> None:
    meals = [(episode, move) for episode in episodes for move in episode.meals if move + 2 < len(episode.foods)]
    if len(meals) >= FEWEST_TO_REFUSE and all(each.foods[move + 2] == each.heads[move] for each, move in meals):
        episode, move = meals[0]
        raise ValueError(
            f"the food seems stale: it stays where it was eaten, first in episode {episode.number:,}, on move "
            f"{move:,}, at {grid.named(episode.heads[move])}. {FOR_STALE_FOOD}"
        )


def _check_inside_the_board(episodes: list[Episode], grid: Grid) -> None:
    firsts = {event.sight: event for episode in reversed(episodes) for event in reversed(episode.events)}
    if Sight.FOOD_OUTSIDE in firsts and firsts.keys() & {Sight.HEAD_OUTSIDE, Sight.STARTS_OUTSIDE}:
        event = firsts[Sight.FOOD_OUTSIDE]
        raise ValueError(
            f"both the snake and its food are seen off the board of {grid.width} × {grid.height}, the food first in "
            f"record {event.record:,}, at {grid.named(event.cell)}. {CURE}"
        )


def _check_no_wall_inside(episodes: list[Episode], grid: Grid) -> None:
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
                f"episode {fatal[0].number:,} at {grid.named(last)}, and no food falls there. {CURE}"
            )


def _check_no_wide_margin(episodes: list[Episode], grid: Grid) -> None:
    """A game whose food misses some rows still lets its snake go there."""
    foods = {cell for episode in episodes for cell in episode.foods if cell in grid.numbers}
    if not foods:
        return
    lived_in = foods | {cell for episode in episodes for cell in episode.heads[:-1] if cell in grid.numbers}
    rows, cols = zip(*map(place_of, lived_in), strict=True)
    width, height = max(cols) - min(cols) + 1, max(rows) - min(rows) + 1
    margin = max(min(rows), min(cols), grid.height - 1 - max(rows), grid.width - 1 - max(cols))
    if margin >= WIDE_MARGIN and (width * height / len(grid.numbers)) ** len(foods) < NO_COINCIDENCE:
        corner = grid.named(min(rows) * SPAN + min(cols))
        raise ValueError(
            f"the snake and its food keep within {width} × {height} cells from {corner}, "
            f"but the board was given as {grid.width} × {grid.height}. {CURE}"
        )


def _check_growth(episodes: list[Episode]) -> None:
    odd = [event for episode in episodes for event in episode.events if event.sight is Sight.MISCOUNTED_GROWTH]
    if len(odd) >= max(FEWEST_TO_REFUSE, sum(len(episode.meals) for episode in episodes) / 2):
        raise ValueError(
            f"this snake does not grow by one cell for each meal, first in record {odd[0].record:,}. "
            "The body must include the head, and the game must have one food, which adds one cell"
        )
