"""How much room each move leads into, for the "flood" observation.

A kernel has no memory of its own, so the search leaves its marks in the game's grid, and then rubs them out.
It stops once it has counted as many cells as the snake has, so its cost does not depend on the size of the board.
"""

from snake_env.core.compile import int64, routine, rule
from snake_env.snake.rules import BLOCK, EMPTY, World, is_free, length_of, opposite

FIRST_MARK = BLOCK + 1
"""Marks the cell where a search began."""
MARK = FIRST_MARK + 1
"""Marks each further cell. The direction of the cell from which it was reached is added."""
NOWHERE = -1


@rule
def _first_unmarked(world: World, i: int, cell: int) -> int:
    for way in range(4):
        if world.grid[i, world.neighbours[cell, way]] == EMPTY:
            return way
    return NOWHERE


@rule
def _first_reached_from(world: World, i: int, cell: int) -> int:
    for way in range(4):
        if world.grid[i, world.neighbours[cell, way]] == MARK + opposite(way):
            return way
    return NOWHERE


@rule
def _mark_from(world: World, i: int, start: int, most: int) -> int:
    """Mark the empty cells that can be reached from `start`, depth first, and return their number, up to `most`."""
    cell, count = int64(start), 1
    world.grid[i, cell] = FIRST_MARK
    while count < most:
        way = _first_unmarked(world, i, cell)
        if way != NOWHERE:
            cell, count = int64(world.neighbours[cell, way]), count + 1
            world.grid[i, cell] = MARK + opposite(way)
        elif cell == start:
            break
        else:
            cell = int64(world.neighbours[cell, world.grid[i, cell] - MARK])
    return count


@rule
def _rub_out(world: World, i: int, start: int) -> None:
    cell = int64(start)
    while world.grid[i, start] != EMPTY:
        way = _first_reached_from(world, i, cell)
        if way != NOWHERE:
            cell = int64(world.neighbours[cell, way])
            continue
        way_back = int64(world.grid[i, cell]) - MARK
        world.grid[i, cell] = EMPTY
        if cell != start:
            cell = int64(world.neighbours[cell, way_back])


@routine
def room_from(world: World, i: int, cell: int) -> int:
    """The free cells that can be reached from `cell`, itself included, up to the snake's length. 0 if it is fatal."""
    if not is_free(world, i, cell):
        return 0
    game = world.games[i]
    tail_code = world.grid[i, game.tail]
    if is_free(world, i, game.tail):
        world.grid[i, game.tail] = EMPTY
    count = _mark_from(world, i, cell, length_of(world, i))
    _rub_out(world, i, cell)
    world.grid[i, game.tail] = tail_code
    return count


@rule
def may_part(world: World, i: int, ahead: int, right: int, left: int) -> bool:
    """Whether these three cells beside the head may lead into different rooms. Mostly their corners join them."""
    if not is_free(world, i, ahead):
        return is_free(world, i, right) and is_free(world, i, left)
    for side in right, left:
        if is_free(world, i, side) and not is_free(world, i, world.neighbours[side, world.games[i].heading]):
            return True
    return False
