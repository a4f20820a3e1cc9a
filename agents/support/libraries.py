"""Tells the code of Python, of installed libraries and of this project from the user's own."""

import site
import sysconfig
from functools import cache
from pathlib import Path
from types import ModuleType

import snake_env


def is_library_file(file: str | Path) -> bool:
    return str(file).startswith("<frozen ") or not _library_folders().isdisjoint(Path(file).resolve().parents)


def file_of(module: ModuleType | None) -> str | None:
    """For a package with no `__init__.py`, where that would lie. A built-in module has none."""
    attributes = getattr(module, "__dict__", {})  # A lazy module would load if it were asked.
    in_folders = (str(Path(folder, "__init__.py")) for folder in attributes.get("__path__", ()))
    return attributes.get("__file__") or next(in_folders, None)


@cache
def _library_folders() -> frozenset[Path]:
    pythons = [sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib")]
    packages = [folder for folder in site.getsitepackages() if folder.endswith("-packages")]  # Windows lists more.
    ours = [str(Path(__file__).parents[1]), *snake_env.__path__]
    return frozenset(Path(folder).resolve() for folder in [*pythons, *packages, site.getusersitepackages(), *ours])
