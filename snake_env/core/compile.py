"""The decorators that mark compiled code. Python calls a `kernel`, and a kernel calls the others."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from types import SimpleNamespace
from typing import Any, TypeVar

import numba
import numpy as np
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.extending import register_jitable

from snake_env.core.kernel_cache import KernelCache
from snake_env.core.sources import digest_of

F = TypeVar("F", bound=Callable[..., Any])

# Casts for compiled code, whose results stand wherever an int does.
uint32: Any = np.uint32
uint64: Any = np.uint64
int64: Any = np.int64


class _Unfinished(JITCodeLibrary):
    """Code that can be linked into a kernel, and has no address of its own."""

    codegen: Any = SimpleNamespace(set_env=lambda name, environment: None)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        return 0


class _ForLinking(Compiler):
    """Compiles a function that only other compiled code calls.

    Numba optimises each function together with all that it calls, and makes machine code of it. So a rule five calls
    below a kernel goes through that six times, and only the last result is ever run. Here the first five are skipped.
    """

    def compile_extra(self, func: Any) -> Any:
        self.state.library = _Unfinished(self.state.targetctx.codegen(), func.__qualname__)
        return super().compile_extra(func)


# Compiled code allocates nothing, so it can do without reference counts, which would cost more
# than a move does. Callers pass every array in.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_NOT_FOR_PYTHON: dict[str, Any] = {"no_cpython_wrapper": True, "pipeline_class": _ForLinking}
_COMPILER_IS_OFF: bool = numba.config.DISABLE_JIT  # type: ignore[attr-defined]
_NEEDS_COMPILER = "this needs Numba's compiler, which is switched off: unset NUMBA_DISABLE_JIT"


def rule(function: F) -> F:
    """Let kernels call `function`. From Python it stays an ordinary function."""
    return register_jitable(forceinline=True, **_OPTIONS, **_NOT_FOR_PYTHON)(_named(function))


def routine(function: F, **options: bool) -> F:
    """A `rule` that is too long to be worth inlining."""
    return register_jitable(**{**_OPTIONS, **_NOT_FOR_PYTHON, **options})(_named(function))


def subroutine(function: F) -> F:
    """A `routine` for a large program. It is compiled once for all its callers, and Python must never call it."""
    return numba.njit(forceinline=False, **_OPTIONS, **_NOT_FOR_PYTHON)(function)


def section(function: F) -> F:
    """A `subroutine` that is pasted into its one caller. Each level of calls optimises all below it again."""
    return numba.njit(inline="always", **_OPTIONS, **_NOT_FOR_PYTHON)(function)


def kernel(function: F, **options: bool) -> F:
    """Compile `function` on its first call, and keep the result on disk where that is possible.

    Numba's cache watches only the file that defines a kernel. The cache file is named after the
    function, so a digest of its sources in that name keeps a kernel from outliving a rule or a constant.
    """
    if _COMPILER_IS_OFF:
        return _uncompiled(function)
    _named(function).__qualname__ += f"_{digest_of(function)}"
    chosen: dict[str, Any] = {"nogil": True, **_OPTIONS, **options}
    compiled = numba.njit(**chosen)(function)
    with suppress(RuntimeError, OSError):  # No cache folder is writable.
        compiled._cache = KernelCache(function)
    return compiled


def need_compiler() -> None:
    """For code that has no plain Python form."""
    if _COMPILER_IS_OFF:
        raise RuntimeError(_NEEDS_COMPILER)


def _uncompiled(function: Any) -> Any:
    """A kernel as plain Python. Some rely on the compiler's integers, which widen or wrap where NumPy's overflow."""

    @wraps(function)
    def run(*arguments: Any) -> Any:
        try:
            with np.errstate(over="raise"):
                return function(*arguments)
        except Exception as error:
            raise RuntimeError(_NEEDS_COMPILER) from error

    return run


def _named(function: F) -> F:
    """Name a closure after the functions that it closes over.

    Numba links compiled code by name. Of two cached closures with one name, the first loaded would serve both.
    So a compiled closure may close over nothing but functions.
    """
    if function.__closure__:
        held = [cell.cell_contents for cell in function.__closure__]
        names = " ".join(f"{each.__module__}.{each.__qualname__}" for each in held)
        function.__qualname__ = f"{function.__name__}_{hashlib.sha256(names.encode()).hexdigest()[:8]}"
    return function
