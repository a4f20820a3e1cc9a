"""Checks that JSON read from a file has the expected shape."""

from typing import Any, NamedTuple

from snake_env._core.checks import brief, real

NUMBER = float
_WORDS = {dict: "an object", list: "a list", str: "text", int: "a whole number", bool: "true or false"}


class Maybe(NamedTuple):
    """This shape, or null."""

    shape: Any


FIGURES = {"win_rate": NUMBER, "mean_moves": Maybe(NUMBER), "score": Maybe(NUMBER)}
CURVE = [{"steps": int, **FIGURES}]


def check_shape(name: str, value: Any, shape: Any) -> None:
    """A shape is a type, [shape] for a list, {str: shape} for any keys, or {key: shape} for required ones."""
    if isinstance(shape, Maybe):
        if value is not None:
            check_shape(name, value, shape.shape)
    elif shape is NUMBER:
        real(name, value)
    elif isinstance(shape, type):
        if type(value) is not shape:
            raise ValueError(f"{name} must be {_WORDS[shape]}, not {brief(value)}")
    elif isinstance(shape, list):
        check_shape(name, value, list)
        for each in value:
            check_shape(f"each of {name}", each, shape[0])
    else:
        check_shape(name, value, dict)
        for key, inner in (dict.fromkeys(value, shape[str]) if str in shape else shape).items():
            if key not in value:
                raise ValueError(f'{name} needs "{key}"')
            check_shape(f'"{key}"', value[key], inner)
