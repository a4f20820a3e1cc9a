"""snake-env watch, and snake-env play"""

from typing import Any

import click

from snake_agents.cli.options import AGENT_HELP, GAME, GAMES_HELP, agent_options, game_options
from snake_agents.cli.outputs import check_apart, check_output
from snake_agents.cli.unused import refuse_given, warn_of_idle_arguments

WATCH_EXAMPLES = f"""{AGENT_HELP}
A saved scorecard in place of AGENT shows the typical episode that it kept.

\b
Examples:
  snake-env watch model.zip --game Snake-6x6-v1 --out game.gif
  snake-env watch snake-10x10
  snake-env watch card.json
  snake-env watch planner --size 12x8 --wrap --out game.gif
  snake-env watch optimal --game ladders-dice
"""
PLAY_EXAMPLES = f"""{GAMES_HELP}
\b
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
FPS = click.option("--fps", type=click.FloatRange(0.1, 1000), help="The speed, in moves per second.")


@click.command(epilog=WATCH_EXAMPLES, no_args_is_help=True)
@click.argument("agent")
@agent_options
@click.option("--seed", type=int, help="Another seed gives another episode.  [default: 0]")
@click.option("--out", metavar="FILE.gif", help="Write a GIF in place of opening a window.")
@FPS
def watch(
    agent: str,
    game: str | None,
    normalize: tuple[str, ...],
    seed: int | None,
    out: str | None,
    fps: float | None,
    **options: Any,
) -> None:
    """Watch an agent play one episode."""
    from snake_agents import Scorecard
    from snake_agents.cli.agents import entrants
    from snake_agents.scoring.folders import is_card
    from snake_env.core import needs

    check_output(out, ".gif")
    check_apart([out], [agent, *normalize], options)
    films = needs("snake_agents.report.film", "render")
    if is_card(agent):
        reason = f"{agent} holds its own game, and takes only --out and --fps"
        refuse_given(["game", "normalize", "seed", *options], reason)
        film = films.film_of_card(Scorecard.load(agent))
    else:
        (policy,) = entrants([agent], game, normalize, options, episodes=1)
        film = films.film_of(policy, seed or 0)
    if out:
        film.save(out, fps)
    else:
        films.show_in_window(film, agent, fps)


@click.command(epilog=PLAY_EXAMPLES, no_args_is_help=True)
@click.argument("game", type=GAME)
@game_options
@click.option("--seed", type=int, help="Start with the same episode every time.")
@FPS
def play(game: str, seed: int | None, fps: float | None, **options: Any) -> None:
    """Play by hand, and see how you did against the oracle."""
    from snake_agents.cli.agents import game_choice
    from snake_agents.games.controls import Controls
    from snake_agents.games.pictures import Pictures
    from snake_env.core import needs

    spec = game_choice(game, options).plain_spec(game)
    if Pictures.of(spec).controls.tick is Controls.tick:
        refuse_given(["fps"], f"{game} waits for each of your moves")
    warn_of_idle_arguments(options, [])
    needs("snake_agents.report.by_hand", "render").play_by_hand(spec.make(), spec.describe(), seed, fps, click.echo)
