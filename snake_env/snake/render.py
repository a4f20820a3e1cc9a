"""Snake as a picture. Each kind of piece is drawn once, and then pasted on the floor, which keeps films quick."""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
from PIL import Image

from snake_env.core.canvas import (
    CENTRE,
    INK,
    ORANGE,
    SKY,
    VERMILION,
    WHITE,
    YELLOW,
    Canvas,
    Colour,
    blend,
    lettering,
    padded,
    piece,
)
from snake_env.core.loop import SELF, STARVED, WALL, WIN
from snake_env.snake.game import Cell
from snake_env.snake.rules import opposite
from snake_env.snake.text import direction_between

SIDE, MARGIN, FOOTER, MIN_WIDTH, TEXT_SIZE = 440, 12, 28, 240, 14
FLOOR, OTHER_FLOOR, WALLS, TAIL = (28, 41, 63), (33, 48, 72), (104, 122, 150), (30, 104, 196)
HEAD = blend(SKY, WHITE, 0.35)
WAYS = np.array([(0, -1), (1, 0), (0, 1), (-1, 0)])
SHADES = 12
"""The body darkens towards the tail in this many steps, so that little changes from frame to frame."""
COLOURS = [blend(SKY, TAIL, shade / (SHADES - 1)) for shade in range(SHADES)]
OVERHANG = 9
"""The pixels by which a snake sticks out over an edge that wraps."""
VERDICTS = {WIN: "won", WALL: "hit the wall", SELF: "bit itself", STARVED: "starved"}
CROSS = 0.1 * np.array([[(-1, -1), (1, 1)], [(-1, 1), (1, -1)]])
TICK = 0.1 * np.array([[(-1.2, 0), (-0.3, 1)], [(-0.3, 1), (1.2, -1)]])


def _layout(width: int, height: int) -> tuple[tuple[int, int], int, int]:
    """The picture's size, a cell's side and the board's left edge."""
    unit = min(max(SIDE // max(width, height), 1), 88)
    across, down = max(width * unit + 2 * MARGIN, MIN_WIDTH), height * unit + 2 * MARGIN + FOOTER
    size = padded(across, down)
    return size, unit, (size[0] - width * unit) // 2


@lru_cache(maxsize=4)
def _floor(width: int, height: int, wrap: bool, walls: tuple[Cell, ...]) -> Image.Image:
    """The outer wall is a solid frame, and edges that wrap a dotted one."""
    size, unit, left = _layout(width, height)
    canvas = Canvas(size, unit, (left, MARGIN), INK)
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
    return canvas.finish()


def picture(batch: Any, i: int, hint: int | None, played: int | None, best: int | None) -> np.ndarray:
    """Game i of a batch, with an arrow in the direction `hint`, a cross towards `played` and a tick towards `best`."""
    (body, food, heading), game, width, height = batch.position(i), batch.world.games[i], batch.width, batch.height
    _, unit, left = _layout(width, height)
    image = _floor(width, height, batch.wrap, batch.walls(i)).copy()

    def put(cell: Cell, draw: Callable[..., None], *details: Any) -> None:
        drawn, right, down = piece(unit, unit + OVERHANG, draw, *details)
        image.paste(drawn, (left + cell[1] * unit + right, MARGIN + cell[0] * unit + down), drawn)

    for k in range(len(body) - 1, 0, -1):
        colour = COLOURS[SHADES * k // len(body)]
        way = direction_between(body[k], body[k - 1], width, height)
        thickness = 0.68 - 0.1 * max(k + 3 - len(body), 0)
        if math.dist(body[k], body[k - 1]) == 1:
            put(body[k], _draw_link, way, thickness, colour)
        else:  # Out through one edge, and in through the other.
            put(body[k], _draw_exit, way, 0.5 + OVERHANG / unit, thickness, colour)
            put(body[k - 1], _draw_exit, opposite(way), 0.5 + OVERHANG / unit, thickness, colour)
    put(body[0], _draw_head, heading, game.ending in (WALL, SELF, STARVED))
    if food is not None:
        put(food, _draw_food)
    for direction, draw in (hint, _draw_hint), (played, _draw_cross), (best, _draw_tick):
        if direction is not None:
            put(body[0], draw, direction)
    _write_footer(image, game, width * unit, height * unit + 2 * MARGIN)
    return np.array(image)


def _write_footer(image: Image.Image, game: Any, board_width: int, top: int) -> None:
    span = max(board_width, MIN_WIDTH - 2 * MARGIN)
    left = (image.width - span) // 2
    if game.ending in VERDICTS:
        verdict = lettering(VERDICTS[game.ending], TEXT_SIZE, YELLOW, FOOTER)
        image.paste(verdict, (left + span - verdict.width, top))
    was_placed = game.moves == 0 and game.points > 0
    for text in [f"food {game.points}"] + ([] if was_placed else ["   moves ", *str(game.moves)]):
        words = lettering(text, TEXT_SIZE, HEAD, FOOTER)
        image.paste(words, (left, top))
        left += words.width


def _draw_link(canvas: Canvas, way: int, thickness: float, colour: Colour) -> None:
    canvas.stroke(CENTRE, WAYS[way], thickness, colour)


def _draw_exit(canvas: Canvas, way: int, length: float, thickness: float, colour: Colour) -> None:
    side, edge = WAYS[way][::-1] * thickness / 2, WAYS[way] * length
    canvas.polygon([side, edge + side, edge - side, -side], colour)
    canvas.disc(CENTRE, thickness / 2, colour)


def _draw_head(canvas: Canvas, heading: int, is_dead: bool) -> None:
    canvas.disc(CENTRE, 0.43, HEAD)
    ahead = WAYS[heading]
    for side in np.array([-ahead[1], ahead[0]]), np.array([ahead[1], -ahead[0]]):
        eye = 0.12 * ahead + 0.19 * side
        if is_dead:
            for slant in np.array([0.08, 0.08]), np.array([0.08, -0.08]):
                canvas.stroke(eye - slant, eye + slant, 0.055, INK)
        else:
            canvas.disc(eye, 0.145, WHITE)
            canvas.disc(eye + 0.04 * ahead, 0.085, INK)


def _draw_food(canvas: Canvas) -> None:
    canvas.disc((0, 0.04), 0.32, blend(ORANGE, VERMILION, 0.3))
    canvas.disc((-0.11, -0.07), 0.08, blend(ORANGE, WHITE, 0.65))
    canvas.stroke((0.02, -0.27), (0.15, -0.37), 0.11, (70, 190, 140))


def _draw_hint(canvas: Canvas, way: int) -> None:
    canvas.arrow(0.45 * WAYS[way], 1.05 * WAYS[way], 0.15, YELLOW)


def _draw_cross(canvas: Canvas, way: int) -> None:
    _draw_badge(canvas, way, VERMILION, CROSS)


def _draw_tick(canvas: Canvas, way: int) -> None:
    _draw_badge(canvas, way, WHITE, TICK)


def _draw_badge(canvas: Canvas, way: int, colour: Colour, strokes: np.ndarray) -> None:
    centre = 0.6 * WAYS[way]
    canvas.disc(centre, 0.27, INK)
    canvas.disc(centre, 0.23, colour)
    for start, end in strokes:
        canvas.stroke(centre + start, centre + end, 0.06, INK)
