"""snake-env solve"""

from typing import Any

import click

from snake_agents.cli.options import GAME, GAMES_HELP, env_kwargs, game_options
from snake_agents.cli.outputs import check_apart, check_output, print_json

FORMAT = 1
EXAMPLES = f"""{GAMES_HELP}
\b
Examples:
  snake-env solve ladders --within 20 --out board.png
  snake-env solve ladders --board my-board.json --json
  snake-env solve ladders-dice --env "dice=[[1,2,3],[1,2,3,4,5,6]]"
  snake-env solve ladders-dice --picture values --out values.png
  snake-env solve snake --size 5x5
  snake-env solve snake --size 4x4 --discount 0.9 --env death_reward=-5
"""


@click.command(epilog=EXAMPLES, no_args_is_help=True)
@click.argument("game", type=GAME)
@game_options
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@click.option("--out", metavar="FILE.png", help="Draw the ladders board.")
@click.option("--picture", metavar="NAME", help="What --out draws: route, policy, values or length.")
@click.option("--within", type=int, help="Give the probability of finishing in so many rolls.  [default: 50]")
@click.option("--seed", type=int, help="The seed of the board, for ladders-random.  [default: 0]")
@click.option("--large", is_flag=True, help="Solve Snake on up to 36 cells, which takes minutes and 6 GB of memory.")
@click.option("--discount", type=float, help="Describe the policy that maximises Snake's rewards at this discount.")
def solve(
    game: str,
    as_json: bool,
    out: str | None,
    within: int | None,
    seed: int | None,
    large: bool,
    picture: str | None,
    discount: float | None,
    **options: Any,
) -> None:
    """Solve a game exactly."""
    from snake_agents.games.catalogue import defaults_of, rules_named_by, spec_class
    from snake_agents.games.solver import SolveOptions, Solver

    check_output(out, ".png")
    check_apart([out], [], options)
    kwargs = {**rules_named_by(game), **env_kwargs(game, options)}
    if discount is not None:  # The best policy for some rewards depends on the id's actions too.
        kwargs = {key: value for key, value in defaults_of(game).items() if key == "actions"} | kwargs
    if picture and not out:
        raise ValueError("--picture needs --out FILE.png")
    say = (lambda text: None) if as_json else click.echo
    kind = spec_class(game)
    found = Solver.class_for(kind).solve(kind, kwargs, SolveOptions(out, within, seed, large, picture, discount), say)
    if as_json:
        print_json({"format": FORMAT, **found})
