"""Is started by `sitecustomize` in each Python of a learner, beside a copy of the puzzles.

It imports no library itself. It waits for the learner to import one, and then changes it.
"""

from __future__ import annotations

import importlib
import os
import sys
from functools import partial
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from typing import Any, Callable

from . import redirects
from .overlay import VARIABLE, Overlay, OverlayFolder

PUZZLES_COPY, OWN_COPY = "_snake_env_puzzles", "_snake_env_inside"
SITECUSTOMIZE = f"from {OWN_COPY}.startup import start\nstart(__file__)\n"
Change = Callable[[Any], None]


def _stand_in(gym: Any) -> None:
    importlib.import_module(f"{PUZZLES_COPY}.stand_in").install(gym)


def _do_nothing(*args: Any, **kwargs: Any) -> int:
    return -1  # To OpenCV's callers, that no key was pressed.


def _skip_plots(pyplot: Any) -> None:
    """Nobody sees the plot that many scripts draw after every episode."""
    pyplot.pause = pyplot.show = pyplot.draw = _do_nothing


def _skip_windows(cv2: Any) -> None:
    cv2.imshow = cv2.waitKey = _do_nothing


def _work_in_the_copy(overlay: Overlay, library: Any) -> None:
    """For a library with too many compiled writers to list. Its relative paths then lead into the copy."""
    sys.path[:] = map(os.path.abspath, sys.path)
    redirects.unchanged(lambda: os.chdir(overlay.for_writing(os.curdir)))


class AfterImport:
    def __init__(self, changes: list[tuple[str, Change]]) -> None:
        self._changes, self._is_asking = changes, False

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        changes = [change for module, change in self._changes if module == name]
        if not changes or self._is_asking:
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
                for change in changes:
                    change(module)

            found.loader.exec_module = execute_and_change
        return found


def _run_the_hidden_sitecustomize(ours: str) -> None:
    others = [folder for folder in sys.path if folder != os.path.dirname(ours)]
    spec = PathFinder.find_spec("sitecustomize", others)
    if spec is not None and spec.loader is not None:
        spec.loader.exec_module(module_from_spec(spec))


def start(sitecustomize: str) -> None:
    overlay = Overlay(OverlayFolder(os.environ[VARIABLE]))
    redirects.install(overlay)
    changes: list[tuple[str, Change]] = [
        ("gymnasium", _stand_in),
        ("gym", _stand_in),
        ("matplotlib.pyplot", _skip_plots),
        ("cv2", _skip_windows),
        ("tensorflow", partial(_work_in_the_copy, overlay)),
        *((name, partial(redirects.redirect_module, overlay, name)) for name in redirects.USES),
    ]
    sys.meta_path.insert(0, AfterImport(changes))
    _run_the_hidden_sitecustomize(sitecustomize)
