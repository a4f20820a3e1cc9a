"""Values and policies on a board, and the distribution of a game's length, as pictures. Lengths are in pixels."""

import io
import math
import textwrap
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps, style
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator, PercentFormatter
from PIL import Image

from snake_env.core.canvas import BLUE, INK, ORANGE, SKY, VERMILION, WHITE, YELLOW, Canvas, Colour
from snake_env.ladders.board import Board
from snake_env.ladders.render import square_pixels
from snake_env.ladders.text import layout, place

WIDTH, PLOT_HEIGHT, MOST_BARS, SMALLEST_TEXT, SMALLEST_NUMBERED_SQUARE = 600, 280, 100, 7, 30
DPI = 72  # A point is then a pixel.
STYLE: Any = ["default", {"font.size": 13, "axes.titlesize": 18, "axes.titlepad": 12, "legend.frameon": False}]
PALE, GREY, RAMP = (238, 240, 243), (105, 115, 132), colormaps["viridis"]
ACTION_COLOURS = (SKY, ORANGE, (0, 125, 92), YELLOW, BLUE, (222, 150, 190), (96, 60, 130), (170, 222, 170), INK)
Tiles = dict[int, tuple[str, Colour]]
"""The label and the colour of each square from which a move is made."""


@style.context(STYLE)
def values_picture(board: Board, values: dict[int, float], title: str, scale: Sequence[float] = ()) -> Image.Image:
    """`values` is by square. The colours span them and those in `scale`, so that two pictures can share them."""
    finite = [value for value in (*values.values(), *scale) if math.isfinite(value)]
    low, high = min(finite, default=0.0), max(finite, default=0.0)
    share_of = Normalize(low / 2, high / 2)  # Halved, because the whole span may overflow.
    colours = np.array(RAMP(share_of([value / 2 for value in values.values()]), bytes=True))[:, :3].tolist()
    tiles: Tiles = {}
    for (square, value), colour in zip(values.items(), colours, strict=True):
        tiles[square] = (_number(value), tuple(colour)) if math.isfinite(value) else ("none", VERMILION)
    squares, notes = _board(board, tiles)
    axes = _axes(*squares.size, frameon=False, xticks=[], yticks=[])
    if not all(map(math.isfinite, values.values())):
        notes.append('"none" is a value that is not finite.')
    if low < high:
        below = axes.inset_axes((0, -26 / squares.height, WIDTH / squares.width, 14 / squares.height))
        bar = axes.figure.colorbar(ScalarMappable(cmap=RAMP), below, orientation="horizontal")
        bar.set_ticks([0, 0.5, 1], labels=[_number(value) for value in (low, low / 2 + high / 2, high)])
    return _finish(axes, title, notes, squares)


@style.context(STYLE)
def policy_picture(
    board: Board, policy: dict[int, int], names: Sequence[str], wrong: set[int], title: str, notes: Sequence[str]
) -> Image.Image:
    """`policy` is by square, `names` by action, and the squares in `wrong` are marked."""
    colours = [ACTION_COLOURS[action % len(ACTION_COLOURS)] for action in range(len(names))]
    tiles = {square: (str(action + 1), colours[action]) for square, action in policy.items()}
    squares, board_notes = _board(board, tiles, wrong)
    axes = _axes(*squares.size, frameon=False, xticks=[], yticks=[])
    patches = [Patch(color=tuple(np.divide(colour, 255))) for colour in colours]
    key = [textwrap.shorten(name, 36, placeholder=" ...") for name in names]
    axes.legend(patches, key, loc="upper left", bbox_to_anchor=(0, 0), ncols=2, borderpad=0)
    return _finish(axes, title, [*notes, *board_notes], squares)


