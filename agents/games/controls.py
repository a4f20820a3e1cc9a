"""How a person's keys become actions."""

from typing import Any

import numpy as np

MAX_NUMBER_KEYS = 9


class Controls:
    """A number key for each action, in a game that waits for its player."""

    moving = False
    """Whether the game now moves on with the clock, by `tick`."""

    def __init__(self, batch: Any) -> None:
        if batch.actions > MAX_NUMBER_KEYS:
            raise ValueError(f"play has {MAX_NUMBER_KEYS} number keys, too few for {batch.actions} actions or dice")
        self.batch = batch

    def press(self, key: str) -> int | None:
        """The action to play at once, if any."""
        keys = [str(action + 1) for action in range(self.batch.actions)]
        return keys.index(key) if key in keys else None

    def tick(self) -> int:
        raise NotImplementedError

    def advice(self) -> str:
        return f"Press 1 to {self.batch.actions}."

    def picture(self, hint: int | None) -> np.ndarray:
        return self.batch.picture(0)
