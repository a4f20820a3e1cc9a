"""What the two games' pictures share: colours, and smooth drawing in units of one cell."""

import math
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFont

Point = tuple[float, float]
Colour = tuple[int, int, int]

# Blue against orange, and light against dark, read alike under every common kind of colour blindness.
INK, PAPER, WHITE = (22, 33, 52), (250, 247, 240), (255, 255, 255)
BLUE, SKY, ORANGE, VERMILION, YELLOW = (0, 98, 168), (110, 196, 240), (235, 160, 30), (213, 84, 0), (250, 226, 80)
CLEAR = (0, 0, 0, 0)
CENTRE = (0, 0)
OVERSAMPLING = 3


def blend(a: Colour, b: Colour, share: float) -> Colour:
    red, green, blue = (round(x + (y - x) * share) for x, y in zip(a, b, strict=True))
    return red, green, blue


@lru_cache(maxsize=32)
def _font(size: int) -> Any:
    return ImageFont.load_default(max(size, 1))


def padded(width: int, height: int) -> tuple[int, int]:
    """Video encoders want each side to be a multiple of 16."""
    return width + -width % 16, height + -height % 16


def text_width(words: str, size: int) -> int:
    return round(_font(size * OVERSAMPLING).getlength(words) / OVERSAMPLING)


class Canvas:
    """Draws on a larger image, which `finish` shrinks. (0, 0) lies `origin` pixels into the result."""

    def __init__(self, size: tuple[int, int], unit: float, origin: Point, base: tuple[int, ...]) -> None:
        self._scale = OVERSAMPLING if max(size) <= 1000 else 1
        self._unit, self._origin = unit * self._scale, (origin[0] * self._scale, origin[1] * self._scale)
        large = size[0] * self._scale, size[1] * self._scale
        mode = "RGBA" if base is CLEAR else "RGB"
        self.image = Image.new(mode, large, base)
        self._pen = ImageDraw.Draw(self.image)

    def _pixels(self, points: Iterable[Any]) -> list[float]:
        unit, (left, top) = self._unit, self._origin
        pixels: list[float] = []
        for x, y in points:
            pixels += round(x * unit + left), round(y * unit + top)
        return pixels

    def box(self, corner: Point, opposite: Point, colour: Colour, radius: float = 0) -> None:
        left, top, right, bottom = self._pixels([corner, opposite])
        self._pen.rounded_rectangle(
            (left, top, max(left, right - 1), max(top, bottom - 1)), radius * self._unit, colour
        )

    def disc(self, centre: Any, radius: float, colour: Colour) -> None:
        x, y = centre
        self._pen.ellipse(self._pixels([(x - radius, y - radius), (x + radius, y + radius)]), colour)

    def polygon(self, points: Iterable[Any], colour: Colour) -> None:
        self._pen.polygon(self._pixels(points), colour)

    def line(self, points: Iterable[Any], width: float, colour: Colour) -> None:
        self._pen.line(self._pixels(points), colour, max(1, round(width * self._unit)))

    def stroke(self, start: Any, end: Any, width: float, colour: Colour) -> None:
        """A line with round ends."""
        (x0, y0), (x1, y1) = start, end
        reach = width / 2 / (math.hypot(x1 - x0, y1 - y0) or 1)
        dx, dy = (y0 - y1) * reach, (x1 - x0) * reach
        self.polygon([(x0 + dx, y0 + dy), (x1 + dx, y1 + dy), (x1 - dx, y1 - dy), (x0 - dx, y0 - dy)], colour)
        self.disc(start, width / 2, colour)
        self.disc(end, width / 2, colour)

    def arrow(self, start: Any, end: Any, width: float, colour: Colour) -> None:
        start, end = np.array(start), np.array(end)
        along = (end - start) / (np.hypot(*(end - start)) or 1) * width
        neck, across = end - 2.2 * along, np.array([-along[1], along[0]]) * 1.5
        self.stroke(start, neck, width, colour)
        self.polygon([end, neck + across, neck - across], colour)

    def text(self, at: Any, words: str, size: float, colour: Colour, anchor: str, halo: Colour | None = None) -> None:
        x, y = self._pixels([at])
        font, edge = _font(round(size * self._unit)), round(size * self._unit / 9) if halo else 0
        self._pen.text((x, y), words, colour, font, anchor, stroke_width=edge, stroke_fill=halo)

    def finish(self) -> Image.Image:
        return self.image.reduce(self._scale)


def new_piece(unit: int, reach: int, draw: Callable[..., None], *details: Any) -> tuple[Image.Image, int, int]:
    """What `draw` makes around the centre of a cell, and how far right and down from the cell's corner that begins.

    It may go `reach` pixels beyond the cell. Pasting such pieces is far quicker than drawing each picture anew.
    """
    canvas = Canvas((unit + 2 * reach,) * 2, unit, (reach + unit / 2,) * 2, CLEAR)
    draw(canvas, *details)
    image = canvas.finish()
    box = image.getbbox() or (0, 0, 1, 1)
    return image.crop(box), box[0] - reach, box[1] - reach


piece = lru_cache(maxsize=1024)(new_piece)


@lru_cache(maxsize=128)
def lettering(words: str, size: int, colour: Colour, height: int) -> Image.Image:
    """For a footer. A number that changes is best pasted digit by digit, since text is slow to draw."""
    canvas = Canvas((text_width(words, size), height), 1, (0, height / 2 - 2), INK)
    canvas.text((0, 0), words, size, colour, "lm")
    return canvas.finish()
