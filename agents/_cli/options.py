"""The options that say which game, shared by every command."""

import json
import re
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

GAME = click.Choice(["snake", "ladders", "ladders-random", "ladders-dice"])


def game_options(command: Callable) -> Callable:
    """Adds options that reach the command as keywords for `env_kwargs`."""
    options = [
        click.option("--size", metavar="WxH", help="Snake's board, such as 6x6."),
        click.option("--wrap", is_flag=True, help="Snake without walls: opposite edges join."),
        click.option("--board", metavar="FILE", help="A ladders board in JSON, CSV or text; else the classic."),
        click.option("--env", multiple=True, metavar="KEY=VALUE", help="Any argument of the environment."),
    ]
    for option in reversed(options):
        command = option(command)
    return command


def assignments(pairs: tuple[str, ...]) -> dict[str, Any]:
    """KEY=VALUE pairs, where a value is JSON or else a plain word."""
    found = {}
    for pair in pairs:
        key, equals, text = pair.partition("=")
        if not equals:
            raise ValueError(f"{pair!r} must be written KEY=VALUE")
        try:
            value = json.loads(text.lower() if text in ("True", "False") else text)
        except (json.JSONDecodeError, RecursionError):
            value = text
        found[key.strip().replace("-", "_")] = int(value) if isinstance(value, float) and value.is_integer() else value
    return found


def env_kwargs(game: str, size: str | None, wrap: bool, board: str | None, env: tuple[str, ...]) -> dict[str, Any]:
    from snake_env import Board

    kwargs = assignments(env)
    if (size is not None or wrap) and game != "snake":
        raise ValueError(f"--size and --wrap are for snake, not {game}")
    if size is not None:
        if not (match := re.fullmatch(r"\s*(\d{1,9})\s*(?:[xX×]\s*(\d{1,9})\s*)?", size)):
            raise ValueError(f"--size is a width and a height, such as 6x6, not {size!r}")
        kwargs |= {"width": int(match[1]), "height": int(match[2] or match[1])}
    if wrap:
        kwargs["wrap"] = True
    if board is not None:
        if game not in ("ladders", "ladders-dice"):
            raise ValueError(f"--board is for ladders and ladders-dice, not {game}")
        kwargs["board"] = Board.load(board)
    return kwargs


def make_env(game: str, kwargs: dict[str, Any]) -> Any:
    import gymnasium as gym

    from snake_agents._catalogue import make_games

    games = make_games(game, kwargs)
    return gym.make(games.env_id, **games.kwargs)


def env_for(agent: str, game: str | None, **options: Any) -> Any:
    """The environment that a run was trained in, or Snake for a baseline, changed as the options say."""
    from snake_agents._catalogue import NAMES, check_same_game, make_games
    from snake_agents._load import find_run
    from snake_agents._run import Run

    folder = find_run(agent)
    if folder is None:
        game = game or ("ladders" if options["board"] else "snake")
        return make_env(game, env_kwargs(game, **options))
    trained_on = Run.load(folder).games
    own = NAMES[trained_on.env_id]
    if game not in (None, own):
        raise ValueError(f"{agent} was made for {own}, not {game}")
    kwargs = env_kwargs(own, **options)
    sizes = {key: value for key, value in trained_on.kwargs.items() if key not in ("actions", "observation")}
    check_same_game(agent, trained_on, make_games(own, {**sizes, **kwargs}))
    return make_env(own, {**trained_on.kwargs, **kwargs})


def check_output(path: str | None, suffix: str | None = None) -> None:
    """Refuse a file that could not be written before the work is done, not after."""
    if path is None:
        return
    if Path(path).is_dir() or not Path(path).parent.is_dir():
        raise ValueError(f"cannot write {path}: " + ("it is a folder" if Path(path).is_dir() else "no such folder"))
    if suffix and Path(path).suffix.lower() != suffix:
        raise ValueError(f"{path} must end in {suffix}")
    try:
        tempfile.NamedTemporaryFile(prefix=f".{Path(path).name}.", suffix=".partial", dir=Path(path).parent).close()
    except OSError as error:
        raise ValueError(f"cannot write {path}: {error.strerror}") from None
