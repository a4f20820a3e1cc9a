"""`draw`: pictures of a position, a blunder, a table, or optimal play."""

import textwrap
from collections.abc import Mapping
from typing import Any

import numpy as np

from snake_agents.games.environment import Environment
from snake_agents.games.pictures import Pictures
from snake_agents.games.spec import GameSpec
from snake_agents.games.tables import Tables
from snake_agents.games.words import Words
from snake_agents.report.text import blunder_line
from snake_agents.scoring.stored import present_blunder
from snake_env.core import needs, real

TEXT_SIZE, LINE_HEIGHT, LETTER_WIDTH, MARGIN = 14, 19, 7.4, 12


def draw(picture: Any, env: Any, table: Any = None, *, discount: float = 1.0) -> Any:
    """Draw a position or a blunder; or a table or optimal play on a fixed ladders board.

    A position or a blunder takes the `render` extra, and the others take `report`.

    Args:
        picture: A `Position`, or a blunder or turning point from a scorecard. In Snake a cross then marks the move
            played, and a tick the best one. Or else "policy" or "values" on a ladders board, or "length" for the
            distribution of a game's length.
        env: The game. Its wrappers and step limit are ignored, and its own position does not change.
        table: A Q table or a policy table, or for "values" a Q table or a float for each square.
            Without one, optimal play is drawn.
        discount: The discount at which play counts as optimal.

    Returns:
        A Pillow image, which a notebook shows and `save(path)` writes.
    """
    spec = Environment(env).spec
    if isinstance(picture, str):
        return Tables.of(spec).draw(picture, table, real("discount", discount, 0, 1))
    if table is not None:
        raise ValueError('a table is drawn as "policy", "values" or "length", and not in a position')
    return needs("PIL.Image", "render").fromarray(_position(spec, picture))


def _position(spec: GameSpec, position: Any) -> np.ndarray:
    is_options = isinstance(position, Mapping) and "position" in position
    batch = spec.batch(1)
    start = batch.start_from(position if is_options else {"position": position})
    if start is None:
        raise ValueError(f"there is no position to draw in {position!r}")
    batch.restart(np.ones(1, np.bool_), {0: start})
    if not is_options or "played" not in position:
        return batch.picture(0)
    board = Pictures.of(spec).still(batch, position)
    return np.vstack([board, _caption(blunder_line(Words.of(spec), present_blunder(position)), board.shape[1])])


def _caption(text: str, width: int) -> np.ndarray:
    drawing = needs("snake_env.core.canvas", "render")
    lines = textwrap.wrap(text, int((width - 2 * MARGIN) / LETTER_WIDTH))
    canvas = drawing.Canvas((width, LINE_HEIGHT * len(lines) + MARGIN), 1, (MARGIN, 0), drawing.INK)
    for number, line in enumerate(lines):
        canvas.text((0, LINE_HEIGHT * (number + 0.5)), line, TEXT_SIZE, drawing.PAPER, "lm")
    return np.array(canvas.finish())
