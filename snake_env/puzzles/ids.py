"""The puzzles' own ids, for a learner that is told which environment to make."""

from __future__ import annotations

from typing import NamedTuple

from .rules import PUZZLES


class Form(NamedTuple):
    discrete: bool = False
    """Whether the observation is the state's number, in place of a one-hot row."""
    continuous: bool = False
    """Whether the action is two numbers from -1 to 1, in place of one of three."""


def env_id_of(puzzle: str, form: Form) -> str:
    return f"snake_env/Puzzle{puzzle}{'Discrete' * form.discrete}{'Continuous' * form.continuous}-v2"


_FORMS = [Form(discrete, continuous) for discrete in (False, True) for continuous in (False, True)]
IDS = {env_id_of(puzzle, form): {"puzzle": puzzle, **form._asdict()} for puzzle in PUZZLES for form in _FORMS}
"""The arguments of each id."""
