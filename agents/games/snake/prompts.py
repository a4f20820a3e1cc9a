"""Snake in words."""

import numpy as np

from snake_agents.games.prompts import Prompts
from snake_agents.games.snake.baselines import free_directions
from snake_agents.games.snake.words import DIRECTIONS
from snake_env.snake import SnakeBatch

MOVES = {
    "absolute": list(DIRECTIONS),
    "arrows": list(DIRECTIONS),
    "relative": ["straight", "right", "left"],
    "streets": ["round", "out"],
    "two-way": ["round", "out", "inward", "back"],
}
STEPS = ("row - 1", "column + 1", "row + 1", "column - 1")
LANES = "Even rows run right, odd rows left, even columns up and odd columns down."
SAFE_TAIL = "The tail moves first, so the head may enter the cell that the tail is leaving."
FATAL_TAIL = "The tail counts as body, so you also lose if the head enters the cell that the tail is leaving."
ABOUT_MOVES = {
    "arrows": " The snake cannot turn straight back: the move against its heading takes it straight on.",
    "relative": " Moves are turns, as the snake itself sees them, so it cannot turn straight back.",
    "streets": f" The snake can only move along one-way lanes. {LANES}",
}
LEGEND = "H is the head, o the body, T the tail, F the food, # a wall and . an empty cell."


class SnakePrompts(Prompts):
    time_left = "Moves left in which to eat"

    def moves(self) -> list[str]:
        self.spec.check_scorable()  # A larger board would make a prompt of megabytes.
        return MOVES[self.spec.kwargs["actions"]]

    def describe(self, batch: SnakeBatch, slot: int) -> str:
        body, food, heading = batch.position(slot)
        (directions,) = batch.moves(np.array([slot]))
        moves = [
            f"- {name}: the head goes {DIRECTIONS[way]} on the board ({STEPS[way]})"
            for name, way in zip(self.moves(), directions, strict=True)
        ]
        lines = [self._rules(), "", "Cells are (row, column), and (0, 0) is top left. " + LEGEND]
        lines += [*self._drawing(batch, slot), "", f"The snake, from head to tail: {', '.join(map(str, body))}."]
        lines += [
            f"It is heading {DIRECTIONS[heading]}. " + (f"The food is at {food}." if food else "No food is left.")
        ]
        return "\n".join([*lines, "", "Your moves:", *moves])

    def _rules(self) -> str:
        board, listed = self.sample, self.spec.kwargs.get("food")
        edges = "Opposite edges are joined, so the head comes back on the other side" if board.wrap else None
        tail = FATAL_TAIL if board.site.has_fatal_tail else SAFE_TAIL
        about_moves = ABOUT_MOVES.get(self.spec.kwargs["actions"], "")
        return (
            f"You are playing Snake on a board of {board.height} rows and {board.width} columns. Each move takes the "
            "head to a neighbouring cell, and the body follows. Eating the food makes the snake one cell longer, and "
            f"new food appears {'elsewhere' if listed else 'on a random empty cell'}. "
            f"{edges or 'You lose if the head leaves the board'}. You lose if it hits a wall or the body, or after "
            f"{self.spec.kwargs['patience']} moves without food. {tail}{about_moves}\n"
            f"You win when the snake is {board.winning_length} cells long. Your aim is first to be sure of winning, "
            "wherever the food appears, and then to take as few moves as possible."
        )

    def _drawing(self, batch: SnakeBatch, slot: int) -> list[str]:
        body, food, _ = batch.position(slot)
        signs = dict.fromkeys([food] if food else [], "F") | dict.fromkeys(batch.walls(slot), "#")
        signs |= dict.fromkeys(body, "o") | {body[-1]: "T"} | {body[0]: "H"}
        columns, width = range(batch.width), len(str(max(batch.width, batch.height) - 1))
        rows = [[row, *(signs.get((row, col), ".") for col in columns)] for row in range(batch.height)]
        return [" ".join(str(sign).rjust(width) for sign in row) for row in [["", *columns], *rows]]

    def greed(self, batch: SnakeBatch, slots: np.ndarray) -> np.ndarray:
        """The distance to the food after each move that does not crash."""
        records = batch.records[slots]
        rows, columns = np.divmod(batch.world.neighbours[records["head"]].astype(np.int64), batch.width)
        food_row, food_column = np.divmod(records["food"][:, None], batch.width)
        down, across = np.abs(rows - food_row), np.abs(columns - food_column)
        if batch.wrap:
            down, across = np.minimum(down, batch.height - down), np.minimum(across, batch.width - across)
        distances = down + across
        return batch.by_action(slots, np.where(free_directions(batch, slots), distances, np.inf))

    def forfeit_reward(self, batch: SnakeBatch) -> float:
        return self.spec.kwargs["step_reward"] + self.spec.kwargs["death_reward"]
