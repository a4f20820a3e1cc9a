"""The Snake baselines."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from snake_agents.games.player import HOPELESS, Player, RandomPlayer, uniform
from snake_agents.games.snake.ahead import wait_for_planner
from snake_agents.games.snake.exact import exact_policy, exact_solution
from snake_agents.games.snake.planner.planner import Planner
from snake_agents.games.snake.walls import WallsSeen, any_walls, has_new_walls, starting_cycle, why_no_sure_win
from snake_env.core import kernel, rule
from snake_env.snake import EMPTY, NO_SPARE, SnakeBatch, World, direction_of, is_free, make_move


class Flood(NamedTuple):
    distances: np.ndarray  # int32 (cells + 1,): from the food
    queue: np.ndarray  # int32 (cells + 1,)


class Tour(NamedTuple):
    following: np.ndarray  # int64 (n or 1, cells): the next cell on the cycle of each game, or of all
    spare: int
    twin: int


class RandomSnake(RandomPlayer):
    def play_on(self, batch: SnakeBatch, slots: np.ndarray) -> None:
        _AT_RANDOM.play_meal(batch.world, slots, self._noise.streams, np.empty(4))


class Priced(Player):
    """A baseline whose costs come from one compiled rule, which reads the position and a `workspace` of its own."""

    workspace: Any
    pricing: "Pricing"

    def costs(self, batch: SnakeBatch, slots: np.ndarray) -> np.ndarray:
        costs = np.empty((len(slots), 4))
        self.pricing.price_all(batch.world, slots, self.workspace, costs)
        return batch.by_action(slots, costs)

    def play_on(self, batch: SnakeBatch, slots: np.ndarray) -> None:
        self.pricing.play_meal(batch.world, slots, self.workspace, np.empty(4))


class ShortestPath(Priced):
    """The shortest path to the food round the body as it lies now. It soon traps itself."""

    def __init__(self, sample: SnakeBatch, seeds: Sequence[int]) -> None:
        self.workspace, self.pricing = Flood(*np.empty((2, sample.cells + 1), np.int32)), _BY_DISTANCE


class FixedCycle(Priced):
    """Round a fixed Hamiltonian cycle. A spare cell takes its twin's place when it holds the food."""

    def __init__(self, batch: SnakeBatch, seeds: Sequence[int]) -> None:
        cycle = starting_cycle(batch)
        if not len(cycle.order):
            why = why_no_sure_win(batch) or f"a {batch.width} × {batch.height} board with closed edges has none"
            raise ValueError(f"cycle has no cycle to follow: {why}; use planner")
        following = cycle.following(batch.cells)
        if cycle.spare != NO_SPARE:
            following[cycle.spare] = following[cycle.twin]
        # One row serves every game, unless each has its own maze.
        self._walls_seen = WallsSeen(len(seeds), batch.cells) if has_new_walls(batch) else None
        rows = np.tile(following, (len(seeds) if self._walls_seen else 1, 1))
        self.workspace, self.pricing = Tour(rows, cycle.spare, cycle.twin), _BY_CYCLE

    def costs(self, batch: SnakeBatch, slots: np.ndarray) -> np.ndarray:
        self._go_round_walls(batch, slots)
        return super().costs(batch, slots)

    def play_on(self, batch: SnakeBatch, slots: np.ndarray) -> None:
        self._go_round_walls(batch, slots)
        super().play_on(batch, slots)

    def _go_round_walls(self, batch: SnakeBatch, slots: np.ndarray) -> None:
        if self._walls_seen is None:
            return
        walls = batch.walls_of(slots)
        for row in self._walls_seen.changed(slots, walls):
            self.workspace.following[slots[row]] = starting_cycle(batch, walls[row]).following(batch.cells)


class Planning(Player):
    episodes_at_once = 50

    def __init__(self, sample: SnakeBatch, seeds: Sequence[int]) -> None:
        wait_for_planner()
        self._planner = Planner(sample, len(seeds))

    def costs(self, batch: SnakeBatch, slots: np.ndarray) -> np.ndarray:
        return batch.by_action(slots, self._planner.costs(slots, batch.snakes(slots), any_walls(batch, slots)))

    def play_on(self, batch: SnakeBatch, slots: np.ndarray) -> None:
        batch.advance_along(slots, *self._planner.routes(slots, batch.snakes(slots), any_walls(batch, slots)))


