"""Sends the functions that take paths through the overlay, and stops a write that gets round them."""

from __future__ import annotations

import builtins
import errno
import functools
import importlib
import io
import os
import sys
import threading
from typing import Any, Callable

from .overlay import Overlay

READ, READ_LINK, WRITE, WRITE_LINK = "read", "read the link itself", "write", "write the link itself"
USES = {
    "os": {
        **dict.fromkeys(("stat", "access", "chdir", "listxattr", "getxattr"), (READ, 0, "path")),
        **dict.fromkeys(("lstat", "readlink"), (READ_LINK, 0, "path")),
        **dict.fromkeys(("mkdir", "mkfifo", "chmod", "chown", "utime", "truncate", "setxattr"), (WRITE, 0, "path")),
        "symlink": (WRITE_LINK, 1, "dst"),
    },
    "os.path": dict.fromkeys(("exists", "isfile", "isdir"), (READ, 0, "path")),
    # These read and write in compiled code, or in another program.
    "torch.serialization": {"save": (WRITE, 1, "f")},
    "torch.jit._script": {"RecursiveScriptModule.save": (WRITE, 1, "f")},
    "torch.jit._serialization": {"load": (READ, 0, "f")},
    "safetensors": {"serialize_file": (WRITE, 1, "filename"), "safe_open": (READ, 0, "filename")},
    "h5py._hl.files": {"make_fid": (WRITE, 0, "name")},
    "sqlite3.dbapi2": {"connect": (WRITE, 0, "database")},
    "cv2": {"imwrite": (WRITE, 0, "filename"), "VideoWriter": (WRITE, 0, "filename")},
    "pygame": {"image.save": (WRITE, 1, "file")},
    "imageio_ffmpeg": {"write_frames": (WRITE, 0, "path")},
    "moviepy.video.io.ffmpeg_writer": {"ffmpeg_write_video": (WRITE, 1, "filename")},
}
"""By module and function: what it does with its path, and the position and the name of that argument."""
IN_MEMORY = ":memory:"
WRITING_FLAGS = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
EMPTYING_FLAGS = os.O_CREAT | os.O_TRUNC
CHANGED_PATHS = {"open": 1, "os.remove": 1, "os.rmdir": 1, "os.truncate": 1, "os.rename": 2}
"""Python's audit events for changes to files, with how many of their first arguments are the paths."""
_now = threading.local()


class Redirected:
    """Stands for a function. Like a built-in one, it does not become a method when it is put in a class."""

    def __init__(self, module: Any, name: str, replacement: Callable[..., Any]) -> None:
        self._original, self._replacement, self._home = getattr(module, name), replacement, (module.__name__, name)
        functools.update_wrapper(self, self._original, updated=())

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        is_by_descriptor = any(value is not None for key, value in kwargs.items() if key.endswith("dir_fd"))
        if getattr(_now, "is_unchanged", False) or is_by_descriptor:
            return self._original(*args, **kwargs)
        return self._replacement(*args, **kwargs)

    def __reduce__(self) -> Any:
        """It is pickled by its name, as the original is."""
        return _found_again, self._home


def _found_again(module: str, name: str) -> Any:
    return getattr(importlib.import_module(module), name)


def _replace(module: Any, name: str, replacement: Callable[..., Any]) -> None:
    setattr(module, name, Redirected(module, name, replacement))


class Listing:
    """What `os.scandir` returns."""

    def __init__(self, entries: list[os.DirEntry]) -> None:
        self._entries = iter(entries)

    def __iter__(self) -> Listing:
        return self

    def __next__(self) -> os.DirEntry:
        return next(self._entries)

    def __enter__(self) -> Listing:
        return self

    def close(self, *error: object) -> None:
        """It holds nothing open."""

    __exit__ = close


