"""Runs as `sitecustomize` in each Python that a learner starts, beside a copy of the puzzles. It may be Python 3.8.

It imports no library itself. It waits for the learner to import one, and then changes it.
"""

from __future__ import annotations

import importlib
import os
import sys
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from typing import Any

PUZZLES_COPY, COPY_VARIABLE = "_snake_env_puzzles", "SNAKE_ENV_COPY"


def _stand_in(gym: Any) -> None:
    importlib.import_module(f"{PUZZLES_COPY}.stand_in").install(gym)


def _do_nothing(*args: Any, **kwargs: Any) -> int:
    return -1  # To OpenCV's callers, that no key was pressed.


def _skip_plots(pyplot: Any) -> None:
    """Nobody sees the plot that many scripts draw after every episode."""
    pyplot.pause = pyplot.show = pyplot.draw = _do_nothing


def _skip_windows(cv2: Any) -> None:
    cv2.imshow = cv2.waitKey = _do_nothing


CHANGES = {"gymnasium": _stand_in, "gym": _stand_in, "matplotlib.pyplot": _skip_plots, "cv2": _skip_windows}


class AfterImport:
    def __init__(self) -> None:
        self._is_asking = False

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        if name not in CHANGES or self._is_asking:
            return None
        self._is_asking = True
        try:
            found: Any = find_spec(name)
        finally:
            self._is_asking = False
        if found is not None and found.origin is not None:
            execute = found.loader.exec_module

            def execute_and_change(module: Any) -> None:
                execute(module)
                CHANGES[name](module)

            found.loader.exec_module = execute_and_change
        return found


def _prefer_the_copy(root: str) -> None:
    """An editable install puts the user's real folder on the path, and a module there may save beside itself."""
    for folder in list(sys.path):
        drive, rest = os.path.splitdrive(os.path.realpath(folder))
        copied = os.path.join(root, drive.replace(":", ""), rest.lstrip(os.sep))
        if os.path.isdir(copied) and os.path.realpath(copied) == copied:
            sys.path.insert(sys.path.index(folder), copied)


def _run_the_hidden_sitecustomize() -> None:
    others = [folder for folder in sys.path if folder != os.path.dirname(__file__)]
    spec = PathFinder.find_spec("sitecustomize", others)
    if spec is not None and spec.loader is not None:
        spec.loader.exec_module(module_from_spec(spec))


if __name__ == "sitecustomize":
    sys.meta_path.insert(0, AfterImport())
    _run_the_hidden_sitecustomize()
    if COPY_VARIABLE in os.environ:
        _prefer_the_copy(os.environ[COPY_VARIABLE])
