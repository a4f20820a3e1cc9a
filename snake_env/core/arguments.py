"""Shows a game's arguments, which only its batch declares, in the signature and the help of its environments."""

import inspect
from collections.abc import Callable
from typing import Any, TypeVar

Class = TypeVar("Class", bound=type)
ARGS = "\n\nArgs:\n"


def spelled_out(kind: Class) -> Class:
    """Give the class a constructor whose signature has the arguments of its `_batch_class` in place of `**kwargs`."""
    inherited = kind.__init__  # type: ignore[misc]
    this, first, *own_keywords, _ = inspect.signature(inherited).parameters.values()
    _, _, *of_the_game = inspect.signature(kind._batch_class.__init__).parameters.values()  # type: ignore[attr-defined]
    parameters = [first, *of_the_game, *own_keywords]
    names = [each.name for each in parameters]

    def __init__(self: Any, *args: Any, **kwargs: Any) -> None:
        for name in kwargs:
            if name not in names:
                raise TypeError(f"{kind.__name__} has no argument {name!r}; it has {', '.join(names)}")
        inherited(self, *args, **kwargs)

    __init__.__signature__ = inspect.Signature([this, *parameters], return_annotation=None)  # type: ignore[attr-defined]
    __init__.__module__, __init__.__qualname__ = kind.__module__, f"{kind.__qualname__}.__init__"
    kind.__init__ = __init__  # type: ignore[misc]
    return kind


def vector_of(single: type) -> Callable[[Class], Class]:
    """Make a `BatchEnv` the vector form of `single`: it has that game, its arguments, and their descriptions."""

    def decorate(kind: Class) -> Class:
        kind._batch_class = single._batch_class  # type: ignore[attr-defined]
        _, *of_the_game = _described_arguments(single)
        num_envs, *of_a_batch = _described_arguments(kind.__init__)  # type: ignore[misc]
        kind.__doc__ = f"{inspect.getdoc(kind)}{ARGS}" + "\n".join([num_envs, *of_the_game, *of_a_batch])
        return spelled_out(kind)

    return decorate


def _described_arguments(documented: Any) -> list[str]:
    """The lines under "Args:". `python -OO` leaves none, and so gives one that is empty."""
    return (inspect.getdoc(documented) or "").partition(ARGS)[2].split("\n")
