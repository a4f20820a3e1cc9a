"""Steering a snake by hand."""

from collections import deque

import numpy as np

from snake_agents.games.controls import Controls
from snake_env.snake import DOWN, LEFT, RIGHT, UP, SnakeBatch, opposite

TURNS = {"up": UP, "right": RIGHT, "down": DOWN, "left": LEFT, "w": UP, "d": RIGHT, "s": DOWN, "a": LEFT}
MAX_QUEUED = 3


class Steering(Controls):
    """The snake waits for the first key, and then moves with the clock."""

    def __init__(self, batch: SnakeBatch) -> None:
        if batch.kwargs["actions"] != "absolute":
            raise ValueError("play takes the absolute actions in Snake")
        super().__init__(batch)
        self._turns: deque[int] = deque()

    def press(self, key: str) -> None:
        if key in ("p", "space"):
            self.moving = not self.moving
        elif key in TURNS:
            self._queue(TURNS[key])
            self.moving = True

    def _queue(self, way: int) -> None:
        """Quick presses wait their turn. One that would turn a long snake back on itself is dropped."""
        game = self.batch.records[0]
        last = self._turns[-1] if self._turns else game.heading
        is_new = way != last or not self.moving
        bites = way == opposite(last) and game.points >= 2
        if is_new and not bites and len(self._turns) < MAX_QUEUED:
            self._turns.append(way)

    def tick(self) -> int:
        return self._turns.popleft() if self._turns else int(self.batch.records[0].heading)

    def advice(self) -> str:
        return "" if self.moving else "Press an arrow key, or WASD."

    def picture(self, hint: int | None) -> np.ndarray:
        return self.batch.picture(0, hint)
