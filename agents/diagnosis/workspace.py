"""A throwaway copy of a learner's folders, so that what it saves never replaces the user's files.

The copy repeats the whole path of each folder, so a relative path means the same in it, `..` included.
"""

import os
import re
import shutil
from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from importlib.machinery import all_suffixes
from pathlib import Path

import snake_env

MODULES = tuple(all_suffixes())
SETTINGS = (".json", ".yaml", ".yml", ".toml", ".ini", ".cfg")
SAVED_AGENTS = (
    ".npy",
    ".npz",
    ".pt",
    ".pth",
    ".pkl",
    ".pickle",
    ".zip",
    ".ckpt",
    ".h5",
    ".keras",
    ".safetensors",
    ".tar",
    ".hdf5",
    ".joblib",
    ".p",
)
"""These are left behind, or a script that goes on from its last checkpoint would bring it to a puzzle."""
LARGEST_FILE, MOST_BYTES = 2**20, 32 * 2**20
"""Of what is not a module."""
MOST_ENTRIES, MOST_ENTRIES_ABOVE = 3_000, 300
"""For each of the learner's folders, and for the one above it, from which scripts often import or read settings."""
CROWDED = 200
"""A folder with more entries holds data or logs. Below the top, only its modules and packages are copied."""


class Workspace:
    """Chooses once what to copy from the working folder and from `folders`, and lays it out for each training."""

    def __init__(self, folders: Iterable[Path], scratch: Path) -> None:
        self.working_folder = Path.cwd().resolve()
        resolved = [folder.resolve() for folder in folders if folder.is_dir()]
        self._own = [self.working_folder, *(folder for folder in resolved if not _is_installed(folder))]
        self._left_out = {scratch.resolve(), *_our_packages()}
        self._folders: set[Path] = set()
        self._files: set[Path] = set()
        self._environments: set[Path] = set()
        self._bytes = 0
        for folder in dict.fromkeys(self._own):
            self._choose(folder, MOST_ENTRIES, kinds=None)
        for folder in dict.fromkeys(each.parent for each in self._own):
            if folder != folder.parent:
                self._choose(folder, MOST_ENTRIES_ABOVE, kinds=MODULES + SETTINGS)

    def lay_out(self, root: Path) -> None:
        for folder in self._folders:
            under(root, folder).mkdir(parents=True, exist_ok=True)
        for file in self._files:
            with suppress(FileNotFoundError, PermissionError):
                shutil.copy(file, under(root, file))
        for environment in self._environments:
            with suppress(OSError):  # Windows lets few users make a link.
                under(root, environment).symlink_to(environment, target_is_directory=True)

    def holds(self, path: str) -> bool:
        """Whether the learner must be given the copy's path in place of this absolute one."""
        if not os.path.isabs(path) or "\0" in path or path == os.sep:
            return False
        real = Path(os.path.realpath(path))
        if _is_installed(real) or not any(real.is_relative_to(folder) for folder in self._own):
            return False
        return real in self._files or shutil.which(real) is None  # A program, such as a Python, is run where it is.

    def has_copy_of(self, file: str) -> bool:
        return Path(file).resolve() in self._files

    def moved(self, path: str, root: Path) -> str:
        return in_copy(path, root) if self.holds(path) else path

    def _choose(self, top: Path, most_entries: int, kinds: tuple[str, ...] | None) -> None:
        """Packages go first, and then the nearest folders, since the entries may run out. None takes every kind."""
        waiting, entries_left = deque([top]), most_entries
        while waiting and entries_left > 0:
            folder = waiting.popleft()
            self._folders.add(folder)
            entries = _entries(folder)
            is_crowded = len(entries) > CROWDED and folder not in self._own
            for entry in entries:
                path = Path(entry.path)
                if os.path.isfile(path):
                    entries_left -= self._choose_file(path, MODULES if is_crowded else kinds)
                elif os.path.isfile(path / "pyvenv.cfg"):
                    self._environments.add(path)
                elif self._is_worth_a_look(path):
                    if os.path.isfile(path / "__init__.py"):
                        waiting.appendleft(path)
                    elif not is_crowded:
                        waiting.append(path)
                        self._folders.add(path)
                        entries_left -= 1

    def _choose_file(self, file: Path, kinds: tuple[str, ...] | None) -> bool:
        if kinds and not file.name.endswith(kinds):
            return False
        if file not in self._files and not file.name.endswith(MODULES):
            size = file.stat().st_size
            is_small = size <= LARGEST_FILE and self._bytes + size <= MOST_BYTES
            if not is_small or file.suffix.lower() in SAVED_AGENTS:
                return False
            self._bytes += size
        self._files.add(file)
        return True

    def _is_worth_a_look(self, path: Path) -> bool:
        is_hidden = path.name.startswith(".") or path.name == "__pycache__"
        if is_hidden or path in self._left_out or _is_installed(path):
            return False
        return os.path.isdir(path) and not os.path.ismount(path)  # Reading a file of /proc, say, may never end.


def under(root: Path, path: Path) -> Path:
    """Where an absolute path lies in the copy at `root`."""
    drive = path.drive.replace(":", "").lstrip("\\")
    return root.joinpath(drive, *path.parts[1:])


def in_copy(path: str, root: Path) -> str:
    """A last separator stays, since a name may be added to it."""
    ending = os.sep if path.endswith(("/", os.sep)) else ""
    return f"{under(root, Path(os.path.realpath(path)))}{ending}"


def as_the_user_knows(text: str, root: Path) -> str:
    """With the paths of their own files, in place of the copy's."""
    drive = r"\\(\w)(?=\\)" if os.name == "nt" else "()"
    return re.sub(re.escape(str(root)) + drive, lambda found: f"{found[1]}:" if found[1] else "", text)


def _entries(folder: Path) -> list[os.DirEntry]:
    try:
        return sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError:
        return []


def _is_installed(path: Path) -> bool:
    standard_library = Path(os.__file__).resolve().parent
    return path.is_relative_to(standard_library) or not {"site-packages", "dist-packages"}.isdisjoint(path.parts)


def _our_packages() -> list[Path]:
    return [Path(snake_env.__file__).resolve().parent, Path(__file__).resolve().parents[1]]
