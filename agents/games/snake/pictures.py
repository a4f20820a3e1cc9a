"""What the report needs to draw Snake, and the keys that steer it."""

from collections import deque
from importlib import resources
from typing import Any

import numpy as np

from snake_agents.games.controls import Controls
from snake_agents.games.pictures import Pictures
from snake_agents.games.player import FIRST
from snake_agents.games.snake.words import DIRECTIONS
from snake_agents.games.words import best_moves
from snake_env.core import SELF, WALL
from snake_env.snake import DOWN, LEFT, RIGHT, UP, SnakeBatch, opposite, tail_blocks

TURNS = {"up": UP, "right": RIGHT, "down": DOWN, "left": LEFT, "w": UP, "d": RIGHT, "s": DOWN, "a": LEFT}
MAX_QUEUED = 3


class Steering(Controls):
    """The snake waits for the first key, and then moves with the clock."""

    def __init__(self, batch: SnakeBatch) -> None:
        if batch.kwargs["actions"] not in ("absolute", "arrows"):
            raise ValueError("play takes the absolute actions in Snake, or the arrows")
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
        shortest_that_bites = 2 if tail_blocks(self.batch.site.has_fatal_tail, eats=False) else 3
        bites = way == opposite(last) and self.batch.lengths(game) >= shortest_that_bites
        if is_new and not bites and len(self._turns) < MAX_QUEUED:
            self._turns.append(way)

    def tick(self) -> int:
        return self._turns.popleft() if self._turns else int(self.batch.records[0].heading)

    def advice(self) -> str:
        return "" if self.moving else "Press an arrow key, or WASD."

    def picture(self, hint: int | None) -> np.ndarray:
        return self.batch.picture(0, hint)


class SnakePictures(Pictures):
    controls = Steering

    def script(self) -> str:
        return resources.files(__package__).joinpath("replay.js").read_text("utf-8")

    def opening(self, batch: SnakeBatch) -> dict[str, Any]:
        return {"behind": batch.snakes(FIRST).bodies[0, 1:].tolist()}

    def replay(
        self, batch: SnakeBatch, records: np.ndarray, blunders: list[dict[str, Any]], actions: np.ndarray
    ) -> dict[str, Any]:
        frames = np.column_stack(
            [records["head"], batch.lengths(records), records["food"], records["heading"]]
        ).tolist()
        crash = int(batch.moves(FIRST)[0, actions[-1]]) if records[-1].ending in (WALL, SELF) else None
        return self._drawing(batch, frames, blunders, crash)

    def position(self, batch: SnakeBatch, blunder: dict[str, Any]) -> dict[str, Any]:
        position, width = blunder["position"], self.sample.width
        food = position["food"][0] * width + position["food"][1] if position["food"] else -1
        cells = [row * width + column for row, column in reversed(position["body"])]
        frames = [[cell, len(cells), food, position["heading"]] for cell in cells]
        return self._drawing(batch, frames, [blunder], None)

    def still(self, batch: SnakeBatch, blunder: dict[str, Any]) -> np.ndarray:
        played, best = (blunder[key] and DIRECTIONS.index(blunder[key]) for key in ("played", "best"))
        return batch.picture(0, played=played, best=best)

    def _drawing(
        self, batch: SnakeBatch, frames: list[list[int]], blunders: list[dict[str, Any]], crash: int | None
    ) -> dict[str, Any]:
        """A frame is (head, length, food, heading), and the body is the last so many heads. `crash` is a direction.

        Before the first frame's head come the cells `behind` it.
        """
        return {
            "width": self.sample.width,
            "height": self.sample.height,
            "wrap": self.sample.wrap,
            "walls": np.flatnonzero(batch.walls_of(FIRST)).tolist(),
            "crash": crash,
            "frames": frames,
            "marks": [_marks(blunder) for blunder in blunders],
        }


def _marks(blunder: dict[str, Any]) -> dict[str, Any]:
    better = [name for name in best_moves(blunder) if name != blunder["played"]]
    played = None if blunder["played"] is None else DIRECTIONS.index(blunder["played"])
    return {"played": played, "best": [DIRECTIONS.index(name) for name in better]}
