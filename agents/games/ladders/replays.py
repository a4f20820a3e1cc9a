"""What the report needs to draw a ladders game, and the keys that play one."""

from importlib import resources
from typing import Any

import numpy as np

from snake_agents.games.controls import Controls
from snake_agents.games.ladders.tables import MAX_DRAWN_SQUARES
from snake_agents.games.parts import Pictures, Words
from snake_env.ladders import FINISHES, Board, LaddersBatch, landing, layout, place

NO_ROLL = -1


class RollControls(Controls):
    def advice(self) -> str:
        return "Press 1 to 6 to roll."


class DiceControls(Controls):
    def advice(self) -> str:
        return "   ".join(f"{key}: {','.join(map(str, die))}" for key, die in enumerate(self.batch.dice, 1))


class BoardPictures(Pictures):
    controls: type[Controls] = RollControls

    def script(self) -> str | None:
        if self.sample.size > MAX_DRAWN_SQUARES:
            return None
        return resources.files(__package__).joinpath("replay.js").read_text("utf-8")

    def replay(
        self, batch: LaddersBatch, records: np.ndarray, blunders: list[dict[str, Any]], last_move: int | None
    ) -> dict[str, Any]:
        return self._drawing(batch.board(), np.column_stack([records["square"], records["roll"]]).tolist(), blunders)

    def position(self, batch: LaddersBatch, blunder: dict[str, Any]) -> dict[str, Any]:
        return self._drawing(batch.board(), [[blunder["position"]["square"], NO_ROLL]], [blunder])

    def _drawing(self, board: Board, frames: list[list[int]], blunders: list[dict[str, Any]]) -> dict[str, Any]:
        """A frame is (square, roll). Square 0 lies under square 1."""
        rows, columns = layout(board.size)
        return {
            "width": columns,
            "height": rows + (board.start == 0),
            "places": [(rows, 0), *(place(square, board.size) for square in range(1, board.size + 1))],
            "jumps": [*board.ladders.items(), *board.snakes.items()],
            "frames": frames,
            "marks": [{key: self._landings(board, each, key) for key in ("played", "best")} for each in blunders],
        }

    def _landings(self, board: Board, blunder: dict[str, Any], key: str) -> list[int]:
        """The squares that a move can reach, before any snake or ladder."""
        dice = {Words.of(self.spec).move_name(move): die for move, die in enumerate(self.sample.dice)}
        square, finish, squares = blunder["position"]["square"], FINISHES.index(board.finish), set()
        for roll in dice[blunder[key]]:
            target = int(landing(board.size, finish, square, roll))
            if target < 0:  # A roll of 0, or one past the end that does not bounce.
                target = board.size if roll and board.finish == "overshoot" else square
            squares.add(target)
        return sorted(squares)


class DicePictures(BoardPictures):
    controls = DiceControls
