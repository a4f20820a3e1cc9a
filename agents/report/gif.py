"""Writes a GIF one frame at a time. Pillow's own `save_all` keeps every frame in memory."""

import math
from collections.abc import Iterable, Iterator
from typing import IO

import numpy as np
from PIL import GifImagePlugin, Image

COLOURS = 128
UNCHANGED = 255
"""The transparent index, through which the frame before shows."""
KEEP_FRAME = 1
SAMPLE_PIXELS = 1_000_000
SHORTEST_SECONDS, LONGEST_SECONDS = 0.02, 600
"""Browsers slow a shorter frame down, and the format has no room for a much longer one."""
TICKS_A_SECOND = 100
TRAILER = b";"


def palette_of(pictures: Iterable[np.ndarray]) -> Image.Image:
    """One palette for all frames lets the file hold only the pixels that change."""
    samples = []
    for picture in pictures:
        step = math.isqrt(picture.shape[0] * picture.shape[1] // SAMPLE_PIXELS) + 1
        samples.append(picture[::step, ::step].copy())
    return Image.fromarray(np.vstack(samples)).quantize(COLOURS, Image.Quantize.MAXCOVERAGE)


def write_gif(
    pictures: Iterator[np.ndarray], palette: Image.Image, file: IO[bytes], seconds: float, last: float
) -> None:
    """Show each picture for `seconds`, and the final one for `last` seconds.

    A frame lasts a whole number of ticks, so what is rounded off one is made up in the next.
    """
    shown = next(pictures)
    patch, corner = _in_palette(shown, palette), (0, 0)
    file.writelines(_header(patch))
    ticks_each = seconds * TICKS_A_SECOND
    for number, picture in enumerate(pictures):
        file.writelines(_frame(patch, corner, round((number + 1) * ticks_each) - round(number * ticks_each)))
        patch, corner = _change(shown, picture, palette)
        shown = picture
    file.writelines(_frame(patch, corner, round(last * TICKS_A_SECOND)))
    file.write(TRAILER)


def _header(first: Image.Image) -> list[bytes]:
    """The palette is filled up to 256 colours, so that it has room for UNCHANGED."""
    padded = first.copy()
    padded.putpalette(bytes(first.getpalette() or []).ljust(3 * 256, b"\0"))
    return GifImagePlugin.getheader(padded, info={"loop": 0, "optimize": False})[0]


def _frame(patch: Image.Image, corner: tuple[int, int], ticks: int) -> list[bytes]:
    duration = ticks * 1000 // TICKS_A_SECOND
    return GifImagePlugin.getdata(patch, corner, duration=duration, transparency=UNCHANGED, disposal=KEEP_FRAME)


def _in_palette(picture: np.ndarray, palette: Image.Image) -> Image.Image:
    return Image.fromarray(picture).quantize(palette=palette, dither=Image.Dither.NONE)


def _change(before: np.ndarray, after: np.ndarray, palette: Image.Image) -> tuple[Image.Image, tuple[int, int]]:
    """The least rectangle that turns one picture into the next, and its top left corner."""
    _, width, channels = after.shape
    of_each_channel = np.flatnonzero(before != after) // channels
    if not len(of_each_channel):
        return Image.new("L", (1, 1), UNCHANGED), (0, 0)
    changed = of_each_channel[np.diff(of_each_channel, prepend=-1) > 0]
    rows = changed // width
    cols, colours = changed - rows * width, after.reshape(-1, channels).take(changed, axis=0)
    top, left = int(rows.min()), int(cols.min())
    patch = np.full((rows.max() + 1 - top, cols.max() + 1 - left), UNCHANGED, np.uint8)
    patch[rows - top, cols - left] = np.array(_in_palette(colours[None], palette))[0]
    return Image.fromarray(patch), (left, top)
