"""What the report needs to draw a ladders game, and the keys that play one."""

from importlib import resources
from typing import Any

import numpy as np

from snake_agents.games.controls import Controls
from snake_agents.games.ladders.tables import MAX_DRAWN_SQUARES
from snake_agents.games.pictures import Pictures
from snake_agents.games.words import Words, best_moves
from snake_env.ladders import FINISHES, Board, DiceBatch, LaddersBatch, landing, layout, place


class BoardControls(Controls):
    def advice(self) -> str:
        if not isinstance(self.batch, DiceBatch):
            return "Press 1 to 6 to roll."
        return "   ".join(f"{key}: {','.join(map(str, die))}" for key, die in enumerate(self.batch.dice, 1))


class BoardPictures(Pictures):
    controls = BoardControls

    def script(self) -> str | None:
        if self.sample.size > MAX_DRAWN_SQUARES:
            return None
        return resources.files(__package__).joinpath("replay.js").read_text("utf-8")

    def replay(
        self, batch: LaddersBatch, records: np.ndarray, blunders: list[dict[str, Any]], actions: np.ndarray
    ) -> dict[str, Any]:
        board, squares = batch.board(), records["square"].tolist()
        rolls = records["roll"][1:].tolist()
        frames = [[square, roll, _landing(board, square, roll)] for square, roll in zip(squares, rolls, strict=False)]
        drawing = self._drawing(board, [*frames, squares[-1:]], blunders)
        if isinstance(batch, DiceBatch):
            drawing |= {
                "dice": list(map(Words.of(self.spec).move_name, range(batch.actions))),
                "thrown": actions.tolist(),
            }
        return drawing

    def mark_key(self, expert: str) -> str:
        if not isinstance(self.sample, DiceBatch):
            return super().mark_key(expert)
        return (
            "A die can land on several squares, so it has several marks: ✗ on each square that the agent's die can "
            f"reach, and ✓ on each that the {expert}'s can, before any snake or ladder."
        )

    def position(self, batch: LaddersBatch, blunder: dict[str, Any]) -> dict[str, Any]:
        return self._drawing(batch.board(), [[blunder["position"]["square"]]], [blunder])

    def _drawing(self, board: Board, frames: list[list[int]], blunders: list[dict[str, Any]]) -> dict[str, Any]:
        """A frame is a square, with the roll made from it and where that lands. Square 0 lies under square 1."""
        rows, columns = layout(board.size)
        return {
            "width": columns,
            "height": rows + (board.start == 0),
            "places": [(rows, 0), *(place(square, board.size) for square in range(1, board.size + 1))],
            "jumps": [*board.ladders.items(), *board.snakes.items()],
            "frames": frames,
            "marks": [self._marks(board, blunder) for blunder in blunders],
        }

    def _marks(self, board: Board, blunder: dict[str, Any]) -> dict[str, list[int]]:
        """The squares that the move played and the best ones can reach."""
        dice = {Words.of(self.spec).move_name(move): die for move, die in enumerate(self.sample.dice)}
        square = blunder["position"]["square"]

        def reached_by(moves: list[str]) -> list[int]:
            return sorted({_landing(board, square, roll) for move in moves for roll in dice[move]})

        return {"played": reached_by([blunder["played"]]), "best": reached_by(best_moves(blunder))}


def _landing(board: Board, square: int, roll: int) -> int:
    """Where a roll puts the token, before any snake or ladder."""
    target = int(landing(board.size, FINISHES.index(board.finish), square, roll))
    if target < 0:  # A roll of 0, or one past the end that does not bounce.
        return board.size if roll and board.finish == "overshoot" else square
    return target
