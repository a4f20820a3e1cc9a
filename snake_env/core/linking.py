"""A way of compiling for functions that only other compiled code calls.

Numba optimises each function together with all that it calls, and makes machine code of it. So a rule that lies five
calls below a kernel goes through that six times, and only the last result is ever run. Here the first five are skipped.
"""

from types import SimpleNamespace
from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _Unfinished(JITCodeLibrary):
    """Code that can be linked into a kernel, and has no address of its own."""

    codegen: Any = SimpleNamespace(set_env=lambda name, environment: None)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        return 0


class ForLinking(Compiler):
    def compile_extra(self, func: Any) -> Any:
        self.state.library = _Unfinished(self.state.targetctx.codegen(), func.__qualname__)
        return super().compile_extra(func)
