"""An option that would have no effect is never accepted in silence."""

import warnings
from collections.abc import Iterable
from typing import Any

import click
from click.core import ParameterSource

from snake_agents.cli.options import assignments


def refuse_given(names: Iterable[str], reason: str) -> None:
    """Refuse any of these parameters of the running command that was typed, even with its default value."""
    context, names = click.get_current_context(), list(names)
    for option in context.command.params:
        if option.name in names and context.get_parameter_source(option.name) is ParameterSource.COMMANDLINE:
            raise ValueError(f"{option.opts[0]} has no effect here, since {reason}; leave it out")


def warn_of_idle_arguments(options: dict[str, Any], observed: Iterable[Any]) -> None:
    """These are no error, since a training's arguments may be repeated. `observed` has the spec of each learner."""
    views = {spec.kwargs.get("observation") for spec in observed}
    for key in assignments(options["env"], "--env"):
        if key.endswith("_reward"):
            reason = "rewards count only in training"
        elif key in ("observation", "window") and not views:
            reason = "the player sees the whole position"
        elif key == "window" and "window" not in views:
            reason = "it is for observation=window"
        else:
            continue
        warnings.warn(f"--env {key} has no effect here, since {reason}", stacklevel=1)
