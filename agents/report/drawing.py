"""`draw`: pictures of a table, or of optimal play."""

from typing import Any

from snake_agents.games.parts import Tables
from snake_agents.playing.environment import Environment
from snake_env.core import real


def draw(picture: str, env: Any, table: Any = None, *, discount: float = 1.0) -> Any:
    """Draw a table, or optimal play, in a ladders game with a fixed board. This takes the `render` extra.

    Args:
        picture: "policy" or "values" on the board, or "length" for the distribution of a game's length.
        env: The game. Its wrappers and step limit are ignored.
        table: A Q table or a policy table, or for "values" a Q table or a float for each square.
            Without one, optimal play is drawn.
        discount: The discount at which play counts as optimal.

    Returns:
        A Pillow image, which a notebook shows and `save(path)` writes.
    """
    return Tables.of(Environment(env).spec).draw(picture, table, real("discount", discount, 0, 1))