@style.context(STYLE)
def length_picture(chances: np.ndarray, best: np.ndarray | None, title: str, notes: Sequence[str]) -> Image.Image:
    """Entry k of `chances` is the chance of k rolls. `best`, which is as long, is drawn as a line over the bars."""
    rolls_in_a_bar = math.ceil(len(chances) / MOST_BARS)
    if rolls_in_a_bar > 1:
        notes = [*notes, f"Each bar covers {rolls_in_a_bar} lengths."]
    firsts = np.arange(0, len(chances), rolls_in_a_bar)
    middles = firsts + (rolls_in_a_bar - 1) / 2
    axes = _axes(WIDTH, PLOT_HEIGHT)
    axes.bar(middles, np.add.reduceat(chances, firsts), 0.84 * rolls_in_a_bar, color=np.divide(BLUE, 255))
    if best is not None:
        axes.plot(middles, np.add.reduceat(best, firsts), color=np.divide(ORANGE, 255), linewidth=2.5)
    axes.set(xlabel="rolls", xmargin=0.01, ylim=(0, None), axisbelow=True)
    axes.xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], integer=True, min_n_ticks=1))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(axis="y", color="0.92")
    axes.spines[["top", "right"]].set_visible(False)
    return _finish(axes, title, notes)


def _board(board: Board, tiles: Tiles, marked: Collection[int] = ()) -> tuple[Image.Image, list[str]]:
    """The squares, and notes on them. Pillow paints these, since there may be tens of thousands of labels."""
    (rows, columns), side = layout(board.size), square_pixels(board.size)
    pixels = max(WIDTH, columns * side), (rows + (board.start == 0)) * side
    canvas, squares = Canvas(pixels, 1, (0, 0), WHITE), range(board.start, board.size + 1)
    for square in squares:
        row, column = place(square, board.size) if square else (rows, 0)  # Square 0 lies under square 1.
        x, y = column * side, row * side
        if square in tiles:
            (label, colour), size = tiles[square], 0.36
            ink = WHITE if np.dot(colour, (0.3, 0.6, 0.1)) < 115 else INK
        else:
            jump = board.ladders.get(square, board.snakes.get(square))
            label = "end" if square == board.size else "" if jump is None else f"to {jump}"
            colour, size, ink = PALE, 0.24, GREY
        canvas.box((x, y), (x + side - 1, y + side - 1), colour)
        if side >= SMALLEST_NUMBERED_SQUARE:
            canvas.text((x + 0.06 * side, y + 0.03 * side), str(square), max(0.19 * side, 8), ink, "la")
        size = side * min(size, 1.65 / max(len(label), 1))
        if size >= SMALLEST_TEXT:
            canvas.text((x + side / 2, y + 0.6 * side), label, size, ink, "mm")
        if square in marked:
            for reach, colour in (0.4 * side, WHITE), (0.32 * side, VERMILION):
                canvas.polygon([(x + side - 1 - reach, y), (x + side - 1, y), (x + side - 1, y + reach)], colour)
    has_grey = any(square not in tiles for square in squares[:-1])
    return canvas.finish(), ["No move is ever made from a grey square."] if has_grey else []


def _axes(width: int, height: int, **settings: Any) -> Any:
    return Figure((width / DPI, height / DPI), DPI).add_axes((0, 0, 1, 1), **settings)


def _finish(axes: Any, title: str, notes: Sequence[str], squares: Image.Image | None = None) -> Image.Image:
    """Puts the title above the axes, the notes under all that belongs to them, and any `squares` over them."""
    axes.set_title(title, loc="left")
    under = axes.transAxes.inverted().transform(axes.get_tightbbox().min - 12)[1]
    axes.text(0, under, "\n".join(notes), color="0.4", va="top", linespacing=1.5, transform=axes.transAxes)
    file, inches = io.BytesIO(), axes.figure.get_tightbbox().padded(0.2)
    axes.figure.savefig(file, format="png", bbox_inches=inches)
    picture = Image.open(file).convert("RGB")
    if squares is not None:  # `imshow` would take gigabytes for the largest board.
        picture.paste(squares, (round(-inches.x0 * DPI), round(inches.y1 * DPI) - squares.height))
    return picture


def _number(value: float) -> str:
    return f"{value:.0f}" if 100 <= abs(value) < 1e5 else f"{value + 0.0:.3g}"
