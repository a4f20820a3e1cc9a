"""snake-env suite"""

from pathlib import Path

import click

from snake_agents.cli.options import ALGORITHM, assignments
from snake_agents.cli.outputs import print_json
from snake_agents.cli.seeds import executor_at, parse_seeds, scheduler_option

EXAMPLES = """\b
Examples:
  snake-env suite --algorithm ppo --out runs/ppo
  snake-env suite --algorithm dqn --seeds 0-4 --out runs/dqn
  snake-env suite --algorithm ppo --set learning_rate=1e-3 --out runs/faster

The same command again does only what is missing.
To run your own algorithm, call snake_agents.run_suite from Python. To find a bug in it, use diagnose.
"""


@click.command(epilog=EXAMPLES, no_args_is_help=True)
@click.option("--algorithm", required=True, type=ALGORITHM)
@click.option("--out", required=True, metavar="DIR", help="The folder for the results.")
@click.option("--seeds", metavar="0-4", help="The training seeds.  [default: 0-2]")
@click.option(
    "--set", "values", multiple=True, metavar="KEY=VALUE", help="Change one of the algorithm's hyperparameters."
)
@scheduler_option
@click.option("--json", "as_json", is_flag=True, help="Print JSON in place of the tables.")
def suite(
    algorithm: str, out: str, seeds: str | None, values: tuple[str, ...], scheduler: str | None, as_json: bool
) -> None:
    """Run an algorithm of Stable-Baselines3 on the fixed tasks."""
    from snake_agents import run_suite
    from snake_agents.suite.run import PAGE
    from snake_agents.support.printable import printable
    from snake_env.core import needs

    numbers = None if seeds is None else parse_seeds(seeds)
    train = needs("snake_agents.training.algorithms", "train").Algorithm(algorithm, assignments(values))
    with executor_at(scheduler) as executor:
        results = run_suite(train, out, numbers, name=train.name, resume=True, executor=executor, progress=True)
    if as_json:
        print_json(results.to_dict())
    else:
        click.echo(results)
        click.echo(printable(f"Saved, with a page to open: {Path(out) / PAGE}"))
