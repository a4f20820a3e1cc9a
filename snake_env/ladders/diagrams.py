"""Values and policies on a board, and the distribution of a game's length, as pictures. Lengths are in pixels."""

import math
import textwrap
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from PIL import Image

from snake_env.core.canvas import BLUE, INK, ORANGE, SKY, VERMILION, WHITE, YELLOW, Canvas, Colour, blend
from snake_env.ladders.board import Board
from snake_env.ladders.render import square_pixels
from snake_env.ladders.text import layout, place

WIDTH, MARGIN, TITLE, LINE, LETTERS_IN_A_LINE = 600, 16, 34, 22, 84
SMALLEST_TEXT, SMALLEST_NUMBERED_SQUARE = 7, 30
PLOT_LEFT, PLOT_HEIGHT, MOST_BARS = 56, 280, 100
PALE, GREY = (238, 240, 243), (105, 115, 132)
RAMP = ((44, 36, 104), BLUE, (70, 180, 160), YELLOW)
"""From low to high. It grows lighter all the way, so it reads without colour too."""
ACTION_COLOURS = (SKY, ORANGE, (0, 125, 92), YELLOW, BLUE, (222, 150, 190), (96, 60, 130), (170, 222, 170), INK)


class Tile(NamedTuple):
    label: str
    colour: Colour
    is_marked: bool = False


class Sheet:
    """A title, a drawing of some size whose top left corner is (0, 0), and notes underneath."""

    def __init__(self, title: str, width: int, height: int, notes: Sequence[str]) -> None:
        lines = [line for note in notes for line in textwrap.wrap(note, LETTERS_IN_A_LINE)]
        size = width + 2 * MARGIN, TITLE + height + LINE * len(lines) + 2 * MARGIN
        self.canvas = Canvas(size, 1, (MARGIN, MARGIN + TITLE), WHITE)
        self.canvas.text((0, -TITLE), title, 19, INK, "la")
        for k, line in enumerate(lines):
            self.canvas.text((0, height + LINE * (k + 0.5)), line, 14, GREY, "lm")


def values_picture(board: Board, values: dict[int, float], title: str, scale: Sequence[float] = ()) -> Image.Image:
    """`values` is by square. The colours span them and those in `scale`, so that two pictures can share them."""
    finite = [value for value in (*values.values(), *scale) if math.isfinite(value)]
    low, high = min(finite, default=0.0), max(finite, default=0.0)
    half_span = high / 2 - low / 2  # Halved, because the whole span may overflow.
    tiles = {}
    for square, value in values.items():
        if math.isfinite(value):
            share = (value / 2 - low / 2) / half_span if half_span else 1.0
            tiles[square] = Tile(_number(value), _on_ramp(share))
        else:
            tiles[square] = Tile("none", VERMILION)
    notes = ['"none" is a value that is not finite.'] if not all(map(math.isfinite, values.values())) else []
    canvas, top = _board(board, tiles, title, 2 * LINE, notes)
    if finite:
        for x in range(0, WIDTH, 2):
            canvas.box((x, top), (x + 2, top + 14), _on_ramp(x / WIDTH))
        canvas.text((0, top + 18), _number(low), 14, INK, "la")
        canvas.text((WIDTH, top + 18), _number(high), 14, INK, "ra")
    return canvas.finish()


