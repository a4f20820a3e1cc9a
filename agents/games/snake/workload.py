"""How much work Snake's baselines are."""

from contextlib import AbstractContextManager, nullcontext

from snake_agents.games.snake.ahead import compiling_planner
from snake_agents.games.snake.walls import has_loose_walls, has_new_walls, starting_cycle, why_no_sure_win
from snake_agents.games.workload import Workload

SMALL_CELLS = 144
"""Up to this size, no limit of work applies."""
STREETLESS_WORK = 5
"""How much harder the planner looks on a wrapped board with two odd sides, or among loose walls."""


class SnakeWorkload(Workload):
    is_cached = True

    def point_work(self, baseline: str) -> float:
        cells = self.sample.open_cells
        if cells <= SMALL_CELLS:
            return 0.0
        is_streetless = (self.sample.wrap and cells % 2 == 1) or has_loose_walls(self.sample)
        planning = cells * (STREETLESS_WORK if is_streetless else 1)
        others = {"random": 0.25, "greedy": 0.25, "best-table": cells / 500, "bfs": cells / 60, "cycle": cells / 500}
        return others.get(baseline, planning)

    def has_reference_mean(self, baseline: str) -> bool:
        """A maze's luck is mostly that of its walls, and with listed food or no cycle the planner may lose."""
        board = self.spec.plain.sample
        if baseline != "planner" or has_new_walls(board) or board.kwargs["food"] is not None:
            return False
        return len(starting_cycle(board).order) > 0 and why_no_sure_win(board) is None

    def getting_ready(self) -> AbstractContextManager[None]:
        return nullcontext() if why_no_sure_win(self.spec.plain.sample) else compiling_planner()
