"""The `snake-env` command. Each command imports what it needs when it runs, so that `--help` is instant."""

import sys
import traceback
import warnings
from typing import Any

import click

from snake_agents.cli.diagnose import diagnose
from snake_agents.cli.evaluate import evaluate
from snake_agents.cli.questions import questions
from snake_agents.cli.see import play, watch
from snake_agents.cli.solve import solve
from snake_agents.cli.suite import suite
from snake_agents.cli.train import train
from snake_agents.support.blame import NeedsCode, users_error, users_traceback
from snake_agents.support.printable import printable

EXAMPLES = """\b
Examples:
  snake-env evaluate snake-6x6
  snake-env evaluate model.zip --game Snake-6x6-v1
  snake-env train snake --size 6x6 --out runs/first
  snake-env diagnose my_ppo.py:train
  snake-env solve ladders
  snake-env watch snake-10x10 --out game.gif
  snake-env play snake
"""


COMMANDS = (train, evaluate, diagnose, suite, questions, solve, watch, play)
TRACEBACK = "traceback"


def _with_traceback_option(command: Any) -> Any:
    def note(context: click.Context, option: click.Parameter, is_wanted: bool) -> None:
        if is_wanted:
            context.ensure_object(dict)[TRACEBACK] = True

    about = "Show where an error was raised, and not only its message."
    return click.option("--traceback", is_flag=True, expose_value=False, callback=note, help=about)(command)


@_with_traceback_option
@click.group(
    commands=[_with_traceback_option(each) for each in COMMANDS],
    epilog=EXAMPLES,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="gymnasium-snakes")
def cli() -> None:
    """Snake and Snakes and Ladders: train an agent, and see how far from perfect it is."""


def main(args: list[str] | None = None) -> int:
    """Run a command, and return its exit status. Bad input gets one line on stderr."""
    wishes: dict[str, bool] = {}
    try:
        with warnings.catch_warnings():
            warnings.showwarning = _show_warning
            return cli.main(args, "snake-env", standalone_mode=False, obj=wishes) or 0
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return error.exit_code
    except Exception as error:
        cause = users_error(error)
        if TRACEBACK in wishes:
            traceback.print_exception(error)
        elif cause is not None:
            print(users_traceback(cause), end="", file=sys.stderr)
        return _fail("the error above came from your own code") if cause is error else _explain(error)


def _explain(error: Exception) -> int:
    if isinstance(error, click.NoSuchOption) and error.ctx and error.ctx.command is diagnose:
        return _fail(f"{error.message} Put -- before a command that has options of its own.", error.exit_code)
    if isinstance(error, click.ClickException):
        return _fail(" ".join(error.format_message().split()), error.exit_code)
    if isinstance(error, click.Abort):
        if isinstance(error.__cause__, EOFError):  # Click takes any file that ends early for Ctrl-D.
            return _fail(f"a file or pipe ended too early: {error.__cause__}")
        return _fail("interrupted", 130)
    if isinstance(error, NeedsCode):
        status = _fail(error.cause)
        print(f"\n{error.example}", file=sys.stderr)
        return status
    if isinstance(error, OSError):
        return _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    if isinstance(error, MemoryError):
        return _fail("out of memory")
    if isinstance(error, ValueError | TypeError | ModuleNotFoundError | RuntimeError):
        return _fail(str(error))
    raise error


def _show_warning(message: Any, *source: Any, **more: Any) -> None:
    _fail(f"warning: {message}")


def _fail(message: str, status: int = 1) -> int:
    print(f"snake-env: {printable(message)}", file=sys.stderr)
    return status
