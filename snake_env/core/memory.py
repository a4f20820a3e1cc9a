"""A block copy for kernels. Numba's own slice assignment and loops are several times slower on short rows."""

from typing import Any

from numba.core import cgutils, types
from numba.extending import intrinsic


def _copy_row(typing: Any, source: Any, row: Any, target: Any, target_row: Any) -> Any:
    """copy_row(source, i, target, j) fills target[j] from the start of source[i], which is at least as long."""
    if not (source.dtype == target.dtype and source.layout == target.layout == "C"):
        return None

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        starts = []
        for k in 0, 2:
            array = context.make_array(signature.args[k])(context, builder, arguments[k])
            stride = builder.extract_value(array.strides, 0)
            starts.append(cgutils.pointer_add(builder, array.data, builder.mul(arguments[k + 1], stride)))
        cgutils.raw_memcpy(builder, starts[1], starts[0], stride, 1)
        return context.get_dummy_value()

    return types.void(source, types.intp, target, types.intp), generate


copy_row: Any = intrinsic(_copy_row)
