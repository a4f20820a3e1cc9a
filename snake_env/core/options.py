"""The options of `reset`, which start a game somewhere other than at its beginning."""

import re
from collections.abc import Callable, Collection, Mapping
from typing import Any

import gymnasium as gym

from snake_env.core.checks import brief

Start = Callable[[int], None]
"""Puts the game in this slot, which has just begun, in a position. All is checked beforehand, so it cannot fail."""


def read_options(options: Any, known: Collection[str]) -> dict[str, Any]:
    """The options that are `known`, with a position spread out into its parts. Any other option gets a warning."""
    if options is None:
        return {}
    given = _as_dict("options", options)
    given.pop("reset_mask", None)
    if _is_blunder(given):
        given = {"position": given}
    if (position := given.pop("position", None)) is not None:
        parts = _as_dict("position", position)
        parts = _start_of(parts, given) if _is_blunder(parts) else parts
        if not parts or parts.keys() - known:
            raise ValueError(f"{brief(position)} is not a position of this game, whose options are {list(known)}")
        if twice := parts.keys() & given.keys():
            raise ValueError(f"{twice.pop()} is given twice: in the position, and beside it")
        given.update(parts)
    if unknown := [name for name in given if name not in known]:
        options_here = ["position", *known, "reset_mask"]
        gym.logger.warn("reset() ignored the unknown options %s; this game has %s", brief(unknown), options_here)
    return {name: given[name] for name in known if given.get(name) is not None}


def stream_option(stream: Any) -> int:
    """The stream that a blunder gives, in a game that deals its boards."""
    if not (isinstance(stream, str) and re.fullmatch("[0-9a-f]{16}", stream)):
        raise ValueError(f"stream must be 16 hexadecimal digits, as in a blunder, not {brief(stream)}")
    return int(stream, 16)


def _as_dict(name: str, value: Any) -> dict[str, Any]:
    if hasattr(value, "_asdict"):
        return value._asdict()
    if not isinstance(value, Mapping):
        raise TypeError(f"{name} must be a dict, not {brief(value)}")
    return dict(value)


def _is_blunder(given: dict[str, Any]) -> bool:
    """Whether this is a move that a scorecard describes."""
    return "position" in given and "kind" in given


def _start_of(blunder: dict[str, Any], beside: dict[str, Any]) -> dict[str, Any]:
    """In a game that deals its boards, a blunder says which was its own. A level that is given beside it wins."""
    board: dict[str, Any] = {key: blunder[key] for key in ("stream", "level") if key in blunder}
    if "level" in beside:
        board.pop("level", None)
    return {**_as_dict("position", blunder["position"]), **board}
