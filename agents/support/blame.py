"""Tells an error in the user's own code, whose traceback they need, from bad input, for which one line will do."""

import traceback
from collections.abc import Callable
from typing import Any

MARK = "_traceback_in_users_code"
GO_BETWEENS = ("importlib", "predicting.py")


def call_users(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """Call the user's function. Whatever it raises passes on unchanged, but marked."""
    try:
        return function(*args, **kwargs)
    except Exception as error:
        assert error.__traceback__ is not None
        setattr(error, MARK, error.__traceback__.tb_next)
        raise


def users_error(error: BaseException | None) -> BaseException | None:
    """The error in the user's code that this is, or that caused it."""
    while error is not None and not hasattr(error, MARK):
        error = error.__cause__
    return error


def users_traceback(error: BaseException) -> str:
    """From the first line that is the user's."""
    entry = getattr(error, MARK)
    while entry is not None and any(part in entry.tb_frame.f_code.co_filename for part in GO_BETWEENS):
        entry = entry.tb_next
    return "".join(traceback.format_exception(type(error), error, entry))


class NeedsCode(ValueError):
    """A refusal with a few lines of code to copy, which the shell prints below its one line."""

    def __init__(self, cause: str, example: str) -> None:
        super().__init__(cause, example)
        self.cause, self.example = cause, example

    def __str__(self) -> str:
        return f"{self.cause}\n\n{self.example}"
