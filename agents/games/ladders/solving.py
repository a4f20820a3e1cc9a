"""What `snake-env solve` says of a board."""

import math
from collections.abc import Callable
from typing import Any

from snake_agents.games.ladders.pictures import PICTURES, Painter
from snake_agents.games.part import Fields
from snake_agents.games.solver import SolveOptions, Solver
from snake_agents.games.spec import GameSpec
from snake_env.core import needs, one_of, replacing, whole
from snake_env.ladders import (
    CHOSEN_ROLLS,
    D6,
    FINISHES,
    Board,
    as_board,
    expected_rolls,
    game_length,
    landing,
    route_with,
)

USUAL_WITHIN = 50


class BoardSolver(Solver):
    @classmethod
    def solve(cls, game: type[GameSpec], kwargs: Fields, options: SolveOptions, say: Callable[[str], None]) -> Fields:
        checked = game({key: value for key, value in kwargs.items() if key != "board"}).kwargs
        _check_all_used(game.name, kwargs, options, deals_boards="board" not in checked)
        if "board" in checked:
            board = as_board(kwargs.get("board"))
        else:
            board = Board.random(options.seed or 0, checked["size"], checked["snakes"], checked["ladders"])
        return solve_board(board, checked.get("dice", D6), options, say)


def _check_all_used(name: str, kwargs: Fields, options: SolveOptions, deals_boards: bool) -> None:
    if options.discount is not None:
        raise ValueError("--discount is for snake; a ladders board is solved for the fewest rolls")
    if options.large:
        raise ValueError("--large is for snake; a ladders board of any size is solved without it")
    if options.seed is not None and not deals_boards:
        raise ValueError(f"--seed picks a board of ladders-random, and {name} has only one; leave it out")
    if "patience" in kwargs:
        raise ValueError("--env patience has no effect here, since a board is solved with no limit; leave it out")


def solve_board(board: Board, dice: Any, options: SolveOptions, say: Callable[[str], None]) -> dict[str, Any]:
    """Says each part as soon as it is known, so that a harder one cannot lose it."""
    within = USUAL_WITHIN if options.within is None else whole("--within", options.within, 0)
    route = route_with(board, dice)
    if options.out:
        picture = _picture(board, dice, route, options.picture)
        with replacing(options.out) as file:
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


def _picture(board: Board, dice: Any, route: Any, name: str | None) -> Any:
    """Where the roll is chosen, a game's length is drawn for one six-sided die, as it is printed."""
    chooses_roll = dice is D6
    name = one_of("--picture", name or ("route" if chooses_roll else "policy"), ("route", *PICTURES))
    if name == "route":
        return needs("snake_env.ladders.render", "render").draw(board, route=route)
    return Painter(board, CHOSEN_ROLLS if chooses_roll and name != "length" else dice).draw(name)


def _attempt(name: str, compute: Callable[[], Any], missing: dict[str, str]) -> Any:
    """What `compute` returns, or else None, with the reason put in `missing`."""
    try:
        return compute()
    except MemoryError:
        missing[name] = "out of memory"
    except ValueError as error:
        missing[name] = str(error)
    return None


def _spread(board: Board, dice: Any, within: int, missing: dict[str, str]) -> dict[str, Any]:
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


def _route_lines(board: Board, route: Any) -> list[str]:
    if route is None:
        return ["No choice of rolls reaches the last square."]
    lines = [f"Fewest rolls: {len(route.rolls)}"]
    for roll, square, rest in zip(route.rolls, route.squares, route.squares[1:], strict=False):
        landed = landing(board.size, FINISHES.index(board.finish), square, roll)
        jump = ", up a ladder" if landed in board.ladders else ", down a snake" if landed in board.snakes else ""
        lines.append(f"  roll {roll}: {square} -> " + (f"{landed}{jump} to {rest}" if jump else str(rest)))
    return lines
