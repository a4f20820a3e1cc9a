"""What the single and the vector environments have in common."""

import math
import sys
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from gymnasium.envs.registration import EnvSpec
from gymnasium.error import ResetNeeded

from snake_env.core.batch import Batch
from snake_env.core.checks import needs, one_of
from snake_env.core.seeding import Seeded
from snake_env.core.states import States
from snake_env.specs import fitted

RENDER_MODES = ["ansi", "rgb_array", "human"]
MAX_TILES = 16
_LOOKALIKES = {
    "^": "▲↑",
    ">": "▶",
    "v": "▼↓",
    "<": "◀",
    "*": "●",
    ".": "·",
    "|": "╹╻┃",
    "-": "╺╸━",
    "+": "┗┏┛┓┣┻┫┳╋",
    "#": "┌┐└┘─│█",
    "~": "╌",
    ":": "╎",
}
_TO_ASCII = str.maketrans({glyph: plain for plain, glyphs in _LOOKALIKES.items() for glyph in glyphs})


class EnvBase(Seeded):
    """Holds a batch of games, and shows and records it."""

    _batch_class: Any
    _batch: Batch
    render_mode: str | None
    metadata: dict[str, Any]
    _window: Any = None
    _spec: EnvSpec | None = None

    @property
    def spec(self) -> EnvSpec | None:
        """How Gymnasium made this environment, with the `reward_threshold` of this very game, or None for it."""
        return self._spec

    @spec.setter
    def spec(self, spec: EnvSpec | None) -> None:
        self._spec = fitted(spec, self._batch)

    def _make_batch(self, count: int, render_mode: str | None, kwargs: dict[str, Any]) -> None:
        self.render_mode = None if render_mode is None else one_of("render_mode", render_mode, RENDER_MODES)
        self._batch = self._batch_class(count, **kwargs)
        self.metadata = {"render_modes": RENDER_MODES, "render_fps": self._batch.fps}

    def _running(self) -> Any:
        """The games, which have no position before the first reset."""
        if not self._started:
            raise ResetNeeded("call reset() first")
        return self._batch

    def exact_model(self) -> Any:
        """Every state of this game, with its transitions, rewards and exact values. See docs/exact-model.md.

        It takes Snake up to 20 cells, or 12 if wrapped, and the ladders games on a fixed board. Each call
        builds the model afresh, and no game in play is changed.
        """
        return self._batch.exact_model()

    @cached_property
    def _states(self) -> States:
        return States(self._batch)

    def _frames(self) -> list[Any] | None:
        batch = self._running()
        if self.render_mode == "ansi":
            return [_fit_for_stdout(batch.text(i)) for i in range(batch.count)]
        if self.render_mode == "rgb_array":
            return [batch.picture(i) for i in range(batch.count)]
        if self.render_mode == "human":
            if self._window is None:
                self._window = needs("snake_env.core.window", "render").Window(batch.env_id)
            self._window.show(tile([batch.picture(i) for i in range(min(batch.count, MAX_TILES))]))
            self._window.wait(self.metadata["render_fps"])
        return None

    def _close_window(self) -> None:
        if self._window is not None:
            self._window.close()
            self._window = None

    def __getstate__(self) -> dict[str, Any]:
        kept = {name: value for name, value in self.__dict__.items() if name != "_states"}  # It holds views.
        return {**kept, "_window": None}

    def _visit(self, function: Callable[["EnvBase"], Any]) -> Any:
        """The one way in for `inspection.py`, since only a method's name passes through wrappers and processes."""
        return function(self)


def tile(pictures: list[np.ndarray]) -> np.ndarray:
    """The pictures in a near-square grid, thinned to fit a screen."""
    columns = math.ceil(math.sqrt(len(pictures)))
    padded = pictures + [np.zeros_like(pictures[0])] * (-len(pictures) % columns)
    sheet = np.vstack([np.hstack(padded[k : k + columns]) for k in range(0, len(padded), columns)])
    return sheet if columns <= 2 else sheet[::2, ::2]


def _fit_for_stdout(picture: str) -> str:
    """`picture` as it is if `print` could write it, and otherwise, as under cp1252, in ASCII."""
    try:
        picture.encode(getattr(sys.stdout, "encoding", None) or "utf-8")
    except UnicodeEncodeError:
        return picture.translate(_TO_ASCII)
    return picture
