"""Module paths of earlier versions that users have stored, inside pickled boards and environment specs."""

import importlib
import sys

MOVED = {
    "snake_env._ladders": "snake_env.ladders",
    "snake_env._ladders.board": "snake_env.ladders.board",
    "snake_env._ladders.env": "snake_env.ladders.env",
    "snake_env.ladders.v1": "snake_env.ladders.stored_specs",
    "snake_env._snake": "snake_env.snake",
    "snake_env._snake.env": "snake_env.snake.env",
}


def install() -> None:
    """Importing any of them imports `snake_env` first, and then finds the name here."""
    for former, present in MOVED.items():
        sys.modules[former] = importlib.import_module(present)
