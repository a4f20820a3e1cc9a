"""The one place where torch reads a user's file. None of the file's code is run."""

import io
import zipfile
from typing import Any

import torch
from torch.torch_version import TorchVersion

OLDEST_SAFE_TORCH = "2.10"
"""In older versions, a file can corrupt memory in spite of `weights_only`."""
# torch fills only a plain list or a plain dict, so these are read as such.
CONTAINERS: dict[str, Any] = {
    "collections.deque": lambda *arguments: [],
    "collections.defaultdict": lambda *arguments: {},
}


class Unread:
    """Stands in for each object in a file that is neither a tensor nor plain data, such as a module."""

    state: Any = None

    def __init__(self, *arguments: Any) -> None:
        pass

    def __setstate__(self, state: Any) -> None:
        self.state = state


def read_saved(data: bytes, remedy: str) -> tuple[Any, list[str]]:
    """What `torch.save` wrote, and the names of the classes and functions in it that were left unread."""
    if TorchVersion(torch.__version__) < OLDEST_SAFE_TORCH:
        raise ValueError(
            f"it was not read, since torch {torch.__version__} cannot keep a file from running code; "
            f'upgrade with pip install "torch>={OLDEST_SAFE_TORCH}"'
        )
    try:
        is_listable = zipfile.is_zipfile(io.BytesIO(data))  # The format from before PyTorch 1.6 is not.
        unread = torch.serialization.get_unsafe_globals_in_checkpoint(io.BytesIO(data)) if is_listable else []
        stand_ins = dict.fromkeys(unread, Unread) | CONTAINERS
        with torch.serialization.safe_globals([(each, name) for name, each in stand_ins.items()]):
            return torch.load(io.BytesIO(data), map_location="cpu", weights_only=True), sorted(unread)
    except Exception:  # Damage shows as any of several errors.
        raise ValueError(
            "it is damaged, or its weights are stored with more than tensors, in a form that cannot be read "
            f"without running code; {remedy}"
        ) from None
