"""Searches for a cycle through the open cells of any map.

Colour the map as a chessboard. Each *link* joins two neighbours, and so one cell of each colour. Giving every cell
two links is a flow between the colours, and makes loops. Two loops that run side by side can then be joined into one.
The effort is counted in cells looked at, and the chance is seeded, so every machine finds the same cycle.
"""

import random
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np

from snake_env.snake.rules import DOWN, RIGHT, neighbour_table

MAX_CELLS = 2**14
MOST_WORK, WORK_A_CELL = 400_000, 2_000
ROUNDS = 30
"""How often the loops are joined and shaken before the search begins afresh."""

Pair = tuple[int, int]
Square = tuple[int, int, int, int]


class OutOfWorkError(Exception):
    pass


class Chessboard:
    """The open cells of a map. The *light* colour is the one that has more of them, if either has."""

    def __init__(self, walls: np.ndarray, wrap: bool) -> None:
        height, width = walls.shape
        self.cells: list[int] = np.flatnonzero(~walls).tolist()
        is_open, table = [*(~walls).ravel().tolist(), False], neighbour_table(width, height, wrap).tolist()
        touching = {
            cell: sorted({each for each in table[cell] if is_open[each] and each != cell}) for cell in self.cells
        }
        self.dead_ends = [cell for cell in self.cells if len(touching[cell]) < 2]

        colours = (np.indices(walls.shape).sum(axis=0) % 2).ravel()
        counts = np.bincount(colours[self.cells], minlength=2)
        self.is_light: list[bool] = (colours == counts.argmax()).tolist()
        self.over = int(counts.max() - counts.min())
        self.beside = {
            cell: [each for each in touching[cell] if self.is_light[each] != self.is_light[cell]] for cell in self.cells
        }
        # Where an odd side wraps, cells of one colour touch.
        pairs = [(cell, each) for cell in self.cells for each in touching[cell] if cell < each]
        self.seams = [(cell, each) for cell, each in pairs if each not in self.beside[cell]]
        self.squares: list[Square] = []
        for cell in self.cells:
            right, down = table[cell][RIGHT], table[cell][DOWN]
            if right in self.beside[cell] and down in self.beside[cell] and is_open[table[right][DOWN]]:
                self.squares.append((cell, right, table[right][DOWN], down))


def why_no_cycle(walls: np.ndarray, wrap: bool) -> str:
    """Half a sentence, for a map on which `find_cycle` finds none."""
    if walls.size > MAX_CELLS:
        return f"no cycle is searched for on a map of more than {MAX_CELLS:,} cells"
    board, reasons = Chessboard(walls, wrap), []
    if board.dead_ends:
        reasons.append(f"the cell {divmod(board.dead_ends[0], walls.shape[1])} is a dead end")
    if board.over > 1 and not board.seams:
        reasons.append(f"coloured as a chessboard, the map has {board.over} more cells of one colour than of the other")
    if not reasons:
        return "the search found no cycle through all the open cells, though there may be one"
    return f"{', and '.join(reasons)}, so no cycle passes through all the open cells"


def find_cycle(walls: np.ndarray, wrap: bool, path: tuple[int, ...] = ()) -> tuple[list[int], Pair | None]:
    """The cells in order, or none; and the spare and its twin, if one cell is over. It holds `path`, either way."""
    if walls.size > MAX_CELLS or (board := Chessboard(walls, wrap)).dead_ends:
        return [], None
    links = Links(board)
    try:
        for _ in links.beginnings(path):
            for _ in range(ROUNDS):
                loops = links.joined_loops()
                if len(loops) == 1:
                    return links.loops()[0], links.stand_in
                links.shake(loops)
    except OutOfWorkError:
        pass
    return [], None


