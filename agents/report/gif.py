"""Writes a GIF one frame at a time. Pillow's own `save_all` keeps every frame in memory."""

import math
from collections.abc import Iterable, Iterator

import numpy as np
from PIL import GifImagePlugin, Image, ImageChops

from snake_env.core import replacing

COLOURS = 128
UNCHANGED = 255
"""The transparent index, through which the frame before shows."""
KEEP_FRAME = 1
SAMPLE_PIXELS = 1_000_000
SHORTEST_MILLISECONDS = 20
TRAILER = b";"


def palette_of(pictures: Iterable[np.ndarray]) -> Image.Image:
    """One palette for all frames lets the file hold only the pixels that change."""
    samples = []
    for picture in pictures:
        step = math.isqrt(picture.shape[0] * picture.shape[1] // SAMPLE_PIXELS) + 1
        samples.append(picture[::step, ::step].copy())
    return Image.fromarray(np.vstack(samples)).quantize(COLOURS, Image.Quantize.MAXCOVERAGE)


def write_gif(pictures: Iterator[np.ndarray], palette: Image.Image, path: str, seconds: float, last: float) -> None:
    """Show each picture for `seconds`, and the final one for `last` seconds."""
    images = (Image.fromarray(picture).quantize(palette=palette, dither=Image.Dither.NONE) for picture in pictures)
    shown = next(images)
    with replacing(path) as file:
        file.writelines(_header(shown))
        patch, corner = shown, (0, 0)
        for image in images:
            file.writelines(_frame(patch, corner, seconds))
            patch, corner = _change(shown, image)
            shown = image
        file.writelines(_frame(patch, corner, last))
        file.write(TRAILER)


def _header(first: Image.Image) -> list[bytes]:
    """The palette is filled up to 256 colours, so that it has room for UNCHANGED."""
    padded = first.copy()
    padded.putpalette(bytes(first.getpalette() or []).ljust(3 * 256, b"\0"))
    return GifImagePlugin.getheader(padded, info={"loop": 0, "optimize": False})[0]


def _frame(patch: Image.Image, corner: tuple[int, int], seconds: float) -> list[bytes]:
    duration = max(SHORTEST_MILLISECONDS, round(100 * seconds) * 10)
    return GifImagePlugin.getdata(patch, corner, duration=duration, transparency=UNCHANGED, disposal=KEEP_FRAME)


def _change(before: Image.Image, after: Image.Image) -> tuple[Image.Image, tuple[int, int]]:
    """The least rectangle that turns one frame into the next, and its top left corner."""
    box = ImageChops.subtract_modulo(before, after).getbbox() or (0, 0, 1, 1)
    old, new = np.array(before.crop(box)), np.array(after.crop(box))
    new[old == new] = UNCHANGED
    return Image.fromarray(new), box[:2]