class Optimal(Player):
    """The fewest expected moves to a sure win, with the actions that the game has."""

    def __init__(self, sample: SnakeBatch, seeds: Sequence[int]) -> None:
        if exact_policy(sample) is not None:
            return
        solution, actions = exact_solution(sample), sample.kwargs["actions"]
        if solution is not None and actions != "streets":
            solution.check_has_policy()
        raise ValueError(
            f'optimal needs random food, and a small board on which some policy always wins with actions="{actions}"; '
            "use planner"
        )

    def costs(self, batch: SnakeBatch, slots: np.ndarray) -> np.ndarray:
        policy = exact_policy(batch)
        assert policy is not None
        # Where no win is sure any more, it at least stays alive.
        last_resort = np.where(free_directions(batch, slots), HOPELESS, np.inf)
        return batch.by_action(slots, np.minimum(policy.costs_of(batch.snakes(slots)), last_resort))


def free_directions(batch: SnakeBatch, slots: np.ndarray) -> np.ndarray:
    free = np.empty((len(slots), 4), np.bool_)
    _free_directions(batch.world, slots, free)
    return free


@kernel
def _free_directions(world: World, slots: np.ndarray, free: np.ndarray) -> None:
    for row, i in enumerate(slots):
        for way in range(4):
            free[row, way] = is_free(world, i, world.neighbours[world.games[i].head, way])


@rule
def spread_from_food(world: World, i: int, distances: np.ndarray, queue: np.ndarray) -> None:
    cells, food = world.setup.cells, world.games[i].food
    distances[:] = cells
    distances[food], queue[0], taken, added = 0, food, 0, int(world.grid[i, food] == EMPTY)
    while taken < added:
        for cell in world.neighbours[queue[taken]]:
            if distances[cell] == cells and is_free(world, i, cell):
                distances[cell], queue[added] = distances[queue[taken]] + 1, cell
                added += 1
        taken += 1


@rule
def _price_by_distance(world: World, i: int, flood: Flood, costs: np.ndarray) -> None:
    spread_from_food(world, i, flood.distances, flood.queue)
    for way in range(4):
        cell = world.neighbours[world.games[i].head, way]
        costs[way] = flood.distances[cell] if is_free(world, i, cell) else np.inf


@rule
def _price_by_cycle(world: World, i: int, tour: Tour, costs: np.ndarray) -> None:
    game = world.games[i]
    wanted = tour.following[min(i, len(tour.following) - 1), game.head]
    for way in range(4):
        cell = world.neighbours[game.head, way]
        if not is_free(world, i, cell):
            costs[way] = np.inf
        elif wanted == tour.twin and cell == tour.spare:
            costs[way] = 0 if game.food == tour.spare else 2
        else:
            costs[way] = 1 if cell == wanted else 3


@rule
def _price_at_random(world: World, i: int, streams: np.ndarray, costs: np.ndarray) -> None:
    """These are the costs of the game's own actions, which need not be the four directions."""
    costs[:] = np.inf
    for action in range(world.setup.actions):
        target = world.neighbours[world.games[i].head, direction_of(world, i, action)]
        costs[action] = uniform(streams[i]) + (not is_free(world, i, target))


class Pricing(NamedTuple):
    price_all: Callable[..., None]
    play_meal: Callable[..., None]


def pricing_of(price: Callable[..., None]) -> Pricing:
    """The kernels around `price(world, i, workspace, costs)`, which writes the cost of each direction in game i."""

    def price_all(world: World, slots: np.ndarray, workspace: Any, costs: np.ndarray) -> None:
        for row in range(len(slots)):
            price(world, slots[row], workspace, costs[row])

    def play_meal(world: World, slots: np.ndarray, workspace: Any, costs: np.ndarray) -> None:
        for i in slots:
            game = world.games[i]
            eaten = game.points
            while game.points == eaten and not game.over:
                price(world, i, workspace, costs)
                best = 0
                for way in range(1, 4):
                    if costs[way] < costs[best]:
                        best = way
                make_move(world, i, best)

    return Pricing(kernel(price_all), kernel(play_meal))


_BY_DISTANCE = pricing_of(_price_by_distance)
_BY_CYCLE = pricing_of(_price_by_cycle)
_AT_RANDOM = pricing_of(_price_at_random)
