"""What Snake supplies."""

from typing import Any, ClassVar, Self

from snake_agents.games.oracle import Expert, Oracle, ResultsOf
from snake_agents.games.snake import baselines
from snake_agents.games.snake.analysis import SnakeAnalysis
from snake_agents.games.snake.exact import exact_policy, exact_solution
from snake_agents.games.snake.feature_tables import BestTable, Greedy
from snake_agents.games.snake.pictures import SnakePictures
from snake_agents.games.snake.planner.planner import MAX_CELLS, VERSION
from snake_agents.games.snake.prompts import SnakePrompts
from snake_agents.games.snake.solving import SnakeSolver
from snake_agents.games.snake.training import SnakeTraining
from snake_agents.games.snake.walls import starting_cycle, why_no_sure_win
from snake_agents.games.snake.words import SnakeWords
from snake_agents.games.snake.workload import SnakeWorkload
from snake_agents.games.spec import GameSpec, short_hash
from snake_env.snake import FEATURE_VIEWS, SnakeBatch, map_of

OPTIMAL, PLANNER = Expert("optimal"), Expert("planner", VERSION, exact=False)


class SnakeSpec(GameSpec):
    name = "snake"
    batch_class: ClassVar[type[SnakeBatch]] = SnakeBatch
    interface = ("observation", "actions", "window", "food_reward", "death_reward", "win_reward", "step_reward")
    plain_interface = {"observation": "grid", "actions": "absolute"}
    sample: SnakeBatch

    parts: ClassVar[tuple[type, ...]] = (
        SnakeWords,
        SnakePictures,
        SnakeWorkload,
        SnakeAnalysis,
        SnakeTraining,
        SnakeSolver,
        SnakePrompts,
    )
    baselines = {
        "random": baselines.RandomSnake,
        "greedy": Greedy,
        "best-table": BestTable,
        "bfs": baselines.ShortestPath,
        "cycle": baselines.FixedCycle,
        "planner": baselines.Planning,
        "optimal": baselines.Optimal,
    }

    def oracle(self, games: int, results_of: ResultsOf) -> Oracle:
        if solution := exact_solution(self.sample):
            return Oracle.expecting(OPTIMAL, solution.expected_moves, games)
        return Oracle.unknown(games) if self.why_no_oracle() else Oracle.playing(PLANNER, results_of)

    def has_exact_oracle(self) -> bool:
        """It may be known without the table of every move, which the expert needs."""
        return exact_solution(self.sample) is not None

    def why_no_oracle(self) -> str | None:
        why = why_no_sure_win(self.plain.sample)
        return None if why is None or exact_solution(self.sample) else why

    def played_by(self, baseline: str) -> Self:
        """`random` has the agent's own actions, so that its row shows what those alone achieve."""
        if baseline != "random":
            return self.plain
        return type(self)({**self.plain.kwargs, "actions": self.kwargs["actions"]})

    def expert(self) -> Expert:
        return PLANNER if exact_policy(self.sample) is None else OPTIMAL

    def check_scorable(self) -> None:
        if self.sample.cells > MAX_CELLS:
            raise ValueError(f"{self.describe()} has no oracle: the limit is {MAX_CELLS:,} cells")

    def rows(self) -> list[str]:
        can_play = {"cycle": len(starting_cycle(self.plain.sample).order) > 0, "optimal": self.plain.expert().exact}
        can_play["greedy"] = self.sample.view in FEATURE_VIEWS
        can_play["best-table"] = can_play["greedy"] and not self.sample.has_walls  # It circles round walls.
        return [name for name in self.baselines if can_play.get(name, True)]

    def describe(self) -> str:
        words = f"{self.name} {self.sample.width}x{self.sample.height}" + (", wrapped" if self.sample.wrap else "")
        if "walls" in self.kwargs:
            walls = map_of(self.sample.site.mask)
            count = self.sample.cells - self.sample.open_cells
            words += f", {count:,} {'wall' if count == 1 else 'walls'} (map {short_hash(''.join(walls))})"
        if start := self.kwargs.get("start"):
            words += f", start {tuple(start)}"
        if self.sample.start_length > 1:
            words += f", start length {self.sample.start_length}"
        if self.sample.site.has_fatal_tail:
            words += ", fatal tail"
        if food := self.kwargs.get("food"):
            words += f", {len(food):,} listed food (list {short_hash(str(food))})"
        return words

    def position(self, batch: SnakeBatch) -> dict[str, Any]:
        body, food, heading = batch.position(0)
        return {"body": [list(cell) for cell in body], "food": food and list(food), "heading": heading}
