"""The space of prompts. `AsyncVectorEnv` reads a plain `Text` space's shared memory only once, before it is written."""

import multiprocessing
from collections.abc import Sequence
from typing import Any

from gymnasium.spaces import Text
from gymnasium.vector.utils import create_shared_memory, read_from_shared_memory, write_to_shared_memory


class PromptSpace(Text):
    pass


class SharedPrompts(Sequence):
    """A view of the latest prompts, as an array in shared memory is of numbers. A deep copy is a tuple of them."""

    def __init__(self, buffers: list[Any]) -> None:
        self._buffers = buffers

    def __len__(self) -> int:
        return len(self._buffers)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return tuple(self)[index]
        return self._buffers[index].value.decode()

    def __deepcopy__(self, memo: dict[int, Any]) -> tuple[str, ...]:
        return tuple(self)


@create_shared_memory.register(PromptSpace)
def _create(space: PromptSpace, n: int = 1, ctx: Any = multiprocessing) -> Any:
    return [ctx.Array("c", space.max_length) for _ in range(n)]


@write_to_shared_memory.register(PromptSpace)
def _write(space: PromptSpace, index: int, value: Any, shared_memory: Any) -> None:
    shared_memory[index].value = value.encode()


@read_from_shared_memory.register(PromptSpace)
def _read(space: PromptSpace, shared_memory: Any, n: int = 1) -> Any:
    return SharedPrompts(shared_memory)
