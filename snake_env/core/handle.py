"""Arrays handed to compiled code once, not at every call.

Converting a kernel's arguments costs several times what one game's move does.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

from numba.core import types
from numba.experimental import structref

from snake_env.core.compile import kernel


@structref.register
class _HandleType(types.StructRef):
    pass


class Handle(structref.StructRefProxy):
    """Keeps `contents` alive, in Numba's own form."""


structref.define_proxy(Handle, _HandleType, ["contents"])
handle_kernel = partial(kernel, _nrt=True, nogil=False)


@handle_kernel
def hold(contents: tuple[Any, ...]) -> Handle:
    return Handle(contents)


def bind(function: Any, handle: Handle, *rest: Any) -> Callable[..., Any]:
    """`function` compiled for this handle and the types `rest`, with no dispatch left to do at a call."""
    return partial(function.compile((handle._numba_type_, *rest)), handle)
