"""What the report needs to draw Snake."""

from importlib import resources
from typing import Any

import numpy as np

from snake_agents.games.parts import Pictures, best_moves
from snake_agents.games.player import FIRST
from snake_agents.games.snake.controls import Steering
from snake_agents.games.snake.words import DIRECTIONS
from snake_env.core import SELF, WALL
from snake_env.snake import SnakeBatch


class SnakePictures(Pictures):
    controls = Steering

    def script(self) -> str:
        return resources.files(__package__).joinpath("replay.js").read_text("utf-8")

    def replay(
        self, batch: SnakeBatch, records: np.ndarray, blunders: list[dict[str, Any]], last_move: int | None
    ) -> dict[str, Any]:
        frames = np.column_stack([records["head"], records["points"] + 1, records["food"], records["heading"]]).tolist()
        return self._drawing(batch, frames, blunders, last_move if records[-1].ending in (WALL, SELF) else None)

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
        """A frame is (head, length, food, heading), and the body is the last so many heads. `crash` is a direction."""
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
    return {"played": DIRECTIONS.index(blunder["played"]), "best": [DIRECTIONS.index(name) for name in better]}
