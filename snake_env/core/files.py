"""Reading files within limits, writing atomically, and the cache folder."""

import json
import os
import secrets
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


def read_limited(path: PathLike, most_bytes: int = MAX_JSON_BYTES) -> bytes:
    with open(os.fspath(path), "rb") as file:
        data = file.read(most_bytes + 1)
    if len(data) > most_bytes:
        raise ValueError(f"the file is larger than the limit of {most_bytes >> 20} MB")
    return data


def map_text(path: PathLike) -> str:
    data = read_limited(path, MAX_MAP_BYTES)
    return data.decode(json.detect_encoding(data), "replace")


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
def replacing(path: PathLike) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once it is whole, and otherwise leaves no trace."""
    target = Path(path)
    partial = target.with_name(f".{target.name}.{secrets.token_hex(4)}.partial")
    try:
        with partial.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(target)) from None
    finally:
        if partial.exists():
            partial.unlink()


def write_json(path: PathLike, value: Any) -> None:
    with replacing(path) as file:
        file.write(json.dumps(value, indent=1, allow_nan=False).encode() + b"\n")


def cache_folder() -> Path:
    return Path(os.environ.get("SNAKE_ENV_CACHE") or platformdirs.user_cache_dir("gymnasium-snakes"))
