"""snake-env diagnose"""

import click

from snake_agents.cli.options import ALGORITHM, assignments

HAS_FINDING, NOT_JUDGED = 3, 1
ALGORITHMS = click.Choice([*ALGORITHM.choices, "sac", "td3", "ddpg"])
EXAMPLES = f"""LEARNER is your training script or notebook, or any command after --. A puzzle stands in for the
environment that it makes. It can also be module:name or file.py:name for a function train(env_id, steps, seed),
which returns an agent or None, or a command in which {{env_id}}, {{steps}} and {{seed}} are filled in.
The learner is run several times, two or more at once. Whatever it saves goes to a copy.

\b
Examples:
  snake-env diagnose train.py
  snake-env diagnose train.ipynb
  snake-env diagnose -- .venv/bin/python train.py --lr 3e-4
  snake-env diagnose my_ppo:train
  snake-env diagnose my_sac:train --continuous
  snake-env diagnose --algorithm dqn --set target_update_interval=500

The exit status is {HAS_FINDING} if there is a finding, and otherwise {NOT_JUDGED} if any puzzle could not be judged.
"""


@click.command(epilog=EXAMPLES, no_args_is_help=True)
@click.argument("words", nargs=-1, metavar="[LEARNER]")
@click.option("--algorithm", type=ALGORITHMS, help="Diagnose this algorithm of Stable-Baselines3, in place of LEARNER.")
@click.option("--set", "values", multiple=True, metavar="KEY=VALUE", help="Change one of that algorithm's defaults.")
@click.option("--discrete", is_flag=True, help="Give a function a puzzle with Discrete observations, for a table.")
@click.option("--continuous", is_flag=True, help="Give a function a puzzle with continuous actions.")
@click.option("--seed", default=0, show_default=True, help="The seed of the learner and of the puzzles.")
def diagnose(
    words: tuple[str, ...], algorithm: str | None, values: tuple[str, ...], discrete: bool, continuous: bool, seed: int
) -> None:
    """Name the bug in a learning algorithm."""
    import snake_agents
    from snake_env.core import needs

    if bool(words) == bool(algorithm):
        raise ValueError("give one learner: a script, module:name, a command after --, or --algorithm")
    if algorithm:
        learner = needs("snake_agents.training.algorithms", "train").Algorithm(algorithm, assignments(values))
    elif values:
        raise ValueError("--set is for --algorithm")
    else:
        learner = words[0] if len(words) == 1 else words
    result = snake_agents.diagnose(learner, seed, discrete=discrete, continuous=continuous)
    click.echo(result)
    if not result.passed:
        raise click.exceptions.Exit(HAS_FINDING if result.findings else NOT_JUDGED)
