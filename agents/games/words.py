"""The part of a game that puts its moves, endings and players in words."""

from typing import Any

from snake_agents.games.part import Fields, Part


def best_moves(blunder: Fields) -> list[str]:
    """The names of the moves that would have been better. Several may tie, and none may be known."""
    return [] if blunder["best"] is None else [blunder["best"], *blunder["also_best"]]


class Words(Part):
    move = "move"
    """What the game calls one step."""
    outcomes = {
        "win": "it won",
        "stalled": "it used up all the turns that the game allows",
        "cut off": "a step limit or a wrapper stopped the episode",
        "invalid replies": "three replies in a row named no move",
    }
    """What each ending and each cause of a loss means."""
    players = {
        "random": "It plays at random, among the moves that do not lose at once.",
        "optimal": "It plays perfectly.",
    }
    """How each baseline plays."""
    counts_every_episode = False
    """Whether the score divides by the moves of all episodes, and not just those of the wins."""

    @property
    def unit(self) -> str:
        return f"{self.move}s"

    @property
    def score(self) -> str:
        return f"The share of episodes won, times the oracle's {self.unit}, divided by the agent's {self.unit}."

    @property
    def win(self) -> str:
        """What it takes to win, as a sentence."""
        return "An episode is won by reaching the game's goal."

    def row_name(self, baseline: str, figures: Fields) -> str:
        """A baseline's name, with more words where that alone would mislead."""
        return baseline

    def place(self, position: dict[str, Any]) -> str:
        """A position in a few words."""
        return ", ".join(f"{key} {value}" for key, value in position.items())

    def move_name(self, move: int) -> str:
        return f"action {move}"

    def verdict(self, blunder: Fields) -> str:
        """What was wrong with a move."""
        cost = blunder["kind"] if blunder["cost"] is None else f"wasted {blunder['cost']:.2f} {self.unit}"
        best = " or ".join(map(self.in_a_sentence, best_moves(blunder)))
        return f"{self.in_a_sentence(blunder['played'])} {cost}; best was {best}"

    def in_a_sentence(self, move_name: str) -> str:
        return move_name
