"""A learner sees the user's files where they are, and whatever it changes is changed in a copy.

A file is copied only once it is written to. The copy repeats the whole path, and hides the real file from then on.
All that is known lies on disk, so the processes of one training see the same files.
"""

from __future__ import annotations

import errno
import hashlib
import os
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

VARIABLE = "SNAKE_ENV_OVERLAY"
SAVED_AGENTS = (
    *(".npy", ".npz", ".pt", ".pth", ".pkl", ".pickle", ".p", ".joblib"),
    *(".zip", ".tar", ".ckpt", ".h5", ".hdf5", ".keras", ".safetensors"),
)
"""These are out of sight until a learner fails for want of one, or it might go on from its last checkpoint."""
LIBRARY_FOLDERS = frozenset(("site-packages", "dist-packages"))
DEVICES = ("/dev", "/proc", "/sys")
WINDOWS_DEVICE = "\\\\.\\"


class OverlayFolder(NamedTuple):
    """The folder of one runner."""

    top: str

    @property
    def changes(self) -> str:
        """All that one training has changed."""
        return os.path.join(self.top, "changes")

    @property
    def copy(self) -> str:
        return os.path.join(self.changes, "copy")

    @property
    def removed(self) -> str:
        """It has an empty file for each real path that the learner has removed."""
        return os.path.join(self.changes, "removed")

    @property
    def may_have_links(self) -> str:
        """Until this exists, no path need be followed through the copy."""
        return os.path.join(self.changes, "links")

    @property
    def last_missed(self) -> str:
        """It holds the path of the last saved agent that the learner looked for."""
        return os.path.join(self.changes, "missed")

    def in_sight(self, saved_agent: str) -> str:
        """If this exists, the learner sees all files with that one's suffix."""
        return os.path.join(self.top, "sees" + os.path.splitext(saved_agent)[1].lower())


