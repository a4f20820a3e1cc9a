"""Reads a pickle without running its code: it may name only what is on a list, and change only what it has made."""

import io
import pickle
from collections import OrderedDict
from collections.abc import Iterable
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces

SPACES = (spaces.Box, spaces.Discrete, spaces.MultiDiscrete, spaces.MultiBinary, spaces.Dict, spaces.Tuple)
BYTE_ORDER = 1
"""Its place in the state of a dtype."""


class NeedsTrust(ValueError):
    def __init__(self, what: str) -> None:
        super().__init__(
            f"it holds {what}, and loading that could run any code. "
            "If you trust whoever made the file, give --trust (in Python, load(..., trust=True))"
        )


def unpickled(data: bytes, classes: Iterable[type]) -> Any:
    """What `data` holds, if that is only plain values, arrays of numbers, spaces, and `classes` or their instances."""
    return _Unpickler(data, (OrderedDict, *SPACES, *classes)).load()


class _Dropped:
    """Stands for what play does not need, such as the random generator of a space."""

    def __init__(self, *arguments: Any) -> None:
        pass


def _dtype(code: str, *flags: Any) -> np.dtype:
    dtype = np.dtype(code)
    if dtype.kind not in "biuf":
        raise NeedsTrust("an array of something other than numbers")
    return dtype


def _scalar(dtype: np.dtype, data: bytes) -> Any:
    return np.frombuffer(bytes(data), _dtype(dtype.str))[0]


def _array(data: bytes, dtype: np.dtype, shape: Any, order: Any, axes: Any = None) -> np.ndarray:
    values = np.frombuffer(bytes(data), _dtype(dtype.str))
    return (values.reshape(shape, order=order) if axes is None else values.reshape(shape).transpose(axes)).copy()


def _array_to_fill(*arguments: Any) -> np.ndarray:
    return np.empty(0)


# NumPy's own functions would also make arrays of pointers, so ours stand in. They read what NumPy 1 or 2 wrote.
STAND_INS: dict[str, Any] = {
    "numpy.dtype": _dtype,
    "numpy.ndarray": _Dropped,
    "numpy.core.multiarray.scalar": _scalar,
    "numpy._core.multiarray.scalar": _scalar,
    "numpy.core.multiarray._reconstruct": _array_to_fill,
    "numpy._core.multiarray._reconstruct": _array_to_fill,
    "numpy.core.numeric._frombuffer": _array,
    "numpy._core.numeric._frombuffer": _array,
    "numpy.random._pcg64.PCG64": _Dropped,
    "numpy.random._pickle.__bit_generator_ctor": _Dropped,
    "numpy.random._pickle.__generator_ctor": _Dropped,
    "numpy.random.bit_generator.SeedSequence": _Dropped,
    "numpy.random.bit_generator.__pyx_unpickle_SeedSequence": _Dropped,
}


class _Unpickler(pickle._Unpickler):
    """Only the unpickler that is written in Python lets us check whose state a pickle sets."""

    stack: list[Any]

    def __init__(self, data: bytes, classes: tuple[type, ...]) -> None:
        super().__init__(io.BytesIO(data))
        self._classes = classes
        self._by_name = {f"{each.__module__}.{each.__qualname__}": each for each in classes} | STAND_INS

    def find_class(self, module: str, name: str) -> Any:
        if f"{module}.{name}" not in self._by_name:
            is_by_value = module.startswith("cloudpickle")
            raise NeedsTrust("a class or function of its own" if is_by_value else f"{module}.{name}")
        return self._by_name[f"{module}.{name}"]

    def _set_state(self) -> None:
        target, state = self.stack[-2:]
        if isinstance(target, _Dropped) or (isinstance(target, np.dtype) and state[BYTE_ORDER] in ("<", "|")):
            self.stack.pop()
        elif type(target) in (np.ndarray, *self._classes):
            pickle._Unpickler.dispatch[pickle.BUILD[0]](self)  # type: ignore[arg-type]
            if isinstance(target, spaces.Space):
                vars(target)["_np_random"] = None
        else:
            raise NeedsTrust("a change to an object that is not its own")

    dispatch: ClassVar[dict[int, Any]] = {**pickle._Unpickler.dispatch, pickle.BUILD[0]: _set_state}
