"""Reads a table from a .npy file that anyone may have made."""

import math
import os
from typing import BinaryIO

import numpy as np
from numpy.lib import format as npy

ZIP_MAGIC = b"PK"
SAVE_IT = "write one array with numpy.save"


def is_table_file(name: str) -> bool:
    """An archive counts, so that it is told what is wrong with it."""
    return name.lower().endswith((".npy", ".npz")) and not os.path.isdir(name)


def read_table(path: str) -> np.ndarray:
    """Nothing is unpickled. The file is mapped, so one of the wrong shape is refused without being read."""
    if os.path.exists(path) and not os.path.isfile(path):
        raise ValueError(f"this is not a file; {SAVE_IT}")
    with open(path, "rb") as file:
        shape, dtype = _header(file)
        held = os.fstat(file.fileno()).st_size - file.tell()
    if dtype.hasobject:
        raise ValueError("the file holds Python objects, such as a dict, which are never unpickled; save numbers")
    if min(shape, default=1) < 1 or not dtype.itemsize:
        raise ValueError(f"the array is empty: its shape is {shape}")
    needed = math.prod(shape) * dtype.itemsize
    if held < needed:
        raise ValueError(f"the file is cut short: its shape {shape} needs {needed:,} bytes, and it has {held:,}")
    if held > needed:
        raise ValueError(f"the file goes on after its first array; {SAVE_IT}")
    return np.load(path, mmap_mode="r", allow_pickle=False)


def _header(file: BinaryIO) -> tuple[tuple[int, ...], np.dtype]:
    start = file.read(len(npy.MAGIC_PREFIX))
    if not start:
        raise ValueError("the file is empty")
    if start.startswith(ZIP_MAGIC):
        raise ValueError(f"this is an archive, such as .npz, and not a .npy file; {SAVE_IT}")
    if start != npy.MAGIC_PREFIX:
        raise ValueError(f"this is not a .npy file; {SAVE_IT}")
    file.seek(0)
    try:
        read_header = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
        shape, _, dtype = read_header(file)
    except Exception:  # NumPy parses the header as Python, and lets many kinds of error through.
        raise ValueError("the file's header is damaged or cut short") from None
    return shape, dtype