def policy_picture(
    board: Board, policy: dict[int, int], names: Sequence[str], wrong: set[int], title: str, notes: Sequence[str]
) -> Image.Image:
    """`policy` is by square, `names` by action, and the squares in `wrong` are marked."""
    tiles = {square: Tile(str(action + 1), _colour_of(action), square in wrong) for square, action in policy.items()}
    key = [textwrap.shorten(name, 36, placeholder=" ...") for name in names]
    column_width = 44 + 7 * max(map(len, key))
    columns = max(WIDTH // column_width, 1)
    canvas, top = _board(board, tiles, title, LINE * math.ceil(len(key) / columns) + 4, notes)
    for action, name in enumerate(key):
        row, column = divmod(action, columns)
        x, y = column * column_width, top + row * LINE
        canvas.box((x, y), (x + 16, y + 16), _colour_of(action))
        canvas.text((x + 22, y + 8), name, 14, INK, "lm")
    return canvas.finish()


def _board(
    board: Board, tiles: dict[int, Tile], title: str, key_height: int, notes: Sequence[str]
) -> tuple[Canvas, int]:
    """The squares, with room for a key from the height that is returned. Square 0 lies under square 1."""
    (rows, columns), side = layout(board.size), square_pixels(board.size)
    squares = range(board.start, board.size + 1)
    if any(square not in tiles for square in squares[:-1]):
        notes = [*notes, "No move is ever made from a grey square."]
    height = side * (rows + (board.start == 0)) + 12
    canvas = Sheet(title, max(WIDTH, columns * side), height + key_height, notes).canvas
    for square in squares:
        row, column = place(square, board.size) if square else (rows, 0)
        x, y = column * side, row * side
        if square in tiles:
            tile, size = tiles[square], 0.36
            ink = WHITE if np.dot(tile.colour, (0.3, 0.6, 0.1)) < 130 else INK
        else:
            jump = board.ladders.get(square, board.snakes.get(square))
            label = "end" if square == board.size else "" if jump is None else f"to {jump}"
            tile, size, ink = Tile(label, PALE), 0.24, GREY
        canvas.box((x, y), (x + side - 1, y + side - 1), tile.colour)
        if side >= SMALLEST_NUMBERED_SQUARE:
            canvas.text((x + 0.06 * side, y + 0.03 * side), str(square), max(0.19 * side, 8), ink, "la")
        size = side * min(size, 1.65 / max(len(tile.label), 1))
        if size >= SMALLEST_TEXT:
            canvas.text((x + side / 2, y + 0.6 * side), tile.label, size, ink, "mm")
        if tile.is_marked:
            for reach, colour in (0.4 * side, WHITE), (0.32 * side, VERMILION):
                canvas.polygon([(x + side - 1 - reach, y), (x + side - 1, y), (x + side - 1, y + reach)], colour)
    return canvas, height


def length_picture(chances: np.ndarray, best: np.ndarray | None, title: str, notes: Sequence[str]) -> Image.Image:
    """Entry k of `chances` is the chance of k rolls. `best`, which is as long, is drawn as a line over the bars."""
    rolls_in_a_bar = math.ceil(len(chances) / MOST_BARS)
    firsts = np.arange(0, len(chances), rolls_in_a_bar)
    bars = np.add.reduceat(chances, firsts)
    line = np.zeros(0) if best is None else np.add.reduceat(best, firsts)
    if rolls_in_a_bar > 1:
        notes = [*notes, f"Each bar covers {rolls_in_a_bar} lengths."]
    canvas = Sheet(title, WIDTH, PLOT_HEIGHT + 2 * LINE + 6, notes).canvas

    tallest = max(bars.max(), line.max(initial=0)) or 1.0
    y_scale, bar_width = (PLOT_HEIGHT - 8) / tallest, (WIDTH - PLOT_LEFT - MARGIN) / len(bars)
    for chance in _ticks(tallest, 0):
        y = PLOT_HEIGHT - chance * y_scale
        canvas.stroke((PLOT_LEFT, y), (WIDTH, y), 1, PALE if chance else GREY)
        canvas.text((PLOT_LEFT - 6, y), f"{100 * chance:.3g}%", 13, INK, "rm")
    for rolls in _ticks(len(chances) - 1, 1):
        x = PLOT_LEFT + (rolls + 0.5) / rolls_in_a_bar * bar_width
        canvas.stroke((x, PLOT_HEIGHT), (x, PLOT_HEIGHT + 4), 1, GREY)
        canvas.text((x, PLOT_HEIGHT + 7), f"{rolls:,.0f}", 13, INK, "ma")
    canvas.text(((PLOT_LEFT + WIDTH) / 2, PLOT_HEIGHT + LINE + 4), "rolls", 14, INK, "ma")

    for k in np.flatnonzero(bars):
        left = PLOT_LEFT + (k + 0.08) * bar_width
        canvas.box((left, PLOT_HEIGHT - bars[k] * y_scale), (left + 0.84 * bar_width, PLOT_HEIGHT), BLUE)
    points = [(PLOT_LEFT + (k + 0.5) * bar_width, PLOT_HEIGHT - chance * y_scale) for k, chance in enumerate(line)]
    for start, end in pairwise(points):
        canvas.stroke(start, end, 2.5, ORANGE)
    return canvas.finish()


def _ticks(most: float, least_step: float) -> np.ndarray:
    """A few round numbers from 0 to `most`."""
    rough = max(most / 7, least_step)
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(factor * power for factor in (1, 2, 5, 10) if factor * power >= rough)
    return step * np.arange(math.floor(most / step + 1e-9) + 1)


def _number(value: float) -> str:
    return f"{value:.0f}" if 100 <= abs(value) < 1e5 else f"{value + 0.0:.3g}"


def _on_ramp(share: float) -> Colour:
    along = share * (len(RAMP) - 1)
    stop = min(int(along), len(RAMP) - 2)
    return blend(RAMP[stop], RAMP[stop + 1], along - stop)


def _colour_of(action: int) -> Colour:
    return ACTION_COLOURS[action % len(ACTION_COLOURS)]
