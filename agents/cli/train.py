"""snake-env train"""

import shlex
from pathlib import Path
from typing import Any

import click

from snake_agents.cli.options import GAME, GAMES_HELP, assignments, env_kwargs, game_options
from snake_agents.cli.seeds import executor_at, parse_seeds, scheduler_option

EXAMPLES = f"""{GAMES_HELP}
\b
Examples:
  snake-env train ladders --out runs/ladders
  snake-env train snake --size 6x6 --out runs/small
  snake-env train snake --algorithm ppo --set learning_rate=1e-3 --set layers=[64,64] --out runs/ppo
  snake-env train snake --start-from runs/ppo --out runs/more
  snake-env train snake --out runs/more --resume
  snake-env train ladders-dice --seeds 0-9 --out runs/dice
"""


@click.command(epilog=EXAMPLES, no_args_is_help=True, short_help="Train an agent with our tuned recipe.")
@click.argument("game", type=GAME)
@click.option("--out", required=True, metavar="DIR", help="The run folder to make. It must not exist yet.")
@game_options
@click.option("--seed", type=int, help="The seed of the training.  [default: 0]")
@click.option("--steps", type=int, help="Steps to train for, rounded up to a whole rollout.")
@click.option(
    "--algorithm",
    type=click.Choice(["ppo", "maskable-ppo", "lean-ppo", "dqn", "imitate"]),
    help="Use this algorithm in place of the recipe's.",
)
@click.option("--recipe", metavar="NAME|RUN", help="Use the recipe of a shipped agent, or make a run folder again.")
@click.option("--set", "values", multiple=True, metavar="KEY=VALUE", help="Change a hyperparameter, such as gamma=0.9.")
@click.option("--start-from", metavar="RUN", help="Begin with the weights of a run or a shipped agent.")
@click.option("--resume", is_flag=True, help="Go on from the last checkpoint in --out.")
@click.option("--tensorboard", is_flag=True, help="Also log the learning curve for TensorBoard.")
@click.option(
    "--seeds", metavar="0-9", help="Train a run for each of these seeds, in DIR/seed-N. A list such as 1,5-7 works too."
)
@scheduler_option
def train(
    game: str,
    out: str,
    seed: int | None,
    steps: int | None,
    algorithm: str | None,
    recipe: str | None,
    values: tuple[str, ...],
    start_from: str | None,
    resume: bool,
    tensorboard: bool,
    seeds: str | None,
    scheduler: str | None,
    **options: Any,
) -> None:
    """Train an agent with the hyperparameters that we tuned for the game."""
    import snake_agents
    from snake_agents.games.recipe import check_names
    from snake_agents.support.printable import printable

    own_options = {key: value for key, value in {"steps": steps, "algorithm": algorithm}.items() if value is not None}
    changes: dict[str, Any] = assignments(values, set_by={key: f"--{key}" for key in own_options}) | own_options
    check_names(changes)
    shared = {"env_kwargs": env_kwargs(game, options), "recipe": recipe, "start_from": start_from, **changes}
    shared |= {"tensorboard": tensorboard, "progress": True}
    if seeds is None and scheduler is None:
        snake_agents.train(game, out, seed=seed, resume=resume, **shared)
    elif seeds is None or seed is not None:
        raise ValueError("--scheduler needs --seeds" if seeds is None else "give --seed or --seeds, not both")
    elif resume and not Path(out).exists():
        raise ValueError(f"there is no run to resume in {out}")
    else:
        numbers = parse_seeds(seeds)
        with executor_at(scheduler) as executor:
            snake_agents.train_seeds(game, out, numbers, executor=executor, **shared)
    click.echo(printable(f"Saved. Score it with: snake-env evaluate {shlex.quote(out)}"))