class Links:
    def __init__(self, board: Chessboard) -> None:
        self._board, self._chance = board, random.Random(0)
        self._work = min(MOST_WORK, WORK_A_CELL * len(board.cells))
        self._links: dict[int, list[int]] = {cell: [] for cell in board.cells}
        self._fixed: set[Pair] = set()
        self.stand_in: Pair | None = None

    def beginnings(self, path: tuple[int, ...]) -> Iterator[None]:
        """Gives every cell two links, in ever new ways. It stops at once where that cannot be done."""
        board = self._board
        if not self._fill():
            return
        filled = self._links
        # Only a light cell from which the lack of a link can be passed on can do without one.
        can_spare = self._reach([cell for cell in board.cells if len(filled[cell]) < 2])[0]
        seams = [seam for seam in board.seams if all(board.is_light[cell] for cell in seam)]
        corners = [square[k:] + square[:k] for square in board.squares for k in range(4) if square[k] in can_spare]
        corners = [square for square in corners if board.is_light[square[0]] and square[0] not in path]
        while True:
            self._spend(len(board.cells))
            self._links = {cell: others.copy() for cell, others in filled.items()}
            self._fixed, self.stand_in = set(), None
            if not all(self._force(*link) for link in pairwise(path)):
                return
            if len(seams) >= board.over:  # A link between two light cells makes up for one that is over.
                is_ready = all(self._force(*seam) for seam in self._shuffled(seams)[: board.over])
            elif board.over == 1 and corners and not board.seams:
                is_ready = self._leave_out(corners[self._below(len(corners))])
            else:
                return
            if is_ready and self._fill():
                yield

    def loops(self) -> list[list[int]]:
        self._spend(len(self._links))
        found, seen = [], set()
        for first in self._links:
            if first in seen:
                continue
            loop = [first, self._links[first][0]]
            while loop[-1] != first:
                one, other = self._links[loop[-1]]
                loop.append(other if one == loop[-2] else one)
            found.append(loop[:-1])
            seen.update(loop)
        return found

    def joined_loops(self) -> list[list[int]]:
        """Where two loops have the opposite sides of a square, they swap those for its other two sides."""
        loops = self.loops()
        loop_of = {cell: loop for loop in loops for cell in loop}
        self._spend(len(self._board.squares))
        for square in self._board.squares:
            for a, b, c, d in square, square[1:] + square[:1]:
                if self._is_loose(a, b) and self._is_loose(c, d) and loop_of[a] is not loop_of[c]:
                    self._unlink(a, b)
                    self._unlink(c, d)
                    self._link(a, d)
                    self._link(b, c)
                    smaller, larger = sorted((loop_of[a], loop_of[c]), key=len)
                    loop_of.update(dict.fromkeys(smaller, larger))
                    larger += smaller
                    smaller.clear()
        return [loop for loop in loops if loop]

    def shake(self, loops: list[list[int]]) -> None:
        """Link each loop but the longest to some cell outside it, and mend what that breaks."""
        for loop in sorted(loops, key=len)[:-1]:
            self._spend(len(loop))
            inside = set(loop)
            ways_out = [(cell, each) for cell in loop for each in self._board.beside[cell] if each not in inside]
            ways_out = [way for way in ways_out if way[1] in self._links]
            if not ways_out:
                continue
            cell, other = ways_out[self._below(len(ways_out))]
            fixed, upset = self._fixed.copy(), [*self._links[cell], *self._links[other]]
            if self._force(cell, other):
                self._fill(upset)
            self._fixed = fixed
            self._fill(upset)

    def _leave_out(self, square: tuple[int, ...]) -> bool:
        """Its first cell becomes the spare. The twin lies opposite, and is linked to the two that they both touch."""
        spare, before, twin, after = square
        for other in self._links[spare].copy():
            self._unlink(spare, other)
        del self._links[spare]
        self.stand_in = spare, twin
        return self._force(twin, before) and self._force(twin, after)

    def _force(self, cell: int, other: int) -> bool:
        """Link two cells for good, at the cost of other links. False if they have none that may go."""
        if other not in self._links[cell]:
            full = [end for end in (cell, other) if len(self._links[end]) == 2]
            loose = [[each for each in self._links[end] if self._is_loose(end, each)] for end in full]
            if not all(loose):
                return False
            for end, choices in zip(full, loose, strict=True):
                self._unlink(end, choices[self._below(len(choices))])
            self._link(cell, other)
        self._fixed |= {(cell, other), (other, cell)}
        return True

    def _fill(self, cells: list[int] | None = None) -> bool:
        """Give two links to each dark cell, of these or of all. False if that cannot be done."""
        for cell in list(self._links) if cells is None else cells:
            while not self._board.is_light[cell] and len(self._links[cell]) < 2:
                asked_by, last = self._reach([cell])
                if last is None:
                    return False
                asker, taken = last
                self._link(asker, taken)
                while (step := asked_by[asker]) is not None:
                    self._unlink(asker, step[1])
                    self._link(*step)
                    asker = step[0]
        return True

    def _reach(self, lacking: list[int]) -> tuple[dict[int, Pair | None], Pair | None]:
        """A cell that lacks a link can take one from a neighbour, whose partner then lacks one, and so on.

        Returns the cells to which the lack can pass, each with the new link that would pass it on to them; and the new
        link that ends the shortest such chain, if any neighbour has room for one.
        """
        asked_by: dict[int, Pair | None] = dict.fromkeys(lacking)
        waiting = lacking.copy()
        for asker in waiting:
            self._spend(1)
            for taken in self._board.beside[asker]:
                if taken in self._links[asker] or taken not in self._links:
                    continue
                if len(self._links[taken]) < 2:
                    return asked_by, (asker, taken)
                for partner in self._links[taken]:
                    if partner not in asked_by and (taken, partner) not in self._fixed:
                        asked_by[partner] = asker, taken
                        waiting.append(partner)
        return asked_by, None

    def _is_loose(self, cell: int, other: int) -> bool:
        return other in self._links.get(cell, ()) and (cell, other) not in self._fixed

    def _link(self, cell: int, other: int) -> None:
        self._links[cell].append(other)
        self._links[other].append(cell)

    def _unlink(self, cell: int, other: int) -> None:
        self._links[cell].remove(other)
        self._links[other].remove(cell)

    def _spend(self, work: int) -> None:
        self._work -= work
        if self._work < 0:
            raise OutOfWorkError

    def _below(self, count: int) -> int:
        """Python promises only of `random` itself that it stays the same in every version."""
        return int(self._chance.random() * count)

    def _shuffled(self, things: list[Any]) -> list[Any]:
        return sorted(things, key=lambda thing: self._chance.random())