def unchanged(function: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    """Calls `function` so that it sees the disk as it really is."""
    before, _now.is_unchanged = getattr(_now, "is_unchanged", False), True
    try:
        return function(*args, **kwargs)
    finally:
        _now.is_unchanged = before


def install(overlay: Overlay) -> None:
    _redirect_opening(overlay)
    _redirect_listing(overlay)
    _redirect_removing(overlay)
    redirect_module(overlay, "os", os)
    redirect_module(overlay, "os.path", os.path)
    _spare_realpath()
    sys.addaudithook(functools.partial(_stop_real_changes, overlay))


def redirect_module(overlay: Overlay, name: str, module: Any) -> None:
    for function, use in USES[name].items():
        holder_name, _, attribute = function.rpartition(".")
        holder = getattr(module, holder_name, None) if holder_name else module
        if original := getattr(holder, attribute, None):
            replace = setattr if isinstance(holder, type) else _replace
            replace(holder, attribute, _with_path_moved(overlay, original, *use))


def _with_path_moved(overlay: Overlay, original: Any, use: str, position: int, keyword: str) -> Callable[..., Any]:
    find = overlay.for_reading if use in (READ, READ_LINK) else overlay.for_writing

    def call(*args: Any, **kwargs: Any) -> Any:
        follows_links = use in (READ, WRITE) and kwargs.get("follow_symlinks", True)

        def moved(path: Any) -> Any:
            if isinstance(path, str) and IN_MEMORY in path:
                return path
            found = unchanged(find, path, follows_links=follows_links)
            return os.fsencode(found) if isinstance(path, bytes) else found

        if len(args) > position:
            args = (*args[:position], moved(args[position]), *args[position + 1 :])
        elif keyword in kwargs:
            kwargs[keyword] = moved(kwargs[keyword])
        return original(*args, **kwargs)

    return call


def _redirect_opening(overlay: Overlay) -> None:
    open_file, open_descriptor = io.open, os.open

    def moved(path: Any, writes: bool, empties: bool) -> Any:
        if writes:
            return unchanged(overlay.for_writing, path, keeps_contents=not empties)
        return unchanged(overlay.for_reading, path)

    def file_opened(file: Any, mode: str = "r", *args: Any, **kwargs: Any) -> Any:
        return open_file(moved(file, bool(set(mode) & set("wax+")), "w" in mode), mode, *args, **kwargs)

    def descriptor_opened(path: Any, flags: int, *args: Any, **kwargs: Any) -> int:
        path = moved(path, bool(flags & WRITING_FLAGS), flags & EMPTYING_FLAGS == EMPTYING_FLAGS)
        return open_descriptor(path, flags, *args, **kwargs)

    _replace(builtins, "open", file_opened)
    _replace(io, "open", file_opened)
    _replace(os, "open", descriptor_opened)


def _redirect_listing(overlay: Overlay) -> None:
    scandir, listdir = os.scandir, os.listdir

    def scanned(path: Any = os.curdir) -> Any:
        entries = unchanged(overlay.entries, path)
        return scandir(path) if entries is None else Listing(entries)

    def listed(path: Any = os.curdir) -> Any:
        entries = unchanged(overlay.entries, path)
        return listdir(path) if entries is None else [entry.name for entry in entries]

    _replace(os, "scandir", scanned)
    _replace(os, "listdir", listed)


def _redirect_removing(overlay: Overlay) -> None:
    def link(source: Any, target: Any) -> None:
        """A hard link to a real file would let that be written to."""
        os.link(overlay.for_writing(source), overlay.for_writing(target, follows_links=False))

    def without_options(function: Callable[..., Any]) -> Callable[..., Any]:
        def call(*args: Any, **kwargs: Any) -> Any:
            named = [kwargs[key] for key in ("path", "src", "dst") if key in kwargs]
            return unchanged(function, *args, *named)

        return call

    changes: dict[str, Callable[..., Any]] = {"rmdir": overlay.remove_folder, "link": link}
    changes.update(remove=overlay.remove, unlink=overlay.remove, rename=overlay.move, replace=overlay.move)
    for name, function in changes.items():
        _replace(os, name, without_options(function))


def _spare_realpath() -> None:
    """Importing torch asks it about thousands of files, and it would send each part of each through the overlay."""
    realpath = os.path.realpath

    def resolved(path: Any, **options: Any) -> Any:
        return realpath(path, **options) if options.get("strict") else unchanged(realpath, path)

    _replace(os.path, "realpath", resolved)


def _stop_real_changes(overlay: Overlay, event: str, args: tuple) -> None:
    if event not in CHANGED_PATHS or (event == "open" and not args[2] & WRITING_FLAGS):
        return
    for path in args[: CHANGED_PATHS[event]]:
        if not isinstance(path, int) and not unchanged(overlay.is_harmless, path):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), path)
