"""Block copies and scratch memory for kernels. Numba's own slice assignment is several times slower on short rows."""

from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

CHUNK = 8
"""The items that `copy_chunk` copies. Eight float32 values are one instruction's work."""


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


def _copy_chunk(typing: Any, source: Any, start: Any, step: Any, target: Any, at: Any) -> Any:
    """copy_chunk(source, start, step, target, at) is target[at : at + CHUNK] = source[start::step][:CHUNK].

    The source holds signed whole numbers, the target floats, and the step is 1 or -1. Both must be long enough.
    """
    if not (source.dtype in types.signed_domain and target.dtype in types.real_domain):
        return None
    if not (source.layout == target.layout == "C" and source.ndim == target.ndim == 1):
        return None

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def chunk_at(kind: Any, array: Any, index: Any) -> Any:
            item = builder.gep(context.make_array(kind)(context, builder, array).data, [index])
            return builder.bitcast(item, chunk_of(kind).as_pointer())

        def chunk_of(kind: Any) -> Any:
            return ir.VectorType(context.get_data_type(kind.dtype), CHUNK)

        source_array, first, direction, target_array, target_first = arguments
        is_backwards = builder.icmp_signed("<", direction, direction.type(0))
        lowest = builder.select(is_backwards, builder.sub(first, first.type(CHUNK - 1)), first)
        forwards = builder.load(chunk_at(source, source_array, lowest), align=1)
        last_to_first = ir.VectorType(ir.IntType(32), CHUNK)(list(reversed(range(CHUNK))))
        backwards = builder.shuffle_vector(forwards, forwards, last_to_first)
        floats = builder.sitofp(builder.select(is_backwards, backwards, forwards), chunk_of(target))
        builder.store(floats, chunk_at(target, target_array, target_first), align=1)
        return context.get_dummy_value()

    return types.void(source, types.intp, types.intp, target, types.intp), generate


def _scratch_words(typing: Any, count: Any) -> Any:
    """scratch_words(COUNT) is room for a constant number of int64, on the stack, until the caller returns."""
    if not isinstance(count, types.IntegerLiteral):
        return None

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        word = ir.IntType(64)
        with builder.goto_entry_block():
            words = builder.alloca(ir.ArrayType(word, count.literal_value))
        return builder.bitcast(words, word.as_pointer())

    return types.CPointer(types.int64)(count), generate


def _prefetch(typing: Any, array: Any, index: Any) -> Any:
    """prefetch(array, index) asks the processor to bring array[index] into its cache. It never waits or fails."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        item = builder.gep(context.make_array(array)(context, builder, arguments[0]).data, [arguments[1]])
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        function = builder.module.declare_intrinsic("llvm.prefetch", [cgutils.voidptr_t], kind)
        to_read, nearest_cache, data = cgutils.int32_t(0), cgutils.int32_t(3), cgutils.int32_t(1)
        builder.call(function, [builder.bitcast(item, cgutils.voidptr_t), to_read, nearest_cache, data])
        return context.get_dummy_value()

    return types.void(array, types.intp), generate


scratch_words: Any = intrinsic(prefer_literal=True)(_scratch_words)
copy_row: Any = intrinsic(_copy_row)
copy_chunk: Any = intrinsic(_copy_chunk)
prefetch: Any = intrinsic(_prefetch)
