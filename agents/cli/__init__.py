"""The `snake-env` command. Each command imports what it needs when it runs, so that `--help` is instant."""

import sys
import warnings
from typing import Any

import click

from snake_agents.cli.evaluate import evaluate
from snake_agents.cli.see import play, watch
from snake_agents.cli.solve import solve
from snake_agents.cli.suite import suite
from snake_agents.cli.train import train

EXAMPLES = """\b
Examples:
  snake-env evaluate snake-6x6
  snake-env train snake --size 6x6 --out runs/first
  snake-env suite --algorithm ppo --quick --out runs/check
  snake-env solve ladders
  snake-env watch snake-10x10 --out game.gif
  snake-env play snake
"""


@click.group(
    commands=[train, evaluate, suite, solve, watch, play],
    epilog=EXAMPLES,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="gymnasium-snakes")
def cli() -> None:
    """Snake and Snakes and Ladders: train an agent, and see how far from perfect it is."""


def main(args: list[str] | None = None) -> int:
    """Run a command, and return its exit status. Bad input gets one line on stderr."""
    try:
        with warnings.catch_warnings():
            warnings.showwarning = _show_warning
            return cli.main(args, "snake-env", standalone_mode=False) or 0
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return error.exit_code
    except click.ClickException as error:
        return _fail(" ".join(error.format_message().split()), error.exit_code)
    except click.Abort as error:
        if isinstance(error.__cause__, EOFError):  # Click takes any file that ends early for Ctrl-D.
            return _fail(f"a file or pipe ended too early: {error.__cause__}")
        return _fail("interrupted", 130)
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except MemoryError:
        return _fail("out of memory")
    except (ValueError, TypeError, ModuleNotFoundError, RuntimeError) as error:
        return _fail(str(error))


def _show_warning(message: Any, *source: Any, **more: Any) -> None:
    _fail(f"warning: {message}")


def _fail(message: str, status: int = 1) -> int:
    from snake_agents.support.printable import printable

    print(f"snake-env: {printable(message)}", file=sys.stderr)
    return status
