"""Snakes and Ladders as a picture."""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
from PIL import Image

from snake_env.core.canvas import (
    BLUE,
    CENTRE,
    INK,
    ORANGE,
    PAPER,
    SKY,
    VERMILION,
    WHITE,
    YELLOW,
    Canvas,
    Colour,
    Point,
    blend,
    lettering,
    new_piece,
    padded,
    piece,
    text_width,
)
from snake_env.ladders.board import Board
from snake_env.ladders.rules import FINISHES, NEVER, landing
from snake_env.ladders.solver.route import Route
from snake_env.ladders.text import layout, place

SIDE, MARGIN, FOOTER, MAX_SIZE, TEXT_SIZE, MIN_WIDTH = 600, 12, 44, 40_000, 17, 320
SAND, WOOD = (238, 229, 208), (176, 116, 28)
SKINS = (BLUE, (0, 128, 140), (70, 84, 170))
DOT_SPACING = 0.2
LONGEST_KEPT_REACH = 4
"""The arrows of a die with huge faces are too many and too large to keep."""


def square_pixels(size: int) -> int:
    """The side of a square, on a board of this many."""
    if size > MAX_SIZE:
        raise ValueError(f"a board of {size:,} squares is too large to draw: the limit is {MAX_SIZE:,}")
    _, columns = layout(size)
    return min(max(SIDE // columns, min(30, 4000 // columns)), 120)


def _frame(size: int) -> tuple[tuple[int, int], int, int]:
    """The picture's size, a square's side and the board's left edge."""
    (rows, columns), unit = layout(size), square_pixels(size)
    across, down = max(columns * unit + 2 * MARGIN, MIN_WIDTH), rows * unit + 2 * MARGIN + FOOTER
    pixels = padded(across, down)
    return pixels, unit, (pixels[0] - columns * unit) // 2


def centre(square: int, size: int) -> np.ndarray:
    """Square 0, off the board, lies under square 1."""
    if square == 0:
        return np.array([0.5, layout(size)[0] + min(0.45, 0.045 * layout(size)[1])])
    return np.array(place(square, size)[::-1]) + 0.5


def _draw_digit(canvas: Canvas, digit: str, height: float, colour: Colour, halo: Colour | None) -> None:
    canvas.text((-0.44, -0.45), digit, height, colour, "la", halo)


def _number_the_squares(image: Image.Image, size: int) -> None:
    """All of a number's halos go first, so that none covers the digit before it."""
    (_, unit, left), height = _frame(size), 0.25 if size < 400 else 0.32
    advance = text_width("0", round(height * unit))
    for square in range(1, size + 1):
        row, column = place(square, size)
        for colours in (PAPER, PAPER), (INK, None):
            for k, digit in enumerate(str(square)):
                drawn, right, down = piece(unit, unit, _draw_digit, digit, height, *colours)
                image.paste(drawn, (left + column * unit + k * advance + right, MARGIN + row * unit + down), drawn)


@lru_cache(maxsize=20)
def _painted(board: Board) -> Image.Image:
    pixels, unit, left = _frame(board.size)
    canvas = Canvas(pixels, unit, (left, MARGIN), INK)
    squares = {square: centre(square, board.size) for square in range(1, board.size + 1)}
    for square, at in squares.items():
        x, y = at.tolist()
        colour = YELLOW if square == board.size else PAPER if square % 2 else SAND
        colour = blend(colour, SKY, 0.4) if square in board.snakes else colour
        colour = blend(colour, ORANGE, 0.35) if square in board.ladders else colour
        canvas.box((x - 0.5, y - 0.5), (x + 0.5, y + 0.5), colour)
    for foot, top in board.ladders.items():
        _draw_ladder(canvas, squares[foot], squares[top])
    girth = 0.1 if len(board.snakes) <= 0.15 * board.size else 0.065
    for k, (head, tail) in enumerate(board.snakes.items()):
        _draw_snake(canvas, squares[head], centre(tail, board.size), girth, SKINS[k % len(SKINS)])
    image = canvas.finish()
    _number_the_squares(image, board.size)
    return image


def _axes(start: np.ndarray, end: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
    length = float(np.hypot(*(end - start)))
    along = (end - start) / length
    return length, along, np.array([-along[1], along[0]])


def _draw_ladder(canvas: Canvas, foot: np.ndarray, top: np.ndarray) -> None:
    length, along, across = _axes(foot, top)
    rungs = foot + np.outer(np.linspace(0.1, length - 0.1, round(length / 0.27) + 1), along)
    for ends in zip((rungs - 0.13 * across).tolist(), (rungs + 0.13 * across).tolist(), strict=True):
        canvas.line(ends, 0.045, ORANGE)
    for rail in -0.14 * across, 0.14 * across:
        canvas.stroke(foot + rail, top + rail, 0.06, WOOD)


def _draw_snake(canvas: Canvas, head: np.ndarray, tail: np.ndarray, girth: float, skin: Colour) -> None:
    length, along, across = _axes(head, tail)
    shares = np.linspace(0, 1, int(length * 10) + 8)
    sway = 0.17 * np.sin(shares * np.pi * (round(length / 1.1) + 1)) * np.minimum(1, shares * length * 2)
    spine = head + np.outer(shares * length, along) + np.outer(sway, across)
    widths = 2 * girth * np.minimum(1, 0.2 + 2.2 * (1 - shares))
    forwards = np.gradient(spine, axis=0)
    sideways = forwards[:, ::-1] * (-1, 1) / np.hypot(*forwards.T)[:, None]
    for rim, colour in (0.04, PAPER), (0, skin):
        edge = sideways * (widths[:, None] + rim) / 2
        canvas.polygon(np.vstack([spine + edge, (spine - edge)[::-1]]).tolist(), colour)
        canvas.disc(tail, (widths[-1] + rim) / 2, colour)
    spots = blend(skin, WHITE, 0.55)
    for spot, width in zip(spine[4::3].tolist(), widths[4::3].tolist(), strict=True):
        canvas.disc(spot, width / 5, spots)
    canvas.stroke(head, head - 0.3 * along, 0.03, VERMILION)
    canvas.stroke(head - 0.05 * along, head + 0.06 * along, 0.12 + 2 * girth, skin)
    for side in -0.075 * across, 0.075 * across:
        canvas.disc(head + side - 0.03 * along, 0.055, WHITE)
        canvas.disc(head + side - 0.045 * along, 0.03, INK)


def _draw_dot(canvas: Canvas) -> None:
    canvas.disc(CENTRE, 0.075, WHITE)
    canvas.disc(CENTRE, 0.055, VERMILION)


def _draw_arrow(canvas: Canvas, half: Point) -> None:
    """From `half` before the centre to as far after it."""
    start, end = -np.array(half), np.array(half)
    canvas.arrow(start, end, 0.13, WHITE)
    canvas.arrow(start, end - 0.05 * _axes(start, end)[1], 0.085, VERMILION)


def _draw_label(canvas: Canvas, roll: int) -> None:
    canvas.disc(CENTRE, 0.2, VERMILION)
    canvas.text(CENTRE, str(roll), 0.28, WHITE, "mm")


def _draw_token(canvas: Canvas) -> None:
    for radius, colour in (0.27, INK), (0.235, WHITE), (0.18, VERMILION):
        canvas.disc(CENTRE, radius, colour)


class _Scene:
    """A copy of the painted board, on which pieces are pasted."""

    def __init__(self, board: Board) -> None:
        self._board, self._image = board, _painted(board).copy()
        _, self._unit, self._left = _frame(board.size)

    def put(self, at: Any, draw: Callable[..., None], *details: Any, reach: int = 0) -> None:
        """`reach` counts the squares by which the piece may stick out of its own."""
        unit, (x, y) = self._unit, at
        make = piece if reach <= LONGEST_KEPT_REACH else new_piece
        drawn, right, down = make(unit, reach * unit, draw, *details)
        corner = self._left + round((x - 0.5) * unit) + right, MARGIN + round((y - 0.5) * unit) + down
        self._image.paste(drawn, corner, drawn)

    def put_roll(self, square: int, roll: int, rest: int, label: bool) -> None:
        """An arrow to where the roll lands, and a dotted line along any jump from there."""
        size = self._board.size
        landed = landing(size, FINISHES.index(self._board.finish), square, roll)
        landed = rest if landed == NEVER else landed
        start, middle = centre(square, size), centre(landed, size)
        if landed != rest:
            end = centre(rest, size)
            for dot in np.linspace(middle, end, round(math.dist(middle, end) / DOT_SPACING) + 2).tolist():
                self.put(dot, _draw_dot)
        if landed != square:
            half = tuple(((middle - start) / 2).tolist())
            self.put(((start + middle) / 2).tolist(), _draw_arrow, half, reach=math.ceil(max(map(abs, half))))
            if label:
                self.put(0.6 * start + 0.4 * middle, _draw_label, roll)

    def finish(self, caption: list[str]) -> Image.Image:
        rows, columns = layout(self._board.size)
        right = (self._image.width + max(columns * self._unit, MIN_WIDTH - 2 * MARGIN)) // 2
        for words in reversed(caption):
            drawn = lettering(words, TEXT_SIZE, PAPER, 2 * MARGIN)
            right -= drawn.width
            self._image.paste(drawn, (right, rows * self._unit + MARGIN + FOOTER // 2 - 4))
        return self._image


def draw(board: Board, route: Route | None = None) -> Image.Image:
    scene = _Scene(board)
    if route is None:
        return scene.finish([])
    for roll, square, rest in zip(route.rolls, route.squares, route.squares[1:], strict=False):
        scene.put_roll(square, roll, rest, label=True)
    return scene.finish([f"fewest rolls: {len(route.rolls)}"])


def picture(board: Board, game: Any) -> np.ndarray:
    """The board with a game's token and its last roll."""
    scene, square, roll = _Scene(board), int(game["square"]), int(game["roll"])
    caption = ["square ", *str(square), "   rolls ", *str(game["moves"])]
    if roll != NEVER:
        scene.put_roll(int(game["previous"]), roll, square, label=False)
        caption = [f"rolled {roll}   ", *caption]
    scene.put(centre(square, board.size).tolist(), _draw_token)
    return np.array(scene.finish(caption))
