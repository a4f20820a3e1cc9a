"""Arrays that are slow to compute, kept in the user's cache folder or shipped with the package."""

from contextlib import suppress
from pathlib import Path

import numpy as np

from snake_env.core.files import cache_folder, replacing


def recall(name: str, keys: tuple[str, ...], folder: Path | None = None) -> dict[str, np.ndarray] | None:
    """The arrays kept as `name`, or None if they are missing or fail the archive's checksums."""
    try:
        with ((folder or cache_folder()) / f"{name}.npz").open("rb") as file, np.load(file) as archive:
            if archive.zip.testzip() is None and archive["name"] == name:
                return {key: archive[key] for key in keys}
    except Exception:  # Damage shows as any of a dozen errors, and each means: compute it again.
        pass
    return None


def keep(name: str, arrays: dict[str, np.ndarray]) -> None:
    with suppress(OSError):  # A cache that cannot be written costs time, and nothing else.
        cache_folder().mkdir(parents=True, exist_ok=True)
        with replacing(cache_folder() / f"{name}.npz") as file:
            np.savez(file, name=name, **arrays)  # type: ignore[arg-type]
