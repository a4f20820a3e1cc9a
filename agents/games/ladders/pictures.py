"""The pictures of a fixed board: the values, policy and length of a game, for a table or for optimal play."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from snake_agents.games.blunders import is_best
from snake_agents.games.tables import Picture
from snake_env.core import needs
from snake_env.ladders import (
    CHOSEN_ROLLS,
    D6,
    Board,
    Model,
    game_length,
    optimal_costs,
    policy_from,
    squares_with_a_move,
)

PICTURES = ("policy", "values", "length")
MOST_ROLLS = 100_000
"""No picture follows a game for longer."""
SHARE_SHOWN = 0.995
"""The chart of lengths ends where this share of the finished games are done."""


class Painter:
    """Draws one board with its dice. Games are followed for `horizon` rolls. A table of None means optimal play."""

    def __init__(self, board: Board, dice: Any, horizon: int = MOST_ROLLS) -> None:
        self._diagrams = needs("snake_env.ladders.diagrams", "report")
        self._board, self._dice, self._horizon = board, dice, min(horizon, MOST_ROLLS)
        self._model = Model.of(board, dice)
        self._chooses_roll = tuple(map(tuple, dice)) == CHOSEN_ROLLS

    def draw(self, picture: str, table: Any = None, discount: float = 1.0) -> Any:
        """One of `PICTURES`."""
        drawers = {"policy": self.policy, "values": self.values, "length": self.length}
        return drawers[picture](table, discount)

    def policy(self, table: Any, discount: float) -> Any:
        squares, costs = self._squares, optimal_costs(self._model, discount)
        best = is_best(costs)
        if table is None:
            policy, title = best.argmax(axis=1), f"An optimal policy, at discount {discount:g}"
            notes = ["Where several choices are best, the first is shown."]
            wrong = np.isinf(costs.min(axis=1))
            mark = "A red corner marks a square from which no finish is sure, whatever is chosen."
        else:
            policy, title, notes = self._policy_of(table), "The table's policy", []
            wrong = ~best[np.arange(len(policy)), policy]
            mark = f"A red corner marks a choice that is not optimal at discount {discount:g}."
        marked = {square for square in squares if wrong[square]}
        if marked:
            notes.append(mark)
        by_square = {square: int(policy[square]) for square in squares}
        return self._diagrams.policy_picture(self._board, by_square, self._action_names(), marked, title, notes)

    def values(self, table: Any, discount: float, scale: Sequence[float] = ()) -> Any:
        squares = self._squares
        if table is None:
            values, title = self._optimal_values(discount), f"Optimal values V*, at discount {discount:g}"
        else:
            values, title = self._values_of(table), "The table's values"
        by_square = {square: float(values[square]) for square in squares}
        return self._diagrams.values_picture(self._board, by_square, title, scale)

    def length(self, table: Any, discount: float) -> Any:
        best_policy = is_best(optimal_costs(self._model, discount)).argmax(axis=1)
        best = game_length(self._board, self._dice, best_policy)
        length = best if table is None else game_length(self._board, self._dice, table)
        chances, best_chances = length.probabilities(self._horizon), best.probabilities(self._horizon)
        end = max(_last_shown(chances), _last_shown(best_chances)) + 2
        notes = []
        if length.within(self._horizon) >= 0.5:
            notes.append(f"The median length is {length.median:,}.")
        if (beyond := 1 - chances[:end].sum()) > 1e-9:
            share = f"{beyond:.2%}" if beyond >= 1e-4 else "Under 0.01%"
            notes.append(f"{share} of episodes are not over after {len(chances[:end]) - 1:,} rolls.")
        if table is None:
            title = "Length of an episode, " + ("with one six-sided die" if self._dice is D6 else "under optimal play")
            return self._diagrams.length_picture(chances[:end], None, title, notes)
        notes = ["The bars are the table's episodes, and the line is optimal play.", *notes]
        return self._diagrams.length_picture(chances[:end], best_chances[:end], "Length of an episode", notes)

    def for_report(self, policy: list[int], values: list[float | None] | None, discount: float) -> list[Picture]:
        """A table beside optimal play. As in the score, its choices are judged by the rolls that they cost."""
        squares, start, costs = self._squares, self._board.start, optimal_costs(self._model, 1.0)
        right = is_best(costs)[squares, self._policy_of(policy)[squares]].sum()
        own_choices = f"Its choice is optimal on {right:,} of {len(squares):,} squares."
        best_choices = f"With these choices an episode takes {costs[start].min():.1f} rolls on average."
        pictures = [
            Picture("Its policy", own_choices, self.policy(policy, 1.0)),
            Picture("The oracle's policy", best_choices, self.policy(None, 1.0)),
        ]
        if values is not None:
            own, true = self._values_of(np.array(values, float)), self._optimal_values(discount)
            both = [*own[squares], *true[squares]]
            own_start = f"{own[start]:.3g}" if np.isfinite(own[start]) else "infinite"
            own_values = f"A square's value is the greatest entry of its row. At the start that is {own_start}."
            true_values = f"The start is truly worth {true[start]:.3g}. The colours are on the same scale."
            pictures += [
                Picture("Its values", own_values, self.values(own, discount, both)),
                Picture("The true values", true_values, self.values(None, discount, both)),
            ]
        length = game_length(self._board, self._dice, policy)
        lengths = f"Even with no step limit, most of its episodes are not won after {self._horizon:,} rolls."
        if length.within(self._horizon) >= 0.5:
            lengths = f"With no step limit, half or more of its episodes are won within {length.median:,} rolls."
        return [*pictures, Picture("How long its episodes take", lengths, self.length(policy, 1.0))]

    @cached_property
    def _squares(self) -> list[int]:
        """Those to be painted. A board that is too large to draw is refused here, before it is solved."""
        self._diagrams.square_pixels(self._board.size)
        return squares_with_a_move(self._model, self._board.start).tolist()

    def _optimal_values(self, discount: float) -> np.ndarray:
        return -optimal_costs(self._model, discount).min(axis=1)

    def _policy_of(self, table: Any) -> np.ndarray:
        return policy_from(table, self._board.size + 1, len(self._dice))

    def _values_of(self, table: Any) -> np.ndarray:
        values, shape = np.asarray(table), (self._board.size + 1, len(self._dice))
        if values.shape == shape:
            self._policy_of(values)  # Checks the entries.
            return values.max(axis=1)
        if values.shape != shape[:1] or values.dtype.kind != "f":
            raise ValueError(
                f"values are drawn from a Q table of shape {shape}, or from floats of shape {shape[:1]}, "
                f"not from {values.dtype.name} of shape {values.shape}"
            )
        return values

    def _action_names(self) -> list[str]:
        if self._chooses_roll:
            return [f"roll {roll}" for (roll,) in self._dice]
        return [f"die {number}: {', '.join(map(str, die))}" for number, die in enumerate(self._dice, 1)]


def _last_shown(chances: np.ndarray) -> int:
    done = chances.cumsum()
    return int(np.searchsorted(done, SHARE_SHOWN * done[-1]))
