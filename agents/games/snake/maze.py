"""What the mazes supply. They are Snake, with new walls for each game."""

from collections.abc import Callable
from typing import Any

from snake_agents.games.figures import BoardName
from snake_agents.games.oracle import Expert, Oracle, ResultsOf
from snake_agents.games.part import Fields
from snake_agents.games.player import FIRST
from snake_agents.games.snake.analysis import SnakeAnalysis
from snake_agents.games.snake.spec import PLANNER, SnakeSpec
from snake_agents.games.snake.training import SnakeTraining
from snake_agents.games.solver import SolveOptions, Solver
from snake_agents.games.spec import GameSpec
from snake_env.snake import MazeBatch


class MazeAnalysis(SnakeAnalysis):
    deals_boards = True

    def board_of(self, stream: int) -> BoardName:
        """A maze has a level too."""
        batch = self.spec.batch(1)
        batch.begin([stream])
        return {**super().board_of(stream), "level": int(batch.levels_of(FIRST)[0])}


class MazeTraining(SnakeTraining):
    named_recipes = {}


class MazeSolver(Solver):
    @classmethod
    def solve(cls, game: type[GameSpec], kwargs: Fields, options: SolveOptions, say: Callable[[str], None]) -> Fields:
        raise ValueError(
            f"{game.name} has new walls in each episode; to solve a small maze, use solve snake --walls FILE"
        )


class MazeSpec(SnakeSpec):
    name = "snake-maze"
    batch_class = MazeBatch
    parts = (MazeAnalysis, MazeTraining, MazeSolver, *SnakeSpec.parts)

    def oracle(self, games: int, results_of: ResultsOf) -> Oracle:
        """A game's stream picks its maze, so the planner plays the very mazes that the agent did."""
        return Oracle.playing(PLANNER, results_of)

    def expert(self) -> Expert:
        return PLANNER

    def describe(self) -> str:
        return f"{super().describe()}, {100 * self.kwargs['wall_share']:g}% wall, {self._levels()}"

    def _levels(self) -> str:
        if self.kwargs["levels"] is None:
            return "any level"
        first, count = self.kwargs["levels"]
        return f"level {first}" if count == 1 else f"levels {first} to {first + count - 1}"

    def identity(self) -> dict[str, Any]:
        """The share is rounded to whole blocks."""
        return {**super().identity(), "wall_share": 1 - self.sample.open_cells / self.sample.cells}
