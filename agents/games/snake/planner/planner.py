"""The planner for a batch of games. It remembers a plan for each, and drops it if the game strays."""

from typing import Any, NamedTuple

import numpy as np

from snake_agents.games.snake.planner.effort import most_moves, tools_for
from snake_agents.games.snake.planner.forage import forage, pantry_for
from snake_agents.games.snake.planner.layout import OpenCells, floor_between, layout_of
from snake_agents.games.snake.planner.proof import meal_of, safe_means_won
from snake_agents.games.snake.planner.room import rank_by_room
from snake_agents.games.snake.planner.search import plan_meals
from snake_agents.games.snake.walls import WallsSeen, has_new_walls, starting_cycle, why_no_sure_win
from snake_env.core import kernel, rule
from snake_env.snake import SnakeBatch, Snakes

VERSION = 2
MAX_CELLS = 4096
SURE, UNPROVED = 0.0, 0.5
CELLS_AT_ONCE = 50_000
"""Games × cells in one call of the search. Python hears Ctrl-C only between two calls."""
ON_PLAN, NEEDS_PLAN, STRAYED = range(3)


class Memory(NamedTuple):
    """For each slot, the position that it was last asked about, and its plan."""

    bodies: np.ndarray  # int32 (n, open cells), numbered as in the rules
    lengths: np.ndarray  # int64 (n,)
    foods: np.ndarray  # int64 (n,)
    headings: np.ndarray  # int64 (n,)
    routes: np.ndarray  # uint8 (n, most moves)
    planned: np.ndarray  # int64 (n,): the moves of the route, or 0 if none was proved
    played: np.ndarray  # int64 (n,): how many of them have been made
    cycles: np.ndarray  # uint16 (n, open cells + 1): what makes the body safe at the end of the route


