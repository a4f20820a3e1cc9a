"""Snake's moves, blunders and endings in words."""

from typing import Any

import numpy as np

from snake_agents.games.player import FIRST
from snake_agents.games.snake.baselines import free_directions
from snake_agents.games.words import Words, best_moves

DIRECTIONS = ("up", "right", "down", "left")
LAST_CHANCE, LOOP, WANDERED = "the planner could still win", "began a loop", "never ate again"
NO_WAY_OUT = "left no way out"


class SnakeWords(Words):
    outcomes = {
        **Words.outcomes,
        "win": "it filled the board",
        "wall": "it hit the wall",
        "self": "it ran into itself",
        "crash": "it crashed, by a move that the log does not show",
        "unclear": "the log does not show why it ended, or whether that could have been avoided",
        "not judged": "the rules that were found do not allow it, so only its food is counted",
        "starved": "it went too long without food",
        "avoidable": "it crashed, though another of its moves would not have",
        "trapped": "it was shut in, so every move crashed and the mistake came earlier",
    }
    players = {
        **Words.players,
        "random": "It plays at random, among those of the agent's own actions that do not lose at once.",
        "greedy": "It sees only the 11 features, and heads for the food by a move that does not lose at once.",
        "best-table": "The best table of moves that we have found for the 11 features, on the board of 32 × 24.",
        "bfs": "It takes the shortest way to the food, with no thought of getting out again.",
        "cycle": "It goes round and round one fixed tour of the board, which is safe but slow.",
        "planner": "It searches for a short way to each meal that leaves it safe. It is strong, but not perfect.",
    }

    @property
    def win(self) -> str:
        length = self.sample.winning_length
        if length < self.sample.open_cells:
            return f"An episode is won by eating all the food on its list, which makes the snake {length:,} cells long."
        return f"An episode is won when the snake fills all {length:,} open cells of the board."

    def row_name(self, baseline: str, figures: dict[str, Any]) -> str:
        if baseline != "random":
            return baseline
        return "random (safe, streets)" if figures.get("actions") == "streets" else "random (safe moves)"

    def place(self, position: dict[str, Any]) -> str:
        return f"length {len(position.get('body', ()))}"

    def move_name(self, move: int) -> str:
        return DIRECTIONS[move]

    def verdict(self, blunder: dict[str, Any]) -> str:
        if blunder["played"] is None:
            better = f"; going {blunder['best']} was a sure win" if blunder["best"] else ""
            return f"crashed by a move that the log does not show{better}"
        if not blunder["exact"]:
            return _of_turning_point(blunder)
        if blunder["cost"] is None and self._crashes(blunder):
            return f"going {blunder['played']} was a crash; best was to go {' or '.join(best_moves(blunder))}"
        # A bare "right" would read as praise.
        return super().verdict({**blunder, "played": f"going {blunder['played']}", "best": f"to go {blunder['best']}"})

    def _crashes(self, blunder: dict[str, Any]) -> bool:
        batch = self.spec.plain.batch(1)
        batch.restart(np.ones(1, np.bool_), {0: batch.start_from(blunder["position"])})
        return not free_directions(batch, FIRST)[0, DIRECTIONS.index(blunder["played"])]


def _of_turning_point(point: dict[str, Any]) -> str:
    """A turning point that is not exact, in words."""
    if "loop_moves" in point:
        return f"began a loop of {point['loop_moves']} moves by going {point['played']}, and never left it"
    if point["kind"] == WANDERED:
        return "wandered from here on, and never ate again"
    played, best, lost_by = point["played"], point["best"], point["lost_by"]
    if lost_by is None:
        return f"went {played}; the planner could still win, by {best} (not exact)"
    if "safe" not in point["proved"]:
        return f"went {played}, and then no win was possible (proved); it may have been lost before"
    if lost_by == point["move"]:
        return f"going {played} lost the episode, and going {best} was a sure win (both proved)"
    return (
        f"went {played}, where going {best} was a sure win; after move {lost_by} no win was possible "
        "(both proved, so the mistake lies between the two)"
    )
