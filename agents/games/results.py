"""How some episodes went."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from snake_env.core import ENDINGS, SELF, WALL, WIN

ENDING_NAMES = ("cut off", *ENDINGS[1:], "invalid replies", "crash", "unclear", "not judged")
"""By the code of an `Ending`, for a game that is played no further. The last three are only of logged episodes."""
CRASH, UNCLEAR, NOT_JUDGED = range(len(ENDING_NAMES))[-3:]
CRASHES = (WALL, SELF, CRASH)


class Results(NamedTuple):
    finals: np.ndarray
    """Each game's last record."""
    meals: np.ndarray
    """The moves that each meal took: all those of the first game in order, then those of the second, and so on."""

    @property
    def moves(self) -> np.ndarray:
        return self.finals["moves"]

    @property
    def endings(self) -> np.ndarray:
        """PLAYING for a game that was cut off from outside."""
        return self.finals["ending"]

    @property
    def food(self) -> np.ndarray:
        return self.finals["points"]

    @property
    def won(self) -> np.ndarray:
        return self.endings == WIN

    @property
    def first_meals(self) -> np.ndarray:
        """Where each game's meals begin in `meals`."""
        return self.food.cumsum() - self.food

    @property
    def meal_moves(self) -> np.ndarray:
        """Entry k is the moves that all episodes took over meal k + 1, if they finished it."""
        place_in_game = np.arange(len(self.meals)) - np.repeat(self.first_meals, self.food)
        return np.bincount(place_in_game, self.meals).astype(np.int64)

    def moves_to_eat(self, counts: np.ndarray) -> np.ndarray:
        """The moves that game k took over its first `counts[k]` meals, for as many episodes as there are counts."""
        so_far, firsts = np.append(0, self.meals.cumsum()), self.first_meals[: len(counts)]
        return so_far[firsts + counts] - so_far[firsts]

    def first(self, episodes: int) -> "Results":
        return Results(self.finals[:episodes], self.meals[: self.food[:episodes].sum()])

    def of_episodes(self, numbers: Sequence[int]) -> "Results":
        meals_of_each = np.split(self.meals, self.first_meals[1:])
        return Results(self.finals[list(numbers)], np.concatenate([meals_of_each[number] for number in numbers]))

    @classmethod
    def joined(cls, parts: Sequence["Results"]) -> "Results":
        return cls(np.concatenate([part.finals for part in parts]), np.concatenate([part.meals for part in parts]))