class Planner:
    """In a maze, `costs` and `routes` need the walls too, as `batch.walls_of(slots)` gives them."""

    def __init__(self, batch: SnakeBatch, count: int, weights: dict[str, Any] | None = None) -> None:
        """Get ready for `count` games like those of `batch`. `weights` are for fitting new ones."""
        if batch.cells > MAX_CELLS:
            raise ValueError(f"the planner takes up to {MAX_CELLS:,} cells, not {batch.width} × {batch.height}")
        self.layout, self._batch = layout_of(batch), batch
        cells = batch.open_cells
        self.tools = tools_for(cells, self.layout, weights)
        self._walls_seen = WallsSeen(count, batch.cells) if has_new_walls(batch) else None
        floor = floor_between(self.layout, batch.site.mask.ravel(), batch)
        self.floors = [floor] * count
        self._fixed_cycles = np.tile(floor.cycle[: cells + 1], (count, 1))
        must_forage = why_no_sure_win(batch) and not len(starting_cycle(batch).order)
        self._pantry = pantry_for(cells) if must_forage else None
        longest_route = len(self._pantry.route) if self._pantry else most_moves(cells)
        self._memory = Memory(
            bodies=np.zeros((count, cells), np.int32),
            lengths=np.zeros(count, np.int64),
            foods=np.zeros(count, np.int64),
            headings=np.zeros(count, np.int64),
            routes=np.zeros((count, longest_route), np.uint8),
            planned=np.zeros(count, np.int64),
            played=np.zeros(count, np.int64),
            cycles=self._fixed_cycles.copy(),
        )

    def costs(self, slots: np.ndarray, snakes: Snakes, walls: np.ndarray | None = None) -> np.ndarray:
        """(games, 4): SURE for a move that is proved to win, more for others by preference, and else inf.

        The plan moves on only when the position does, so asking again changes nothing.
        """
        self._lay_floors(slots, walls)
        memory, states = self._memory, np.empty(len(slots), np.int64)
        _catch_up(self.layout.neighbours, memory, slots, snakes, states)
        if (states != ON_PLAN).any():
            strayed = slots[states == STRAYED]
            memory.cycles[strayed] = self._fixed_cycles[strayed]
            self._plan(slots[states != ON_PLAN], snakes.rows(states != ON_PLAN))
        costs = np.full((len(slots), 4), np.inf)
        is_sure = safe_means_won(self.layout) | (snakes.lengths + 1 == self.layout.winning_length)
        is_sure &= self._pantry is None
        costs[np.arange(len(slots)), memory.routes[slots, memory.played[slots]]] = np.where(is_sure, SURE, UNPROVED)
        for row in np.flatnonzero(memory.planned[slots] == 0).tolist():
            costs[row] = self._by_room(slots[row], snakes, row)
        return costs

    def routes(
        self, slots: np.ndarray, snakes: Snakes, walls: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """The directions of each game's next moves, and how many: all the way to the food, or one move with no proof.

        This is for a caller who plays every move of them, from the start of a game. They are the moves of `costs`.
        """
        self._lay_floors(slots, walls)
        memory = self._memory
        self._plan(slots, snakes)
        moves = memory.planned[slots]
        routes = memory.routes[slots, : moves.max(initial=1)]
        for row in np.flatnonzero(moves == 0).tolist():
            routes[row, 0], moves[row] = self._by_room(slots[row], snakes, row).argmin(), 1
            memory.cycles[slots[row]] = self._fixed_cycles[slots[row]]
        return routes, moves

    def _lay_floors(self, slots: np.ndarray, walls: np.ndarray | None) -> None:
        """A slot whose walls have changed forgets its plan, and its position too, which may look the same."""
        if self._walls_seen is None:
            return
        if walls is None:
            raise ValueError("these games have walls, and the planner was not shown them")
        made: dict[bytes, OpenCells] = {}
        for row in self._walls_seen.changed(slots, walls).tolist():
            slot, key = slots[row], walls[row].tobytes()
            if key not in made:
                made[key] = floor_between(self.layout, walls[row], self._batch)
            self.floors[slot] = made[key]
            self._fixed_cycles[slot] = self._memory.cycles[slot] = made[key].cycle
            self._memory.lengths[slot] = self._memory.planned[slot] = self._memory.played[slot] = 0

    def _plan(self, slots: np.ndarray, snakes: Snakes) -> None:
        """One call of the search has one layout, so mazes go one by one."""
        memory = self._memory
        at_once = 1 if self._walls_seen or self._pantry else max(1, CELLS_AT_ONCE // self.layout.cells)
        memory.played[slots] = 0
        for first in range(0, len(slots), at_once):
            rows, floor = slice(first, first + at_once), self.floors[slots[first]]
            some = snakes.rows(rows)
            if self._batch.has_walls:
                some = floor.renumbered(some)
            if self._pantry:
                forage(floor.layout, self._pantry, some, slots[rows], memory.routes, memory.planned)
            else:
                plan_meals(floor.layout, self.tools, some, slots[rows], memory.cycles, memory.routes, memory.planned)

    def _by_room(self, slot: int, snakes: Snakes, row: int) -> np.ndarray:
        layout, _, numbers = self.floors[slot]
        body, costs = numbers[snakes.bodies[row, : snakes.lengths[row]]], np.full(4, np.inf)
        meal = meal_of(layout, body, snakes.headings[row], numbers[snakes.foods[row]])
        scratch = np.empty((2, layout.cells + 1), np.int64)
        rank_by_room(layout, meal, body, self.tools.trial.entered, scratch, costs)
        return costs


@rule
def _is_same(memory: Memory, slot: int, body: np.ndarray, food: int) -> bool:
    same = (memory.lengths[slot] == len(body)) & (memory.foods[slot] == food)
    for k in range(len(body)):
        same &= memory.bodies[slot, k] == body[k]
    return same


@rule
def _is_next(neighbours: np.ndarray, memory: Memory, slot: int, body: np.ndarray, food: int, heading: int) -> bool:
    """Whether the planned move leads here from the position that was asked about last."""
    way = memory.routes[slot, memory.played[slot]]
    head = neighbours[memory.bodies[slot, 0], way]
    ate = head == memory.foods[slot]
    follows = (body[0] == head) & (len(body) == memory.lengths[slot] + ate) & (ate | (food == memory.foods[slot]))
    for k in range(1, len(body)):
        follows &= body[k] == memory.bodies[slot, k - 1]
    return follows & (heading == way) & (memory.planned[slot] > 0)


@kernel
def _catch_up(neighbours: np.ndarray, memory: Memory, slots: np.ndarray, snakes: Snakes, states: np.ndarray) -> None:
    """Remember each position, and say how it stands to its slot's plan."""
    for row, slot in enumerate(slots):
        body, food = snakes.bodies[row, : snakes.lengths[row]], snakes.foods[row]
        heading = snakes.headings[row]
        if heading == memory.headings[slot] and _is_same(memory, slot, body, food):
            states[row] = ON_PLAN
        elif _is_next(neighbours, memory, slot, body, food, heading):
            memory.played[slot] += 1
            states[row] = ON_PLAN if memory.played[slot] < memory.planned[slot] else NEEDS_PLAN
        else:
            states[row] = STRAYED
        memory.lengths[slot], memory.foods[slot], memory.headings[slot] = len(body), food, heading
        for k in range(len(body)):
            memory.bodies[slot, k] = body[k]
