"""Snakes and Ladders as a picture."""

from functools import lru_cache
from typing import Any

import numpy as np
from PIL import Image

from snake_env.core.canvas import BLUE, INK, ORANGE, PAPER, SKY, VERMILION, WHITE, YELLOW, Canvas, Colour, blend
from snake_env.ladders.board import Board
from snake_env.ladders.rules import FINISHES, NEVER, landing
from snake_env.ladders.solver.route import Route
from snake_env.ladders.text import layout, place

SIDE, MARGIN, FOOTER, MAX_SIZE = 600, 12, 44, 40_000
SAND, WOOD = (238, 229, 208), (176, 116, 28)
SKINS = (BLUE, (0, 128, 140), (70, 84, 170))


def square_pixels(size: int) -> int:
    """The side of a square, on a board of this many."""
    if size > MAX_SIZE:
        raise ValueError(f"a board of {size:,} squares is too large to draw: the limit is {MAX_SIZE:,}")
    _, columns = layout(size)
    return min(max(SIDE // columns, min(30, 4000 // columns)), 120)


def _canvas(size: int, base: Colour | Image.Image) -> tuple[Canvas, int]:
    (rows, columns), unit = layout(size), square_pixels(size)
    across, down = max(columns * unit + 2 * MARGIN, 320), rows * unit + 2 * MARGIN + FOOTER
    pixels = across + -across % 16, down + -down % 16
    return Canvas(pixels, unit, ((pixels[0] - columns * unit) // 2, MARGIN), base), unit


def centre(square: int, size: int) -> np.ndarray:
    """Square 0, off the board, lies under square 1."""
    if square == 0:
        return np.array([0.5, layout(size)[0] + min(0.45, 0.045 * layout(size)[1])])
    return np.array(place(square, size)[::-1]) + 0.5


@lru_cache(maxsize=20)
def _painted(board: Board) -> Image.Image:
    canvas, _ = _canvas(board.size, INK)
    squares = {square: centre(square, board.size) for square in range(1, board.size + 1)}
    for square, (x, y) in squares.items():
        colour = YELLOW if square == board.size else PAPER if square % 2 else SAND
        colour = blend(colour, SKY, 0.4) if square in board.snakes else colour
        colour = blend(colour, ORANGE, 0.35) if square in board.ladders else colour
        canvas.box((x - 0.5, y - 0.5), (x + 0.5, y + 0.5), colour)
    for foot, top in board.ladders.items():
        _draw_ladder(canvas, squares[foot], squares[top])
    girth = 0.1 if len(board.snakes) <= 0.15 * board.size else 0.065
    for k, (head, tail) in enumerate(board.snakes.items()):
        _draw_snake(canvas, squares[head], centre(tail, board.size), girth, SKINS[k % len(SKINS)])
    for square, at in squares.items():
        canvas.text(at - (0.44, 0.45), str(square), 0.25 if board.size < 400 else 0.32, INK, "la", PAPER)
    return canvas.image


def _axes(start: np.ndarray, end: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
    length = float(np.hypot(*(end - start)))
    along = (end - start) / length
    return length, along, np.array([-along[1], along[0]])


def _draw_ladder(canvas: Canvas, foot: np.ndarray, top: np.ndarray) -> None:
    length, along, across = _axes(foot, top)
    for distance in np.linspace(0.1, length - 0.1, round(length / 0.27) + 1):
        rung = foot + distance * along
        canvas.stroke(rung - 0.13 * across, rung + 0.13 * across, 0.045, ORANGE)
    for rail in -0.14 * across, 0.14 * across:
        canvas.stroke(foot + rail, top + rail, 0.06, WOOD)


def _draw_snake(canvas: Canvas, head: np.ndarray, tail: np.ndarray, girth: float, skin: Colour) -> None:
    length, along, across = _axes(head, tail)
    shares = np.linspace(0, 1, int(length * 10) + 8)
    sway = 0.17 * np.sin(shares * np.pi * (round(length / 1.1) + 1)) * np.minimum(1, shares * length * 2)
    spine = head + np.outer(shares * length, along) + np.outer(sway, across)
    widths = 2 * girth * np.minimum(1, 0.2 + 2.2 * (1 - shares))
    for rim, colour in (0.04, PAPER), (0, skin):
        for k in range(len(spine) - 1):
            canvas.stroke(spine[k], spine[k + 1], widths[k] + rim, colour)
    for spot, width in zip(spine[4::3], widths[4::3], strict=True):
        canvas.disc(spot, width / 5, blend(skin, WHITE, 0.55))
    canvas.stroke(head, head - 0.3 * along, 0.03, VERMILION)
    canvas.stroke(head - 0.05 * along, head + 0.06 * along, 0.12 + 2 * girth, skin)
    for side in -0.075 * across, 0.075 * across:
        canvas.disc(head + side - 0.03 * along, 0.055, WHITE)
        canvas.disc(head + side - 0.045 * along, 0.03, INK)


def _draw_roll(canvas: Canvas, board: Board, square: int, roll: int, rest: int, label: bool) -> None:
    """An arrow to where the roll lands, and a dotted line along any jump from there."""
    landed = landing(board.size, FINISHES.index(board.finish), square, roll)
    start, middle, end = (centre(each, board.size) for each in (square, rest if landed == NEVER else landed, rest))
    if (middle != end).any():
        for dot in np.linspace(middle, end, round(np.hypot(*(end - middle)) / 0.2) + 2):
            canvas.disc(dot, 0.075, WHITE)
            canvas.disc(dot, 0.055, VERMILION)
    if (start != middle).any():
        canvas.arrow(start, middle, 0.13, WHITE)
        canvas.arrow(start, middle - 0.05 * _axes(start, middle)[1], 0.085, VERMILION)
        if label:
            canvas.disc(0.6 * start + 0.4 * middle, 0.2, VERMILION)
            canvas.text(0.6 * start + 0.4 * middle, str(roll), 0.28, WHITE, "mm")


def _finish(canvas: Canvas, board: Board, unit: int, caption: str) -> Image.Image:
    rows, columns = layout(board.size)
    right = (columns + max(columns, 296 / unit)) / 2
    canvas.text((right, rows + (MARGIN + FOOTER) / 2 / unit), caption, 17 / unit, PAPER, "rm")
    return canvas.finish()


def draw(board: Board, route: Route | None = None) -> Image.Image:
    canvas, unit = _canvas(board.size, _painted(board))
    if route is None:
        return _finish(canvas, board, unit, "")
    for roll, square, rest in zip(route.rolls, route.squares, route.squares[1:], strict=False):
        _draw_roll(canvas, board, square, roll, rest, label=True)
    return _finish(canvas, board, unit, f"fewest rolls: {len(route.rolls)}")


def picture(board: Board, game: Any) -> np.ndarray:
    """The board with a game's token and its last roll."""
    canvas, unit = _canvas(board.size, _painted(board))
    caption = f"square {game.square}   rolls {game.moves}"
    if game.roll != NEVER:
        _draw_roll(canvas, board, int(game.previous), int(game.roll), int(game.square), label=False)
        caption = f"rolled {game.roll}   {caption}"
    for radius, colour in (0.27, INK), (0.235, WHITE), (0.18, VERMILION):
        canvas.disc(centre(int(game.square), board.size), radius, colour)
    return np.array(_finish(canvas, board, unit, caption))
