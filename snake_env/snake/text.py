"""Snake for a terminal. The body is a line, so its order can be read without colour."""

from collections.abc import Iterable
from typing import Any

from snake_env.snake.game import STEPS, Cell

HEADS = "▲▶▼◀"
# By the sides that a cell joins, as bits: up 1, right 2, down 4, left 8.
JOINTS = " ╹╺┗╻┃┏┣╸┛━┻┓┫┳╋"


def direction_between(cell: Cell, other: Cell, width: int, height: int) -> int:
    """The direction from `cell` to its neighbour `other`, which may lie across an edge."""
    steps = list(STEPS.values())
    offset = (other[0] - cell[0], other[1] - cell[1])
    if offset in steps:
        return steps.index(offset)
    return [(down % height, right % width) for down, right in steps].index((offset[0] % height, offset[1] % width))


def text(position: Any, walls: Iterable[Cell], width: int, height: int, wrap: bool) -> str:
    body, food, heading = position
    rows = [["· "] * width for _ in range(height)]
    for row, col in walls:
        rows[row][col] = "██"
    if food is not None:
        rows[food[0]][food[1]] = "● "
    for k, cell in enumerate(body):
        beside = body[max(k - 1, 0) : k] + body[k + 1 : k + 2]
        sides = sum({1 << direction_between(cell, other, width, height) for other in beside})
        rows[cell[0]][cell[1]] = (JOINTS[sides] if k else HEADS[heading]) + ("━" if sides & 2 else " ")
    across, down = "╌╎" if wrap else "─│"
    edge = across * (2 * width + 1)
    return "\n".join([f"┌{edge}┐", *(f"{down} {''.join(line)}{down}" for line in rows), f"└{edge}┘"]) + "\n"
