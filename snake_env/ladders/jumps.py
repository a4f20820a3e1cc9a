"""The mapping in which a `Board` keeps its snakes, or its ladders."""

from typing import Any, NoReturn


class FrozenJumps(dict[int, int]):
    """{from: to} in order of square, which cannot change. It is a dict because `EnvSpec.to_json` takes no other."""

    def __init__(self, jumps: Any = ()) -> None:
        super().__init__(sorted(dict(jumps).items()))

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(tuple(self.items()))

    def __reduce__(self) -> tuple[Any, ...]:
        return FrozenJumps, (dict(self),)

    def _refuse(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise TypeError("a Board's snakes and ladders cannot change; make a new Board")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse
