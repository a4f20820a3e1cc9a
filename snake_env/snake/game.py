"""The rules of Snake in plain Python. The compiled rules are tested against this class."""

from collections import deque
from collections.abc import Iterable, Sequence

from snake_env.core.checks import brief, flag, items, one_of, whole

Cell = tuple[int, int]
STEPS = {"U": (-1, 0), "R": (0, 1), "D": (1, 0), "L": (0, -1)}


def cells_on_board(name: str, cells: Iterable[Sequence[int]], width: int, height: int) -> list[Cell]:
    checked = []
    for cell in items(name, cells):
        row, col = items(f"each (row, col) of {name}", cell, 2)
        where = f"of {name} {brief(cell)}"
        checked.append((whole(f"the row {where}", row, 0, height - 1), whole(f"the col {where}", col, 0, width - 1)))
    return checked


class SnakeGame:
    """Snake with a given list of food. A move is O(1), and memory follows the snake, not the board.

    Args:
        width: The number of columns.
        height: The number of rows. The snake starts at (0, 0), top left, with length 1.
        food: The (row, col) of each food, in the order in which they appear.
        wrap: Whether opposite edges join. Otherwise they are walls.
    """

    def __init__(self, width: int, height: int, food: Iterable[Sequence[int]], wrap: bool = False) -> None:
        self._width, self._height = whole("width", width, 1), whole("height", height, 1)
        self._wrap = flag("wrap", wrap)
        self._food = deque(cells_on_board("food", food, self._width, self._height))
        self._body: deque[Cell] = deque([(0, 0)])
        self._occupied = {(0, 0)}
        self._over = False

    @property
    def body(self) -> tuple[Cell, ...]:
        """The snake's cells, head first."""
        return tuple(self._body)

    def move(self, direction: str) -> int:
        """Move "U", "R", "D" or "L". Returns the food eaten so far, or -1 at game over and ever after."""
        down, right = STEPS[one_of("a move", direction, STEPS)]
        row, col = self._body[0][0] + down, self._body[0][1] + right
        if self._wrap:
            row, col = row % self._height, col % self._width
        head = (row, col)

        eats = bool(self._food) and head == self._food[0]
        follows_tail = head == self._body[-1] and not eats
        hits_wall = not (0 <= row < self._height and 0 <= col < self._width)
        if self._over or hits_wall or (head in self._occupied and not follows_tail):
            self._over = True
            return -1

        if eats:
            self._food.popleft()
        else:
            self._occupied.remove(self._body.pop())
        self._body.appendleft(head)
        self._occupied.add(head)
        return len(self._body) - 1
