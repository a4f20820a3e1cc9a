"""Reading files within limits, writing atomically, and the cache folder."""

import errno
import json
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import platformdirs

from snake_env.core.checks import brief

MAX_JSON_BYTES = 256 * 2**20
"""Room for the largest board, with a jump on every square."""
MAX_MAP_BYTES = 32 * 2**20
"""Room for the largest map of walls, in UTF-32."""
PathLike = str | os.PathLike[str]
USUAL_MODE, PRIVATE_MODE, ANY_WRITE_BIT = 0o666, 0o600, 0o222
USUAL_SUFFIX = {".htm": ".html"}
KEPT_NAMES = ("run.json", "suite.json")
"""The rest of a run's folder, or of a suite's, is of no use without its file of this name."""


def read_limited(path: PathLike, most_bytes: int = MAX_JSON_BYTES) -> bytes:
    with open(os.fspath(path), "rb") as file:
        data = file.read(most_bytes + 1)
    if len(data) > most_bytes:
        raise ValueError(f"the file is larger than the limit of {most_bytes >> 20} MB")
    return data


def decoded(data: bytes) -> str:
    """UTF-8, UTF-16 or UTF-32. Only signs and English words count, so text in another encoding may come out garbled."""
    return data.decode(json.detect_encoding(data), "replace")


def map_text(path: PathLike) -> str:
    return decoded(read_limited(path, MAX_MAP_BYTES))


def read_json(path: PathLike) -> Any:
    return parse_json(read_limited(path))


def parse_json(data: bytes | str) -> Any:
    try:
        return json.loads(data, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        raise ValueError(f"not valid JSON: {error}" if error.doc.strip() else "the file is empty") from None
    except UnicodeDecodeError:
        raise ValueError("not JSON text in UTF-8, UTF-16 or UTF-32") from None
    except RecursionError:
        raise ValueError("the JSON is nested too deeply") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = {}
    for key, value in pairs:
        if key in found:
            raise ValueError(f"{brief(key)} is given twice")
        found[key] = value
    return found


@contextmanager
def blaming(path: PathLike) -> Iterator[None]:
    """Put the file's name before any complaint about what it holds."""
    try:
        yield
    except (TypeError, ValueError) as error:
        raise ValueError(f"{os.fspath(path)}: {error}") from None


def check_format(found: Any, newest: int) -> None:
    if type(found) is not int or found < 1:
        raise ValueError(f'"format" must be a version number, not {brief(found)}')
    if found > newest:
        raise ValueError(f"format {found} is newer than this version reads ({newest}); upgrade gymnasium-snakes")


@contextmanager
def replacing(path: PathLike, *, keep_links: bool = True) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once it is whole, and otherwise leaves no trace.

    A file that is there keeps its mode and its owner. With `keep_links`, its other names get the new contents too.
    """
    target = Path(os.path.realpath(path) if keep_links else path)
    partial = target.with_name(f".{target.name}.{secrets.token_hex(4)}.partial")
    try:
        is_new = not target.exists()
        if not is_new:
            _check_writable(target)
        mode = USUAL_MODE if is_new else PRIVATE_MODE
        with open(partial, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            if not is_new:
                shutil.copymode(target, partial)
            yield file
            _sync(file)
        if keep_links and not is_new and _is_shared(target, partial):
            _write_in_place(target, partial.read_bytes())
        else:
            partial.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None
    finally:
        if partial.exists():
            partial.unlink()


def _check_writable(target: Path) -> None:
    """A rename asks only the folder, so it would replace a read-only file, or a device."""
    if target.is_dir():
        raise OSError(errno.EISDIR, os.strerror(errno.EISDIR))
    if not target.is_file():
        raise OSError(errno.EINVAL, "Not an ordinary file")
    if not (target.stat().st_mode & ANY_WRITE_BIT and os.access(target, os.W_OK)):
        raise OSError(errno.EACCES, "The file is read-only")


def _is_shared(target: Path, partial: Path) -> bool:
    """Whether a rename would cut a hard link, or hand the file to another owner or group."""
    old, new = target.stat(), partial.stat()
    return old.st_nlink > 1 or (old.st_uid, old.st_gid) != (new.st_uid, new.st_gid)


def _write_in_place(target: Path, data: bytes) -> None:
    """If that fails, the old contents are put back. They need no more room than they had."""
    old = target.read_bytes()
    try:
        _overwrite(target, data)
    except BaseException:
        _overwrite(target, old)
        raise


def _overwrite(target: Path, data: bytes) -> None:
    with target.open("r+b") as file:
        file.write(data)
        file.truncate()
        _sync(file)


def _sync(file: BinaryIO) -> None:
    file.flush()
    os.fsync(file.fileno())


def suffix_of(path: PathLike) -> str:
    suffix = Path(path).suffix.lower()
    return USUAL_SUFFIX.get(suffix, suffix)


def check_replaceable(path: PathLike, suffix: str, own_name: str | None = None) -> None:
    """An output replaces only a file with its own suffix, and of the KEPT_NAMES only its `own_name`."""
    target = Path(os.path.realpath(path))
    if not target.is_file() or target.stat().st_size == 0:
        return
    for name in _names_of(target):
        is_kept = name.lower() in KEPT_NAMES and name.lower() != own_name
        if is_kept or suffix_of(name) != suffix:
            cause = "the rest of its folder needs" if is_kept else f"does not end in {suffix}"
            raise ValueError(
                f"writing {os.fspath(path)} would replace {name}, which {cause}; "
                "choose another name, or delete it first"
            )


def _names_of(file: Path) -> list[str]:
    """Its own, and those of its hard links in the same folder. Any others cannot be found."""
    if file.stat().st_nlink == 1:
        return [file.name]
    return [other.name for other in file.parent.iterdir() if os.path.samestat(other.lstat(), file.stat())]


def json_bytes(value: Any) -> bytes:
    return json.dumps(value, indent=1, allow_nan=False).encode() + b"\n"


def write_json(path: PathLike, value: Any, own_name: str | None = None) -> None:
    check_replaceable(path, ".json", own_name)
    with replacing(path) as file:
        file.write(json_bytes(value))


def cache_folder() -> Path:
    return Path(os.environ.get("SNAKE_ENV_CACHE") or platformdirs.user_cache_dir("gymnasium-snakes"))
