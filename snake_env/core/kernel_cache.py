"""Compiled code on disk, kept so that a bad file costs only a recompile.

Numba's own store trusts its files, and lists a function's signatures in one index that it writes
without a lock, so two processes can leave one signature pointing at another's code.
"""

import hashlib
import pickle
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache
from numba.core.serialize import dumps

from snake_env.core.files import replacing

_SEAL_BYTES = hashlib.sha256().digest_size


class KernelCache(FunctionCache):
    """A file for each signature, with a checksum and no index. It lies where Numba would put it."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._source = self._impl.locator.get_source_stamp()

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        target_context.refresh()
        path = self._path(sig, target_context.codegen())
        try:
            stored = path.read_bytes()
        except OSError:
            return None
        seal, code = stored[:_SEAL_BYTES], stored[_SEAL_BYTES:]
        if seal != self._seal(path, code):
            return None
        return self._impl.rebuild(target_context, pickle.loads(code))

    def save_overload(self, sig: Any, data: Any) -> None:
        if not self._impl.check_cachable(data):
            return
        path, code = self._path(sig, data.codegen), dumps(self._impl.reduce(data))
        with suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(path) as file:
                file.write(self._seal(path, code) + code)

    def _path(self, signature: Any, codegen: Any) -> Path:
        key = repr(([str(each) for each in signature], codegen.magic_tuple(), numba.__version__))
        return Path(self.cache_path, f"{self._impl.filename_base}.{hashlib.sha256(key.encode()).hexdigest()[:12]}.nbc")

    def _seal(self, path: Path, code: bytes) -> bytes:
        """Matches only whole code, under its own name, compiled from the source as it is now."""
        return hashlib.sha256(repr((path.name, self._source)).encode() + code).digest()

    def is_empty(self) -> bool:
        return not any(Path(self.cache_path).glob(f"{self._impl.filename_base}.*.nbc"))


def awaits_compiling(kernel: Any) -> bool:
    """Whether a kernel was never compiled, and another process could leave it in the cache for this one."""
    cache = getattr(kernel, "_cache", None)
    return isinstance(cache, KernelCache) and not kernel.signatures and cache.is_empty()
