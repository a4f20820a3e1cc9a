"""A record of what was really played, whatever wrappers stood between the agent and the game."""

from typing import Any, NamedTuple

import numpy as np

from snake_env.core.stream import scrambled

NEVER_RESET = -1


class Recording(NamedTuple):
    """Enough to play a game again: its stream before the reset, and its actions."""

    stream: int
    actions: np.ndarray
    final: Any = None
    """The game's record after those actions, where it is known. A replay must arrive at the same."""
    is_forfeit: bool = False
    """Whether it was then lost by invalid replies, of which the game itself knows nothing."""
    start: dict[str, Any] | None = None
    """Its first position, if the stream did not give that."""
    foods: np.ndarray = np.zeros((0, 2), np.int64)
    """Where the stream did not place the food: each row is a number of moves, and the food's cell from then on."""
    ending: int | None = None
    """How it ended, where its actions do not show that. If in a crash, the last action stands in for a hidden one."""
    meals: np.ndarray | None = None
    """The moves on which it ate, if the rules cannot play it again. It then has no actions."""


class Tape:
    """Records one game in each slot of a batch: the last that begins before `lock` is called."""

    def __init__(self, records: np.ndarray) -> None:
        self._records = records
        self._streams = np.zeros(len(records), np.uint64)
        self._first_steps = np.full(len(records), NEVER_RESET)
        self._final = records.copy()
        self._closed = np.zeros(len(records), np.bool_)
        self._jumped = np.zeros(len(records), np.bool_)
        self._copies = 0
        self._locked = False
        self._actions = bytearray()  # Step after step, a byte for each slot.

    def lock(self) -> None:
        """The agent is about to play. Until now, a wrapper was free to reset as often as it liked."""
        if (self._first_steps == NEVER_RESET).any():
            raise ValueError("env.reset() did not start a new game underneath, so there is no whole game to score")
        self._locked = True

    def before_restart(self, chosen: Any) -> None:
        if self._locked:
            self._close(chosen)
        else:
            self._streams[chosen] = self._records["stream"][chosen]
            self._first_steps[chosen] = len(self._actions) // len(self._records)
            self._closed[chosen] = self._jumped[chosen] = False

    def before_jump(self, chosen: Any) -> None:
        """These games are being put in a position or a state."""
        self._jumped[chosen] = True

    def has_jumped(self) -> bool:
        """If so, the recordings are not of whole games, played once from the start."""
        return bool(self._jumped.any())

    def unrelated_streams(self) -> np.ndarray:
        """Streams for a copy of the games, which must not see their future. Each copy gets others."""
        self._copies += 1
        return scrambled(scrambled(self._records["stream"]) + np.uint64(self._copies))

    def before_step(self, actions: Any) -> None:
        if self._records["over"].any():
            self._close(self._records["over"])
        self._actions += np.array(actions, np.uint8).tobytes()

    def _close(self, chosen: Any) -> None:
        closing = chosen & ~self._closed
        self._final[closing] = self._records[closing]
        self._closed |= closing

    def states(self) -> tuple[np.ndarray, np.ndarray]:
        """The record of each recorded game, as it stands or as it ended, and whether it has ended."""
        states = self._records.copy()
        states[self._closed] = self._final[self._closed]
        return states, self._closed | states["over"]

    def recordings(self) -> list[Recording]:
        steps = np.frombuffer(self._actions, np.uint8).reshape(-1, len(self._records))
        moves = self.states()[0]["moves"]
        return [
            Recording(int(self._streams[i]), steps[first : first + moves[i], i].copy())
            for i, first in enumerate(self._first_steps)
        ]
