"""What the built-in players must know of a board: its walls, and the cycle that an episode starts on."""

import numpy as np

from snake_env.snake import (
    NO_SPARE,
    Cycle,
    SnakeBatch,
    cycle_along,
    cycle_among,
    is_whole_blocks,
    opposite,
    why_no_cycle,
)

BOARD = ("width", "height", "wrap", "walls", "wall_share")
"""The arguments that shape the board."""
NO_CYCLE = Cycle(np.zeros(0, np.int64), NO_SPARE, NO_SPARE)


def has_loose_walls(batch: SnakeBatch) -> bool:
    """Whether there are walls that the streets do not go round, as they do round whole blocks."""
    has_even_sides = batch.width % 2 == 0 and batch.height % 2 == 0
    return bool(batch.site.mask.any()) and not (has_even_sides and is_whole_blocks(batch.site.mask))


def starting_cycle(batch: SnakeBatch, walls: np.ndarray | None = None) -> Cycle:
    """A cycle that a new game can set out on with its actions. `walls`, a bool for each cell, are a maze's."""
    site, actions = batch.site, batch.kwargs["actions"]
    if actions == "streets" and has_loose_walls(batch):
        return NO_CYCLE
    if site.start_length > 1 and actions == "streets":
        cycle = cycle_among(site.mask, site.wrap)
        return cycle if cycle.runs_along(site.body) else NO_CYCLE
    if site.start_length > 1:
        return cycle_along(site.mask, site.wrap, site.body)
    cycle = cycle_among(site.mask if walls is None else walls.reshape(site.mask.shape), site.wrap)
    if site.start == cycle.spare:
        cycle = Cycle(np.where(cycle.order == cycle.twin, cycle.spare, cycle.order), cycle.twin, cycle.spare)
    beside = batch.world.neighbours[site.start]
    first_step = cycle.following(batch.cells)[site.start]
    if not batch.may_reverse and first_step == beside[opposite(site.heading)] != beside[site.heading]:
        return cycle.reversed()
    return cycle


def why_no_sure_win(batch: SnakeBatch) -> str | None:
    """Half a sentence, where the planner has no cycle that proves a win."""
    site, cycle = batch.site, starting_cycle(batch)
    if len(cycle.order):
        is_one_short = cycle.spare != NO_SPARE and site.has_fatal_tail
        return "every cycle misses a cell, and a snake that fills one meets its fatal tail" if is_one_short else None
    is_on_streets = batch.kwargs["actions"] == "streets"
    if has_loose_walls(batch) and is_on_streets:
        return "the streets go round walls only if those are whole 2 x 2 blocks"
    if len(cycle_among(site.mask, site.wrap).order):
        cycle_wanted = "cycle on the streets" if is_on_streets else "cycle"
        return f"no {cycle_wanted} was found that runs along the snake as it starts"
    return why_no_cycle(site.mask, site.wrap) if has_loose_walls(batch) else None


def has_new_walls(batch: SnakeBatch) -> bool:
    """Whether each game has its own, as in a maze."""
    return batch.has_walls and not batch.site.mask.any()


def any_walls(batch: SnakeBatch, slots: np.ndarray) -> np.ndarray | None:
    """Those that the planner must be shown."""
    return batch.walls_of(slots) if has_new_walls(batch) else None


class WallsSeen:
    """The walls that each slot had when it was last asked about. In a maze they change with every game."""

    def __init__(self, count: int, cells: int) -> None:
        self._walls = np.ones((count, cells), np.bool_)  # No board is all wall.

    def changed(self, slots: np.ndarray, walls: np.ndarray) -> np.ndarray:
        """Note these, and return the rows of those that are new."""
        rows = np.flatnonzero((self._walls[slots] != walls).any(axis=1))
        self._walls[slots[rows]] = walls[rows]
        return rows


def has_streets(batch: SnakeBatch) -> bool:
    """Whether the streets pass through every open cell, and keep a way out open from the start."""
    starts_against_them = batch.start_length > 1 and batch.site.start // batch.width % 2 == 1
    if starts_against_them or batch.site.has_fatal_tail:
        return False
    return batch.width % 2 == 0 and batch.height % 2 == 0 and not has_loose_walls(batch)
