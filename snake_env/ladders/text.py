"""Where each square lies on the page, and the board for a terminal."""

import math

from snake_env.ladders.board import Board
from snake_env.ladders.rules import NEVER


def layout(size: int) -> tuple[int, int]:
    """Rows and columns: as near a square as the size allows, with the top row perhaps part empty."""
    columns = math.isqrt(size - 1) + 1
    return -(-size // columns), columns


def place(square: int, size: int) -> tuple[int, int]:
    """(row from the top, column) of a square: 1 is bottom left, and rows alternate direction."""
    rows, columns = layout(size)
    height, along = divmod(square - 1, columns)
    return rows - 1 - height, columns - 1 - along if height % 2 else along


def text(board: Board, token: int, roll: int) -> str:
    rows, columns = layout(board.size)
    width = 2 * len(str(board.size)) + 2
    cells = [[""] * columns for _ in range(rows)]
    for square in range(1, board.size + 1):
        label = f"[{square}]" if square == token else str(square)
        if square in board.snakes:
            label += f"↓{board.snakes[square]}"
        if square in board.ladders:
            label += f"↑{board.ladders[square]}"
        row, col = place(square, board.size)
        cells[row][col] = label
    status = f"square {token}" + ("" if roll == NEVER else f", after a roll of {roll}")
    return "\n".join([*(" ".join(cell.center(width) for cell in row).rstrip() for row in cells), status]) + "\n"
