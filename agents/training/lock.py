"""One training at a time in a run folder. The system frees the lock of a process that is killed."""

import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

LOCK_FILE = ".training.lock"
OTHER_OPEN_FILES = 1024


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Hold `folder`, or refuse at once. Folders that are made for this, and stay empty, are removed again."""
    if folder.exists() and not (folder.is_dir() and os.access(folder, os.W_OK)):
        yield  # Nothing can be written here, so there is nothing to guard.
        return
    with ExitStack() as stack:
        for path in reversed([folder, *folder.parents]):
            if not path.exists():
                path.mkdir(exist_ok=True)
                stack.callback(_remove_if_empty, path)
        stack.callback(_release, _acquired(folder))
        try:
            yield
        finally:
            # Removed while it is held, so it is no one else's. Windows refuses that, and there filelock removes it.
            # An older filelock than we require removes it again on Unix, when it may be the next holder's.
            with suppress(OSError):
                (folder / LOCK_FILE).unlink()


def _acquired(folder: Path) -> BaseFileLock:
    lock = FileLock(folder / LOCK_FILE, timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise ValueError(
            f"{folder} is in use by another training; wait for it, or choose another folder. "
            f"If none is running, as after a crash on a shared disk, delete {lock.lock_file}"
        ) from None
    except OSError as error:
        raise OSError(
            error.errno,
            f"cannot be locked ({error.strerror}); choose a folder on a disk that has locks, such as a local one",
            lock.lock_file,
        ) from None
    return lock


def _release(lock: BaseFileLock) -> None:
    """The work is saved by now, so a failure here is no error."""
    try:
        lock.release()
    except OSError as error:
        warnings.warn(f"{lock.lock_file} could not be unlocked ({error.strerror}); delete it if it stays", stacklevel=1)


def check_unlocked(folder: Path) -> None:
    if (folder / LOCK_FILE).exists():
        with locked(folder):
            pass


def allow_locks(count: int) -> None:
    """Each lock is an open file, and a process may begin with leave to open as few as 256."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = count + OTHER_OPEN_FILES
        if hard != resource.RLIM_INFINITY:
            wanted = min(wanted, hard)
        if soft != resource.RLIM_INFINITY and soft < wanted:
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()
