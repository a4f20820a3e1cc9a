"""snake-env questions"""

import json
from typing import Any

import click

from snake_agents.cli.options import GAME, GAMES_HELP, env_kwargs, game_options
from snake_agents.cli.outputs import check_apart, check_output
from snake_agents.cli.unused import warn_of_idle_arguments
from snake_agents.games import catalogue

EXAMPLES = f"""{GAMES_HELP}
The game must be solved exactly: any ladders game, or Snake on up to 30 cells.

\b
Examples:
  snake-env questions --game Snake-4x4-v1 --count 1000 --out questions.jsonl
  snake-env questions --game ladders-random --seed 1 --out test.jsonl
"""


@click.command(epilog=EXAMPLES, no_args_is_help=True, short_help="Write questions for a language model.")
@click.option("--game", type=GAME, required=True, help="The game to ask about.")
@game_options
@click.option("--count", default=200, show_default=True, help="How many questions to write.")
@click.option("--seed", default=0, show_default=True, help="Another seed gives other questions.")
@click.option("--out", metavar="FILE.jsonl", help="The file to write. Without it, the questions are printed.")
def questions(game: str, count: int, seed: int, out: str | None, **options: Any) -> None:
    """Write positions as prompts, each with the exact regret of every move, as one JSON object to a line."""
    import snake_agents
    from snake_agents.support.printable import printable
    from snake_env.core import replacing

    check_output(out, ".jsonl")
    check_apart([out], [], options)
    asked = snake_agents.questions(catalogue.spec_for(game, env_kwargs(game, options)).make(), count, seed)
    warn_of_idle_arguments(options, [])
    lines = "".join(json.dumps(question, allow_nan=False) + "\n" for question in asked)
    if out is None:
        click.echo(lines, nl=False)
        return
    with replacing(out) as file:
        file.write(lines.encode())
    traps = sum(question["trap"] for question in asked)
    click.echo(printable(f"Wrote {len(asked):,} questions to {out}, of which {traps:,} are traps."))
