"""The options that say which game, shared by every command."""

import json
import re
from collections.abc import Callable
from typing import Any

import click

from snake_agents.games import catalogue


class GameName(click.ParamType):
    """A short name, or one of our ids."""

    name = "game"

    def get_metavar(self, param: click.Parameter, ctx: click.Context) -> str:
        return "GAME"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        if value not in catalogue.GAMES:
            try:
                catalogue.spec_class(value)
            except ValueError as error:
                self.fail(str(error), param, ctx)
        return value


GAME = GameName()
ALGORITHM = click.Choice(["ppo", "a2c", "dqn", "maskable-ppo"])
ARGUMENTS_SET_BY = {"size": ("width", "height"), "wrap": ("wrap",), "walls": ("walls",), "board": ("board",)}
GAMES_HELP = f"GAME is {', '.join(catalogue.GAMES)}, or an id such as Snake-6x6-v1.\n"


def game_options(command: Callable) -> Callable:
    """Adds options that reach the command as keywords for `env_kwargs`."""
    options = [
        click.option("--size", metavar="WxH", help="The width and height of Snake's board, such as 6x6."),
        click.option("--wrap", is_flag=True, help="Join the opposite edges of Snake's board."),
        click.option("--walls", metavar="FILE", help="A map for Snake, in which # is a wall and . is an open cell."),
        click.option("--board", metavar="FILE", help="A ladders board in JSON, CSV or text.  [default: the classic]"),
        click.option(
            "--env",
            multiple=True,
            metavar="KEY=VALUE",
            help='Set an argument of the environment to a word or to JSON: actions=relative, "food=[[0,1],[2,2]]".',
        ),
    ]
    for option in reversed(options):
        command = option(command)
    return command


def assignments(pairs: tuple[str, ...], flag: str = "--set", set_by: dict[str, str] | None = None) -> dict[str, Any]:
    """KEY=VALUE pairs, where a value is JSON or else a plain word.

    Of two values for one key, only one could count, so that is refused. `set_by` has the keys that other options set.
    """
    found, setters = {}, dict(set_by or {})
    for pair in pairs:
        key, equals, text = pair.partition("=")
        key = key.strip().replace("-", "_")
        if not equals:
            raise ValueError(f"{pair!r} must be written KEY=VALUE")
        if key in setters:
            raise ValueError(f"{setters[key]} and {flag} {pair} both set {key}; give only one")
        setters[key] = f"{flag} {pair}"
        try:
            value = json.loads(text.lower() if text in ("True", "False") else text)
        except (json.JSONDecodeError, RecursionError):
            value = text
        found[key] = int(value) if isinstance(value, float) and value.is_integer() else value
    return found


def env_kwargs(game: str, options: dict[str, Any]) -> dict[str, Any]:
    """The arguments that `game_options` give."""
    from snake_env import Board

    given = {name: keys for name, keys in ARGUMENTS_SET_BY.items() if options[name] not in (None, False)}
    for name, keys in given.items():
        if catalogue.spec_class(game).name not in (takers := catalogue.games_taking(keys[0])):
            raise ValueError(f"--{name} is for {' and '.join(takers)}, not {game}")
    kwargs = assignments(options["env"], "--env", {key: f"--{name}" for name, keys in given.items() for key in keys})
    size, wrap, walls, board = options["size"], options["wrap"], options["walls"], options["board"]
    if size is not None:
        if not (match := re.fullmatch(r"\s*(\d{1,9})\s*(?:[xX×]\s*(\d{1,9})\s*)?", size)):
            raise ValueError(f"--size is a width and a height, such as 6x6, not {size!r}")
        kwargs |= {"width": int(match[1]), "height": int(match[2] or match[1])}
    if wrap:
        kwargs["wrap"] = True
    if walls is not None:
        kwargs["walls"] = _read_map(walls, wrap)
    if board is not None:
        kwargs["board"] = Board.load(board)
    return kwargs


def _read_map(path: str, wrap: bool) -> str:
    """The text of a map of walls. It is checked here too, so that a complaint names the file."""
    from snake_env.core import blaming, map_text

    game = catalogue.games_taking("walls")[0]
    with blaming(path):
        text = map_text(path)
        try:
            catalogue.spec_for(game, {"walls": text, "wrap": True})  # A run may bring edges that join.
        except ValueError:
            catalogue.spec_for(game, {"walls": text, "wrap": wrap})  # Its complaint counts cells as the game will.
    return text


AGENT_HELP = f"""\
AGENT is a run folder from `train`, a shipped agent (snake-6x6, snake-10x10, snake-any,
snake-plain, ladders-random) or a baseline (random, bfs, cycle, planner, optimal, greedy, best-table,
furthest). A run that was trained with Snake's window also plays other sizes, walls and mazes.

Your own AGENT is a model saved by Stable-Baselines3 or sb3-contrib, a PyTorch checkpoint of linear layers
(.pth or .pt), or module:name or file.py:name, and needs --game. A module or a .py file is run.
A saved model and its statistics run no code without --trust.

{GAMES_HELP}"""


def agent_options(command: Callable) -> Callable:
    """Adds --game, --normalize, --trust and --activation, and then the options of `game_options`."""
    game = click.option(
        "--game",
        type=GAME,
        help="The game to play. Your own agent needs this. If it is left out, a run folder plays the game that it was "
        "trained on, and a baseline plays Snake.",
    )
    normalize = click.option(
        "--normalize",
        multiple=True,
        metavar="FILE.pkl",
        help="The statistics that VecNormalize saved. Give it once for each model that was trained under them, "
        "unless RL Zoo or CheckpointCallback left them beside it.",
    )
    trust = click.option(
        "--trust", is_flag=True, help="Let a saved model run code of its own, such as a custom policy class."
    )
    activation = click.option(
        "--activation", metavar="NAME", help="The activation function of each .pth file, such as relu or tanh."
    )
    return game(normalize(trust(activation(game_options(command)))))
