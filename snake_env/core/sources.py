"""The source files that compiled code depends on.

Numba builds into a kernel the functions and constants that it uses, which may come from any file that it imports.
"""

import hashlib
import inspect
import re
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

_IMPORT = re.compile(r"^(?:from (?P<module>[\w.]+) )?import (?P<names>\([^)]*\)|.*)", re.MULTILINE)
"""An import at the top level of a file. Parsing each file would slow the start of every program."""


def digest_of(function: Any) -> str:
    hashes = sorted(_hash_of(path) for path in sources_of(function))
    return hashlib.sha256(b"".join(hashes)).hexdigest()[:16]


def sources_of(function: Any) -> set[Path]:
    """The files of `function` and of those that it closes over, and all that these import, however indirectly.

    Absolute imports are followed, within snake_env and the function's own package.
    """
    function = inspect.unwrap(function)
    found = set(_with_imports(Path(function.__code__.co_filename), function.__module__.partition(".")[0]))
    for cell in function.__closure__ or ():
        found |= sources_of(cell.cell_contents)
    return found


@cache
def _with_imports(first: Path, package: str) -> frozenset[Path]:
    found, waiting = set(), [first]
    while waiting:
        path = waiting.pop()
        if path not in found and path.is_file():
            found.add(path)
            waiting += _imported_by(path, package)
    return frozenset(found)


@cache
def _imported_by(path: Path, package: str) -> list[Path]:
    files = []
    for name in _imported_names(path.read_text(encoding="utf-8", errors="replace")):
        top, *parts = name.split(".")
        if top in ("snake_env", package) and hasattr(sys.modules[top], "__path__"):
            files.append(_file_in(Path(sys.modules[top].__path__[0]), parts))
    return files


def _imported_names(source: str) -> Iterator[str]:
    """Each in full, such as "snake_env.core.memory.CHUNK"."""
    for statement in _IMPORT.finditer(source):
        for name in re.findall(r"[\w.*]+", re.sub(r"#.*|\bas \w+", "", statement["names"])):
            yield f"{statement['module']}.{name}" if statement["module"] else name


def _file_in(folder: Path, parts: list[str]) -> Path:
    """The file that holds a dotted name, which may be of a module or of something in one."""
    for part in parts:
        if not (folder / part).is_dir():
            module = folder / f"{part}.py"
            return module if module.is_file() else folder / "__init__.py"
        folder /= part
    return folder / "__init__.py"


@cache
def _hash_of(path: Path) -> bytes:
    return hashlib.sha256(path.read_bytes()).digest()
