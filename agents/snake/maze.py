"""What the mazes supply. They are Snake, with new walls for each game."""

from collections.abc import Callable
from typing import Any

from snake_agents.oracles.oracle import Expert, Oracle, ResultsOf
from snake_agents.snake.spec import PLANNER, SnakeSpec
from snake_agents.spec import SolveOptions
from snake_env.snake import MazeBatch


class MazeSpec(SnakeSpec):
    name = "snake-maze"
    batch_class = MazeBatch
    plain_interface = {"observation": "grid", "actions": "absolute"}
    deals_boards = True
    named_recipes = {}

    def oracle(self, games: int, results_of: ResultsOf) -> Oracle:
        """A game's stream picks its maze, so the planner plays the very mazes that the agent did."""
        return Oracle.playing(PLANNER, results_of)

    def expert(self) -> Expert:
        return PLANNER

    def how_to_get_regret(self) -> None:
        return None

    @classmethod
    def solve(cls, kwargs: dict[str, Any], options: SolveOptions, say: Callable[[str], None]) -> dict[str, Any]:
        raise ValueError(
            f"{cls.name} has new walls in each game; to solve one small maze, use solve snake --walls FILE"
        )

    def describe(self) -> str:
        return f"{super().describe()}, {100 * self.kwargs['wall_share']:g}% wall, {self._levels()}"

    def _levels(self) -> str:
        if self.kwargs["levels"] is None:
            return "any level"
        first, count = self.kwargs["levels"]
        return f"level {first}" if count == 1 else f"levels {first} to {first + count - 1}"

    def rules_to_compare(self) -> dict[str, Any]:
        """The share is rounded to whole blocks."""
        return {**self.rules, "wall_share": 1 - self.sample.open_cells / self.sample.cells}