class Overlay:
    """Each method takes a path as the learner gave it. They all call the unchanged functions of `os`."""

    def __init__(self, layout: OverlayFolder) -> None:
        self.layout = layout
        self._scratch = os.path.dirname(layout.top)

    def for_reading(self, path: Any, follows_links: bool = True) -> Any:
        real = self._real(path, follows_links)
        if real is None:
            return path
        copied = self.copy_of(real)
        is_changed = os.path.lexists(copied) and not (os.path.isdir(copied) and os.path.isdir(real))
        if is_changed or not self._is_in_sight(real):
            return copied
        return path if os.path.lexists(path) or not os.path.lexists(real) else real

    def for_writing(self, path: Any, keeps_contents: bool = True, follows_links: bool = True) -> Any:
        real = self._real(path, follows_links)
        if real is None:
            return path
        import shutil  # Not before `os` has been changed, so that its `rmtree` goes by paths.

        if not follows_links:
            open(self.layout.may_have_links, "wb").close()
        copied, folder = self.copy_of(real), os.path.dirname(real)
        if os.path.isdir(folder) and self._is_in_sight(folder):
            os.makedirs(os.path.dirname(copied), exist_ok=True)
        if not os.path.lexists(copied) and os.path.lexists(real):
            if os.path.isdir(real) and not os.path.islink(real) and self._is_in_sight(real):
                os.makedirs(copied, exist_ok=True)
            elif keeps_contents and self._is_in_sight(real):
                shutil.copy2(real, copied, follow_symlinks=False)
        return copied

    def entries(self, path: Any) -> list[os.DirEntry] | None:
        """Those of a folder and of its copy. None if it has no copy and never will."""
        real = self._real(path)
        if real is None:
            return None
        with os.scandir(self.for_reading(path)) as listing:
            found = {os.fsdecode(entry.name): entry for entry in listing}
        found = {name: entry for name, entry in found.items() if self._is_in_sight(os.path.join(real, name))}
        copied = self.copy_of(real)
        with suppress(OSError), os.scandir(os.fsencode(copied) if isinstance(path, bytes) else copied) as listing:
            found.update((os.fsdecode(entry.name), entry) for entry in listing)
        return list(found.values())

    def remove(self, path: Any) -> None:
        self._remove(path, os.remove)

    def remove_folder(self, path: Any) -> None:
        if self.entries(path):
            raise OSError(errno.ENOTEMPTY, os.strerror(errno.ENOTEMPTY), path)
        self._remove(path, os.rmdir)

    def move(self, source: Any, target: Any) -> None:
        import shutil

        moved = self._copied_whole(source)
        os.lstat(moved)
        replaced = self.for_writing(target, keeps_contents=False, follows_links=False)
        if moved == replaced:
            return
        try:
            os.replace(moved, replaced)
        except OSError as error:
            if error.errno != errno.EXDEV:
                raise
            shutil.move(moved, replaced)
        self._note_removed(source)

    def copy_of(self, real: str) -> str:
        drive, rest = os.path.splitdrive(real)
        return os.path.join(self.layout.copy, drive.replace(":", "").lstrip(os.sep), rest.lstrip(os.sep))

    def is_harmless(self, path: Any) -> bool:
        """Whether writing to this very path changes nothing of the user's."""
        return self._is_not_the_users(os.path.realpath(os.fsdecode(path)))

    def _is_not_the_users(self, whole: str) -> bool:
        is_device = whole.startswith(WINDOWS_DEVICE) or any(_is_within(whole, folder) for folder in DEVICES)
        return is_device or _is_within(whole, self._scratch)

    def _real(self, path: Any, follows_links: bool = True) -> str | None:
        """Where the user's own file would lie. None for an open file, a device or our own temporary folder."""
        if not isinstance(path, (str, bytes, os.PathLike)) or not os.fspath(path):
            return None
        whole = os.path.join(os.getcwd(), os.fsdecode(path))
        if any(_is_within(whole, folder) for folder in DEVICES):
            return None
        folder, name = os.path.split(self._out_of_copy(whole).rstrip(os.sep) or os.sep)
        if follows_links or name in (os.curdir, os.pardir):
            folder, name = os.path.join(folder, name), ""
        folder = _without_links(folder)
        if self._is_not_the_users(folder):
            return None
        if os.path.exists(self.layout.may_have_links):
            folder = self._out_of_copy(os.path.realpath(self.copy_of(folder)))
        return os.path.normpath(os.path.join(folder, name))

    def _out_of_copy(self, path: str) -> str:
        if not _is_within(path, self.layout.copy):
            return path
        rest = path[len(self.layout.copy) :] or os.sep
        return f"{rest[1]}:{rest[2:]}" if os.name == "nt" and rest[1:] else rest

    def _is_in_sight(self, real: str) -> bool:
        is_a_librarys = not LIBRARY_FOLDERS.isdisjoint(real.split(os.sep))
        if real.lower().endswith(SAVED_AGENTS) and not is_a_librarys and os.path.isfile(real):
            if not os.path.exists(self.layout.in_sight(real)):
                with open(self.layout.last_missed, "wb") as note:
                    note.write(os.fsencode(real))
                return False
        if not os.path.isdir(self.layout.removed):
            return True
        while not os.path.exists(self._mark_of(real)):
            if real == os.path.dirname(real):
                return True
            real = os.path.dirname(real)
        return False

    def _mark_of(self, real: str) -> str:
        return os.path.join(self.layout.removed, hashlib.sha256(os.fsencode(os.path.normcase(real))).hexdigest())

    def _remove(self, path: Any, remove: Any) -> None:
        os.lstat(self.for_reading(path, follows_links=False))
        copied = self.for_writing(path, keeps_contents=False, follows_links=False)
        if os.path.lexists(copied):
            remove(copied)
        self._note_removed(path)

    def _note_removed(self, path: Any) -> None:
        real = self._real(path, follows_links=False)
        if real is not None and os.path.lexists(real):
            os.makedirs(self.layout.removed, exist_ok=True)
            open(self._mark_of(real), "wb").close()

    def _copied_whole(self, path: Any) -> Any:
        copied = self.for_writing(path, follows_links=False)
        if os.path.isdir(copied) and not os.path.islink(copied):
            for entry in self.entries(path) or ():
                self._copied_whole(entry.path)
        return copied


_without_links = lru_cache(maxsize=4096)(os.path.realpath)
"""The learner cannot change the real links."""


def _is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder + os.sep)
