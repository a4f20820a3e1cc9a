"""The files that a command will write. What could not be written is refused before the work, not after."""

import tempfile
from pathlib import Path


def check_output(path: str | None, suffix: str) -> None:
    if path is None:
        return
    if Path(path).is_dir() or not Path(path).parent.is_dir():
        raise ValueError(f"cannot write {path}: " + ("it is a folder" if Path(path).is_dir() else "no such folder"))
    if Path(path).suffix.lower() != suffix:
        raise ValueError(f"{path} must end in {suffix}")
    try:
        tempfile.NamedTemporaryFile(prefix=f".{Path(path).name}.", suffix=".partial", dir=Path(path).parent).close()
    except OSError as error:
        raise ValueError(f"cannot write {path}: {error.strerror}") from None
