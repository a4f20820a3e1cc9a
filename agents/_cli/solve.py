"""snake-env solve"""

import json
import math
from collections.abc import Callable
from typing import Any

import click

from snake_agents._cli.options import GAME, check_output, env_kwargs, game_options

FORMAT = 1
EXAMPLES = """\b
Examples:
  snake-env solve ladders --within 20 --out board.png
  snake-env solve ladders --board my-board.json --json
  snake-env solve ladders-dice --env "dice=[[1,2,3],[1,2,3,4,5,6]]"
  snake-env solve snake --size 5x5
"""


@click.command(epilog=EXAMPLES, no_args_is_help=True)
@click.argument("game", type=GAME)
@game_options
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@click.option("--out", metavar="FILE.png", help="Draw the ladders board with its shortest route.")
@click.option("--within", default=50, show_default=True, help="Give the chance to finish within this many rolls.")
@click.option("--seed", default=0, show_default=True, help="Which board of ladders-random.")
@click.option("--large", is_flag=True, help="Build a Snake policy table of up to 36 cells: minutes, and 6 GB.")
def solve(game: str, as_json: bool, out: str | None, within: int, seed: int, large: bool, **options: Any) -> None:
    """Solve a game exactly."""
    from snake_agents._catalogue import make_games

    kwargs = env_kwargs(game, **options)
    check_output(out, ".png")
    say = (lambda text: None) if as_json else click.echo
    if game == "snake":
        if out or kwargs.keys() - {"width", "height", "wrap"}:
            raise ValueError("solve snake takes only --size, --wrap, --large and --json")
        found, lines = _snake(kwargs.get("width", 10), kwargs.get("height", 10), kwargs.get("wrap", False), large)
        say("\n".join(lines))
    else:
        from snake_env import Board
        from snake_env._ladders.board import as_board
        from snake_env._ladders.model import D6, EFRON

        board = kwargs.pop("board", None) if game != "ladders-random" else None
        make_games(game, kwargs)  # Checks the other arguments.
        kwargs.pop("patience", None)
        dice = kwargs.pop("dice", EFRON if game == "ladders-dice" else D6)
        board = Board.random(seed, **kwargs) if game == "ladders-random" else as_board(board)
        found = _ladders(board, dice, within, out, say)
    if as_json:
        click.echo(json.dumps({"format": FORMAT, **found}, allow_nan=False))


def _snake(width: int, height: int, wrap: bool, large: bool) -> tuple[dict[str, Any], list[str]]:
    from snake_agents._progress import progress_bars
    from snake_env import solve_snake

    with progress_bars(True) as bar:
        moves = solve_snake(width, height, wrap, large=large, progress=bar("solving")).expected_moves
    verdict = f"optimal play fills the board in {moves:.6f} moves on average"
    found = {"width": width, "height": height, "wrap": wrap, "expected_moves": moves if moves < math.inf else None}
    name = f"snake {width}x{height}{', wrapped' if wrap else ''}"
    return found, [f"{name}: {verdict if moves < math.inf else 'no policy always wins'}"]


def _ladders(board: Any, dice: Any, within: int, out: str | None, say: Callable[[str], None]) -> dict[str, Any]:
    """Says each part as soon as it is known, so that a harder one cannot lose it."""
    from snake_env import expected_rolls
    from snake_env._core.checks import needs, whole
    from snake_env._core.files import replacing
    from snake_env._ladders.model import D6
    from snake_env._ladders.route import route_with

    whole("--within", within, 0)
    route = route_with(board, dice)
    if out:
        picture = needs("snake_env._ladders.render", "render").draw(board, route=route)
        with replacing(out) as file:
            picture.save(file, "PNG")
    say("\n".join(_route_lines(board, route)))

    missing: dict[str, str] = {}
    expected = _attempt("expected_rolls", lambda: expected_rolls(board, dice), missing)
    if expected is None:
        verdict = f"the mean was not computed: {missing['expected_rolls']}"
    else:
        verdict = f"{expected:.6f} rolls on average" if expected < math.inf else "no finish is certain"
    say(f"{'With one six-sided die' if dice is D6 else 'With the best choice of die'}: {verdict}")

    spread = _spread(board, dice, within, missing)
    say(_spread_line(spread, within, missing))
    return {
        "fewest_rolls": -1 if route is None else len(route.rolls),
        "route": route and route._asdict(),
        "expected_rolls": None if expected == math.inf else expected,
        "length": {**spread, "within": within},
        "not_computed": missing,
    }


def _attempt(name: str, compute: Callable[[], Any], missing: dict[str, str]) -> Any:
    """What `compute` returns, or else None, with the reason put in `missing`."""
    try:
        return compute()
    except MemoryError:
        missing[name] = "out of memory"
    except ValueError as error:
        missing[name] = str(error)
    return None


def _spread(board: Any, dice: Any, within: int, missing: dict[str, str]) -> dict[str, Any]:
    from snake_env import game_length

    length = _attempt("median", lambda: game_length(board, dice), missing)
    if length is None:
        missing["most_likely"] = missing["chance"] = missing["median"]
        return dict.fromkeys(("median", "most_likely", "chance"))
    return {
        "median": _attempt("median", lambda: length.median, missing),
        "most_likely": _attempt("most_likely", lambda: length.most_likely, missing),
        "chance": _attempt("chance", lambda: length.within(within), missing),
    }


def _spread_line(spread: dict[str, Any], within: int, missing: dict[str, str]) -> str:
    shown = {key: "none" if value is None else value for key, value in spread.items()}
    if spread["chance"] is not None:
        shown["chance"] = f"{spread['chance']:.2%}"
    reasons = {key: missing[key] for key in spread if key in missing}
    shown |= dict.fromkeys(reasons, "unknown")
    line = f"  median {shown['median']}, most likely {shown['most_likely']}"
    line += f", done within {within} rolls: {shown['chance']}"
    return "\n  ".join([line, *dict.fromkeys(reasons.values())])


def _route_lines(board: Any, route: Any) -> list[str]:
    from snake_env._ladders.rules import FINISHES, landing

    if route is None:
        return ["No choice of rolls reaches the last square."]
    lines = [f"Fewest rolls: {len(route.rolls)}"]
    for roll, square, rest in zip(route.rolls, route.squares, route.squares[1:], strict=False):
        landed = landing(board.size, FINISHES.index(board.finish), square, roll)
        jump = ", up a ladder" if landed in board.ladders else ", down a snake" if landed in board.snakes else ""
        lines.append(f"  roll {roll}: {square} -> " + (f"{landed}{jump} to {rest}" if jump else str(rest)))
    return lines
