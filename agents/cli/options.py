"""The options that say which game, shared by every command."""

from __future__ import annotations

import json
import re
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from snake_agents.games import catalogue

if TYPE_CHECKING:  # So that `--help` need not wait for NumPy.
    from snake_agents.games.spec import GameSpec


class GameName(click.Choice):
    """The games in the catalogue as it stands."""

    def __init__(self) -> None:
        self.case_sensitive = True

    @property
    def choices(self) -> tuple[str, ...]:  # type: ignore[override]
        return tuple(catalogue.GAMES)


GAME = GameName()
AGENT_HELP = """\
AGENT is a run folder from `train`, a shipped agent (snake-6x6, snake-10x10, snake-any,
ladders-random) or a baseline (random, bfs, cycle, planner, optimal, furthest). A run that sees Snake
through a window also plays other sizes, walls and mazes.
"""
GAME_HELP = "Without it, a run plays its own."
MAX_MAP_BYTES = 32 * 2**20
"""Room for the largest board, in UTF-32."""


def game_options(command: Callable) -> Callable:
    """Adds options that reach the command as keywords for `env_kwargs`."""
    options = [
        click.option("--size", metavar="WxH", help="Snake's board, such as 6x6."),
        click.option("--wrap", is_flag=True, help="Snake whose opposite edges join."),
        click.option("--walls", metavar="FILE", help="A text map for Snake: # is a wall, and . an open cell."),
        click.option("--board", metavar="FILE", help="A ladders board in JSON, CSV or text; else the classic."),
        click.option(
            "--env",
            multiple=True,
            metavar="KEY=VALUE",
            help='Any argument of the environment, as a word or JSON: actions=relative, "food=[[0,1],[2,2]]".',
        ),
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


def env_kwargs(
    game: str, size: str | None, wrap: bool, walls: str | None, board: str | None, env: tuple[str, ...]
) -> dict[str, Any]:
    from snake_env import Board

    kwargs = assignments(env)
    _check_takes(game, "width", size is not None or wrap, "--size and --wrap are")
    _check_takes(game, "walls", walls is not None, "--walls is")
    _check_takes(game, "board", board is not None, "--board is")
    if size is not None:
        if not (match := re.fullmatch(r"\s*(\d{1,9})\s*(?:[xX×]\s*(\d{1,9})\s*)?", size)):
            raise ValueError(f"--size is a width and a height, such as 6x6, not {size!r}")
        kwargs |= {"width": int(match[1]), "height": int(match[2] or match[1])}
    if wrap:
        kwargs["wrap"] = True
    if walls is not None:
        kwargs["walls"] = _read_map(walls, game, {key: kwargs[key] for key in ("width", "height") if key in kwargs})
    if board is not None:
        kwargs["board"] = Board.load(board)
    return kwargs


def _read_map(path: str, game: str, size: dict[str, Any]) -> str:
    """The text of a map of walls. It is checked here too, so that a complaint names the file."""
    from snake_env.core import blaming

    with open(path, "rb") as file, blaming(path):
        data = file.read(MAX_MAP_BYTES + 1)
        if len(data) > MAX_MAP_BYTES:
            raise ValueError(f"the file is larger than the limit of {MAX_MAP_BYTES >> 20} MB")
        text = data.decode(json.detect_encoding(data), "replace")
        # A run may bring edges that join, and then more cells are in reach.
        catalogue.spec_for(game, {**size, "walls": text, "wrap": True})
    return text


def _check_takes(game: str, argument: str, is_given: bool, options_are: str) -> None:
    if is_given and game not in (takers := catalogue.games_taking(argument)):
        raise ValueError(f"{options_are} for {' and '.join(takers)}, not {game}")


def source_of(name: str) -> Any:
    """What an AGENT stands for. Where it is a game, a folder of tables or some other file, the error says so."""
    from snake_agents.playing.loading import Source

    path = Path(name)
    if name and not (path / "run.json").exists() and any(path.glob("*.npy")):
        raise ValueError(f"{name} is not a run folder; to score its tables, use evaluate {path / '*.npy'}")
    try:
        return Source(name)
    except ValueError as error:
        if name in catalogue.GAMES and not path.exists():
            raise ValueError(f"{name} is a game, not an agent; name both, as in: random --game {name}") from None
        if path.is_file():
            raise ValueError(f"{error}. Score your own model or function with snake_agents.evaluate") from None
        raise


def plain_spec(game: str, **options: Any) -> Any:
    """The game that the options describe, as baselines and people play it."""
    return catalogue.spec_for(game, {**catalogue.spec_class(game).plain_interface, **env_kwargs(game, **options)})


def spec_to_play(source: Any, game: str | None, **options: Any) -> Any:
    """The game that a run was trained on, or for a baseline the first that takes the options, changed as they say."""
    if source.run is None:
        game = game or (catalogue.games_taking("board") if options["board"] else list(catalogue.GAMES))[0]
        return plain_spec(game, **options)
    from snake_agents.games.parts import Training

    trained_on = source.run.spec
    training = Training.of(trained_on)
    kin = [each.name for each in catalogue.spec_classes() if each.name in (trained_on.name, *training.kin)]
    if game is None:
        walled = [name for name in catalogue.games_taking("walls") if name in kin]
        game = walled[0] if options["walls"] and walled else trained_on.name
    if game not in kin:
        raise ValueError(f"{source.name} was made for {trained_on.name}, not {game}")
    kwargs = env_kwargs(game, **options)
    if game == trained_on.name:
        game, kwargs = trained_on.env_id, training.rules_with(kwargs)
    rules = {key: value for key, value in kwargs.items() if key not in trained_on.interface}
    training.check_fits(source.name, catalogue.spec_for(game, rules))
    return catalogue.spec_for(game, {**trained_on.own_interface, **kwargs})


def agent_for(source: Any, spec: GameSpec) -> Any:
    from snake_agents.playing.environment import Environment

    return source.bound_to(Environment(spec.make()))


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
