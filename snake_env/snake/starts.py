"""Games of Snake that start from a given position, or from a random one of a given length."""

from functools import partial
from typing import Any

import numpy as np

from snake_env.core.checks import whole
from snake_env.core.compile import kernel
from snake_env.core.options import Start
from snake_env.snake import rules
from snake_env.snake.bare_batch import BareSnakeBatch
from snake_env.snake.cycle_search import why_no_cycle
from snake_env.snake.game import cells_on_board
from snake_env.snake.random_cycle import RandomCycles, below
from snake_env.snake.walls import is_whole_blocks

MAX_CELLS = 4096
"""For `length`. The time to shuffle a cycle grows with the square of the cells."""


def start_from(batch: BareSnakeBatch, options: dict[str, Any], walls: np.ndarray | None) -> Start:
    """`walls`, a bool for each cell, are those that the game will have. They are None for a maze yet to be drawn."""
    if "length" not in options:
        if walls is None:
            raise ValueError('a position needs its maze: give "level" beside it, as env.unwrapped.level has it')
        return _at_position(batch, walls, **options)
    if len(options) > 1:
        raise ValueError("give a length or a position, not both")
    return _at_length(batch, whole("length", options["length"], batch.start_length, _longest(batch)), walls)


def _longest(batch: BareSnakeBatch) -> int:
    """The longest snake that has not won yet."""
    return batch.winning_length - 1


def _at_position(
    batch: BareSnakeBatch, walls: np.ndarray, body: Any = (), food: Any = None, heading: Any = None
) -> Start:
    cells = _checked_body(batch, body)
    food_cell = None if food is None else _checked_food(batch, food, cells)
    for name, cell in [*(("body", cell) for cell in cells), ("food", food_cell)]:
        if cell is not None and walls[cell]:
            raise ValueError(f"the {name} lies on the wall at {divmod(cell, batch.width)}")
    return partial(_lay, batch, cells, food_cell, _checked_heading(batch, heading, cells))


def _checked_body(batch: BareSnakeBatch, body: Any) -> list[int]:
    places = cells_on_board("body", body, batch.width, batch.height)
    if not places:
        raise ValueError("a position needs a body: the (row, col) of each cell, head first")
    if len(places) > _longest(batch):
        raise ValueError(f"a body of {len(places)} cells has won already; the longest in play has {_longest(batch)}")
    if len(places) < batch.start_length:
        raise ValueError(
            f"the body has {len(places)} cells, but no snake is shorter than start_length={batch.start_length}"
        )
    cells = [row * batch.width + col for row, col in places]
    seen = {cells[0]}
    for k in range(1, len(cells)):
        if cells[k] in seen:
            raise ValueError(f"the body lies on {places[k]} twice")
        if cells[k - 1] not in batch.world.neighbours[cells[k]].tolist():
            raise ValueError(f"the body has a gap: {places[k - 1]} does not touch {places[k]}")
        seen.add(cells[k])
    return cells


def _checked_food(batch: BareSnakeBatch, food: Any, body: list[int]) -> int:
    ((row, col),) = cells_on_board("food", [food], batch.width, batch.height)
    cell, listed = row * batch.width + col, batch.kwargs.get("food")
    if listed is None and cell in body:
        raise ValueError(f"the food at {row, col} lies on the body")
    if listed is not None and [row, col] != (due := listed[len(body) - batch.start_length]):
        raise ValueError(f"at length {len(body)} the food list has its food at {tuple(due)}, not {row, col}")
    return cell


def _checked_heading(batch: BareSnakeBatch, heading: Any, body: list[int]) -> int:
    arrival = rules.RIGHT if len(body) == 1 else _direction(batch, body[1], body[0])
    if heading is None:
        return arrival
    heading = whole("heading", heading, rules.UP, rules.LEFT)
    if len(body) > 1 and batch.world.neighbours[body[1], heading] != body[0]:
        raise ValueError(f"heading {heading} does not fit the body, whose last move had the heading {arrival}")
    return heading


def _direction(batch: BareSnakeBatch, cell: int, target: int) -> int:
    return batch.world.neighbours[cell].tolist().index(target)


def _at_length(batch: BareSnakeBatch, length: int, walls: np.ndarray | None) -> Start:
    """A win must be sure, so boards on which none is known are refused."""
    board, listed = f"{batch.width} × {batch.height}", batch.world.listed
    if batch.cells > MAX_CELLS:
        raise ValueError(f"length takes boards of up to {MAX_CELLS:,} cells, not {board}; give a position")
    if walls is None:
        return partial(_lay_in_new_maze, batch, length)
    mask = walls.reshape(batch.height, batch.width)
    if batch.kwargs["actions"] == "streets" and not is_whole_blocks(mask):
        raise ValueError("on the streets, no win is known to be sure unless the walls are whole 2 × 2 blocks")
    if min(batch.width, batch.height) == 1 and not batch.wrap and not batch.has_walls:
        if len(listed) or length < batch.cells - 2:
            raise ValueError(
                f"a snake cannot go round a strip of {board}, so length needs random food "
                f"and at least {max(1, batch.cells - 2)} to be sure of a win; give a position"
            )
        return partial(_lay_on_strip, batch, length)
    cycles = _cycles(batch, walls)
    if not cycles.length:
        raise ValueError(f"no win is known to be sure, as {why_no_cycle(mask, batch.wrap)}; give a position")
    if cycles.length < batch.open_cells and batch.site.has_fatal_tail:
        raise ValueError(f"no win is known to be sure on {board} with a fatal tail; give a position")
    if len(listed) and cycles.length < batch.winning_length:
        raise ValueError(f"no win is known to be sure where listed food fills {board}; give a position")
    return partial(_lay_on_cycle, batch, cycles, length)


def _cycles(batch: BareSnakeBatch, walls: np.ndarray) -> RandomCycles:
    return RandomCycles(walls.reshape(batch.height, batch.width), batch.wrap, batch.kwargs["actions"] == "streets")


def _lay_in_new_maze(batch: BareSnakeBatch, length: int, i: int) -> None:
    _lay_on_cycle(batch, _cycles(batch, batch.walls_of([i])[0]), length, i)


def _lay_on_cycle(batch: BareSnakeBatch, cycles: RandomCycles, length: int, i: int) -> None:
    """A snake that keeps to the cycle always has room, and comes to any food."""
    backwards = cycles.draw(batch.world.games, i)[::-1].tolist()
    _lay(batch, backwards[:length], None, _direction(batch, backwards[1], backwards[0]), i)


def _lay_on_strip(batch: BareSnakeBatch, length: int, i: int) -> None:
    """The tail is at one end, and the food is next to the head."""
    cells = list(range(batch.cells))
    if below(batch.world.games, i, 2):
        cells.reverse()
    _lay(batch, cells[:length][::-1], cells[length], _direction(batch, cells[0], cells[1]), i)


def _lay(batch: BareSnakeBatch, body: list[int], food: int | None, heading: int, i: int) -> None:
    batch.place(i, body, body[0] if food is None else food, heading)
    batch.world.games["hunger"][i] = 0
    if food is None:
        _place_food(batch.world, np.int64(i))


@kernel
def _place_food(world: rules.World, i: Any) -> None:
    rules.place_food(world, i)
