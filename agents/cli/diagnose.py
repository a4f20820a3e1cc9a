"""snake-env diagnose"""

import shlex
from typing import Any

import click

from snake_agents.cli.options import ALGORITHM, assignments

HAS_FINDING, NOT_JUDGED = 3, 1
EXAMPLES = f"""LEARNER is module:name or file.py:name for a function train(env_id, steps, seed), which returns an
agent or None. Or it is any command, after --, in which {{env_id}}, {{steps}} and {{seed}} are filled in.
Either is run several times, two or more at once.

\b
Examples:
  snake-env diagnose my_ppo:train
  snake-env diagnose --algorithm dqn --set target_update_interval=500
  snake-env diagnose -- python ppo.py --env-id {{env_id}} --total-timesteps {{steps}} --seed {{seed}}

The exit status is {HAS_FINDING} if there is a finding, and {NOT_JUDGED} if there was too little play to judge.
"""


@click.command(epilog=EXAMPLES, no_args_is_help=True)
@click.argument("words", nargs=-1, metavar="[LEARNER]")
@click.option("--algorithm", type=ALGORITHM, help="One of Stable-Baselines3's, in place of LEARNER.")
@click.option("--set", "values", multiple=True, metavar="KEY=VALUE", help="Change one of that algorithm's defaults.")
@click.option("--discrete", is_flag=True, help="Give the learner Discrete observations, for a table.")
@click.option("--seed", default=0, show_default=True, help="The seed that the learner is given.")
def diagnose(words: tuple[str, ...], algorithm: str | None, values: tuple[str, ...], discrete: bool, seed: int) -> None:
    """Name the bug in a learning algorithm."""
    import snake_agents
    from snake_env.core import needs

    if bool(words) == bool(algorithm):
        raise ValueError("give one learner: module:name, a command after --, or --algorithm")
    if algorithm:
        learner = needs("snake_agents.training.algorithms", "train").Algorithm(algorithm, assignments(values))
    elif values:
        raise ValueError("--set is for --algorithm")
    else:
        learner = _learner(words)
    result = snake_agents.diagnose(learner, seed, discrete=discrete)
    click.echo(result)
    if not result.passed:
        raise click.exceptions.Exit(HAS_FINDING if result.findings else NOT_JUDGED)


def _learner(words: tuple[str, ...]) -> Any:
    from snake_agents.diagnosis.learners import NamedFunction
    from snake_agents.playing.own import is_code

    first, *others = words
    if others:
        return words
    if is_code(first):
        where, _, attribute = first.rpartition(":")
        return NamedFunction(where, attribute)
    if first in ALGORITHM.choices:
        raise ValueError(f"for Stable-Baselines3's {first}, give --algorithm {first}")
    if first.endswith(".py") and " " not in first:
        raise ValueError(
            f"name its function, as in {first}:train, or give a command: -- python {first} {{env_id}} {{steps}}"
        )
    return shlex.split(first)
