"""snake-env watch, and snake-env play"""

from typing import Any

import click

from snake_agents.cli.options import (
    AGENT_HELP,
    GAME,
    GAME_HELP,
    agent_for,
    check_output,
    game_options,
    plain_spec,
    source_of,
    spec_to_play,
)

WATCH_EXAMPLES = f"""{AGENT_HELP}
\b
Examples:
  snake-env watch snake-10x10
  snake-env watch planner --size 12x8 --wrap --out game.gif
  snake-env watch optimal --game ladders-dice
"""
PLAY_EXAMPLES = """\b
Keys:
  arrows or WASD   turn, in Snake
  1 to 9           choose the roll, or the die
  H                show the oracle's move
  P or space       pause
  R                restart
  Q or Esc         quit

\b
Examples:
  snake-env play snake --size 6x6
  snake-env play snake-maze
  snake-env play ladders-random
"""
FPS = click.option("--fps", type=click.FloatRange(0.1, 1000), help="Moves a second.")


@click.command(epilog=WATCH_EXAMPLES, no_args_is_help=True)
@click.argument("agent")
@click.option("--game", type=GAME, help=GAME_HELP + "  [default: snake]")
@game_options
@click.option("--seed", default=0, show_default=True, help="Another seed gives another game.")
@click.option("--out", metavar="FILE.gif", help="Write a GIF in place of opening a window.")
@FPS
def watch(agent: str, game: str | None, seed: int, out: str | None, fps: float | None, **options: Any) -> None:
    """Watch a run folder, a shipped agent or a baseline play one game."""
    from snake_env.core import needs

    check_output(out, ".gif")
    source = source_of(agent)
    loaded = agent_for(source, spec_to_play(source, game, **options))
    click.echo(needs("snake_agents.report.watch", "render").watch(loaded, seed, out, fps))


@click.command(epilog=PLAY_EXAMPLES, no_args_is_help=True)
@click.argument("game", type=GAME)
@game_options
@click.option("--seed", type=int, help="For the same first game every time.")
@FPS
def play(game: str, seed: int | None, fps: float | None, **options: Any) -> None:
    """Play by hand, and hear how you did against the oracle."""
    from snake_env.core import needs

    spec = plain_spec(game, **options)
    needs("snake_agents.report.by_hand", "render").play_by_hand(spec.make(), spec.describe(), seed, fps, click.echo)
