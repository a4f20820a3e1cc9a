"""What a worker is sent. Like the worker, this file imports nothing that would load Numba."""

import inspect
import reprlib
from typing import Any, NamedTuple


class NamedFunction(NamedTuple):
    """`module:name` or `file.py:name`. Only the worker imports it, since an import can write files too."""

    where: str
    attribute: str


class Request(NamedTuple):
    """One training, as a worker is asked for it."""

    env_id: str
    steps: int
    seed: int
    variables: dict[str, str]
    root: str
    """Of the copy of the user's folders."""
    working_folder: str
    imports: list[str]
    answers: str
    """The file to write them in."""


def check_is_train_function(learner: Any) -> None:
    if not callable(learner):
        kinds = "a script, a command, a function train(env_id, steps, seed) or an algorithm"
        raise TypeError(f"a learner is {kinds}, not {reprlib.repr(learner)}")
    try:
        inspect.signature(learner).bind("env_id", "steps", "seed")
    except TypeError as error:
        raise TypeError(f"the function must be callable as train(env_id, steps, seed): {error}") from None
