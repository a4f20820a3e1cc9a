"""A batch of Snake games, with all that is built on the bare one: starts, saved states, pictures and the model."""

from typing import Any

import numpy as np

from snake_env.core.checks import needs
from snake_env.core.options import Start
from snake_env.snake import rules, soundness, starts
from snake_env.snake.bare_batch import BareSnakeBatch, Position
from snake_env.snake.reading import LOOK_RIGHT, READERS, Reading, free_in_window, read
from snake_env.snake.text import text


class SnakeBatch(BareSnakeBatch):
    fps = 15
    start_options: tuple[str, ...] = ("length", "body", "food", "heading")

    def position(self, i: int) -> Position:
        """Wrappers ask at every step, and a short walk in Python costs less than the call of a kernel."""
        games, grid, neighbours = self.world.games, self.world.grid, self.world.neighbours
        cell, food, body = games["tail"].item(i), games["food"].item(i), []
        for _ in range(games["points"].item(i) + self.start_length):
            body.append(divmod(cell, self.width))
            cell = neighbours.item(cell, (grid.item(i, cell) - rules.BODY) & 3)
        place = None if food == rules.NO_FOOD else divmod(food, self.width)
        return Position(tuple(reversed(body)), place, games["heading"].item(i))

    def is_observation(self, observations: np.ndarray) -> bool:
        return LOOK_RIGHT[self.view](observations, self)

    def read(self, observations: np.ndarray) -> None:
        if self.view not in READERS or (self.view == "planes" and not self.may_reverse):
            raise ValueError(f'observation="{self.view}" does not show the whole position')
        for i, observation in enumerate(observations):
            self._take(i, read(observation, self))

    def _take(self, i: int, reading: Reading) -> None:
        self.place(i, reading.body, reading.food, reading.heading)

    def masks_from(self, observations: np.ndarray) -> np.ndarray:
        if self.view == "window" and not len(self.world.listed) and self.kwargs["actions"] != "arrows":
            free = free_in_window(observations, self)
        elif self.view == "features" and self.kwargs["actions"] == "relative":
            free = observations[:, : self.actions] == 0
        else:
            return super().masks_from(observations)
        return free | ~free.any(axis=1, keepdims=True)

    def _start_from(self, options: dict[str, Any]) -> Start:
        return starts.start_from(self, options, self._fixed_walls)

    def identity(self) -> Any:
        board = [self.width, self.height, self.wrap, self.kwargs["food"]]
        return board + [self.kwargs[key] for key in ("walls", "start", "start_length", "tail") if key in self.kwargs]

    def boards(self) -> np.ndarray:
        return self.world.grid

    def first_impossible(self, games: np.ndarray, boards: np.ndarray) -> int | None:
        if self.has_walls and (row := soundness.first_with_other_walls(boards, self._walls_due(boards))) is not None:
            return row
        return soundness.first_impossible(self.world, games, boards)

    def _walls_due(self, boards: np.ndarray) -> np.ndarray:
        """The walls that these saved boards should have: a row for each, or one for all."""
        return self._fixed_walls[None]

    def exact_model(self) -> Any:
        from snake_env.snake.solver.model import SnakeModel  # SciPy is slow to import.

        return SnakeModel(self)

    def text(self, i: int) -> str:
        return text(self.position(i), self.walls(i), self.width, self.height, self.wrap)

    def picture(
        self, i: int, hint: int | None = None, played: int | None = None, best: int | None = None
    ) -> np.ndarray:
        return needs("snake_env.snake.render", "render").picture(self, i, hint, played, best)
