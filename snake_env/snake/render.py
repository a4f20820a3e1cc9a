"""Snake as a picture."""

from functools import lru_cache
from typing import Any

import numpy as np
from PIL import Image

from snake_env.core.canvas import INK, ORANGE, SKY, VERMILION, WHITE, YELLOW, Canvas, Colour, blend
from snake_env.core.loop import SELF, STARVED, WALL, WIN
from snake_env.snake.game import Cell
from snake_env.snake.text import direction_between

SIDE, MARGIN, FOOTER, MIN_WIDTH = 440, 12, 28, 240
FLOOR, OTHER_FLOOR, WALLS, TAIL = (28, 41, 63), (33, 48, 72), (104, 122, 150), (30, 104, 196)
HEAD = blend(SKY, WHITE, 0.35)
WAYS = np.array([(0, -1), (1, 0), (0, 1), (-1, 0)])
SHADES = 12
"""The body darkens towards the tail in this many steps, so that little changes from frame to frame."""
VERDICTS = {WIN: "won", WALL: "hit the wall", SELF: "bit itself", STARVED: "starved"}


def _canvas(width: int, height: int, base: Colour | Image.Image) -> tuple[Canvas, int]:
    """Sides are multiples of 16, which video encoders want."""
    unit = min(max(SIDE // max(width, height), 1), 88)
    across, down = max(width * unit + 2 * MARGIN, MIN_WIDTH), height * unit + 2 * MARGIN + FOOTER
    size = across + -across % 16, down + -down % 16
    return Canvas(size, unit, ((size[0] - width * unit) // 2, MARGIN), base), unit


@lru_cache(maxsize=4)
def _floor(width: int, height: int, wrap: bool, walls: tuple[Cell, ...]) -> Image.Image:
    """The outer wall is a solid frame, and edges that wrap a dotted one."""
    canvas, unit = _canvas(width, height, INK)
    edge = 5 / unit
    if not wrap:
        canvas.box((-edge, -edge), (width + edge, height + edge), WALLS, edge)
    else:
        for x in np.linspace(0, width, max(width * unit // 11, 2)):
            for y in -edge, height + edge:
                canvas.disc((x, y), edge / 3, WALLS)
        for y in np.linspace(0, height, max(height * unit // 11, 2)):
            for x in -edge, width + edge:
                canvas.disc((x, y), edge / 3, WALLS)
    canvas.box((0, 0), (width, height), FLOOR)
    for row, col in np.ndindex(height, width) if unit >= 6 else ():
        if (row + col) % 2:
            canvas.box((col, row), (col + 1, row + 1), OTHER_FLOOR)
    for row, col in walls:
        canvas.box((col, row), (col + 1, row + 1), WALLS)
    return canvas.image


def picture(batch: Any, i: int, hint: int | None = None) -> np.ndarray:
    """Game i of a batch, with an arrow in the direction `hint`."""
    (body, food, heading), game, width, height = batch.position(i), batch.world.games[i], batch.width, batch.height
    canvas, unit = _canvas(width, height, _floor(width, height, batch.wrap, batch.walls(i)))
    centres = np.array(body)[:, ::-1] + 0.5
    for k in range(len(body) - 1, 0, -1):
        colour = blend(SKY, TAIL, SHADES * k // len(body) / (SHADES - 1))
        way = WAYS[direction_between(body[k], body[k - 1], width, height)]
        thickness = 0.68 - 0.1 * max(k + 3 - len(body), 0)
        if (centres[k] + way == centres[k - 1]).all():
            canvas.stroke(centres[k], centres[k - 1], thickness, colour)
        else:  # Out through one edge, and in through the other.
            for centre, out in (centres[k], way), (centres[k - 1], -way):
                side, edge = out[::-1] * thickness / 2, centre + out * (0.5 + 9 / unit)
                canvas.polygon([centre + side, edge + side, edge - side, centre - side], colour)
                canvas.disc(centre, thickness / 2, colour)
    _draw_head(canvas, centres[0], WAYS[heading], dead=game.ending in (WALL, SELF, STARVED))
    if food is not None:
        _draw_food(canvas, np.array(food[::-1]) + 0.5)
    if hint is not None:
        canvas.arrow(centres[0] + 0.45 * WAYS[hint], centres[0] + 1.05 * WAYS[hint], 0.15, YELLOW)

    line, half = height + (MARGIN + FOOTER / 2 - 2) / unit, max(width, (MIN_WIDTH - 2 * MARGIN) / unit) / 2
    canvas.text((width / 2 - half, line), f"food {game.points}   moves {game.moves}", 14 / unit, HEAD, "lm")
    canvas.text((width / 2 + half, line), VERDICTS.get(game.ending, ""), 14 / unit, YELLOW, "rm")
    return np.array(canvas.finish())


def _draw_head(canvas: Canvas, centre: np.ndarray, ahead: np.ndarray, dead: bool) -> None:
    canvas.disc(centre, 0.43, HEAD)
    for side in np.array([-ahead[1], ahead[0]]), np.array([ahead[1], -ahead[0]]):
        eye = centre + 0.12 * ahead + 0.19 * side
        if dead:
            for slant in np.array([0.08, 0.08]), np.array([0.08, -0.08]):
                canvas.stroke(eye - slant, eye + slant, 0.055, INK)
        else:
            canvas.disc(eye, 0.145, WHITE)
            canvas.disc(eye + 0.04 * ahead, 0.085, INK)


def _draw_food(canvas: Canvas, centre: np.ndarray) -> None:
    x, y = centre
    canvas.disc((x, y + 0.04), 0.32, blend(ORANGE, VERMILION, 0.3))
    canvas.disc((x - 0.11, y - 0.07), 0.08, blend(ORANGE, WHITE, 0.65))
    canvas.stroke((x + 0.02, y - 0.27), (x + 0.15, y - 0.37), 0.11, (70, 190, 140))
