"""The arguments and the arrays of a batch of Snake games, and the position of each game."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from snake_env.core.batch import Batch
from snake_env.core.checks import flag, one_of, real, whole
from snake_env.core.compile import kernel
from snake_env.core.loop import PLAYING, WIN, Kernels, build
from snake_env.snake import rules, trail
from snake_env.snake.game import Cell, cells_on_board
from snake_env.snake.observations import VIEWS, space_of
from snake_env.snake.walls import Site, Walls, site_of
from snake_env.snake.window import USUAL_SIDE, show_usual_window, show_window

MAX_TRAIL_BYTES = 2**30
USUAL_WINDOW, OTHER_WINDOW = "usual window", "other window"


def kernels_by_view(begin: Callable, begin_with_trail: Callable) -> dict[str, Kernels]:
    """A window that is read from a trail has kernels of its own, so that nobody waits for code that never runs."""
    kernels = {name: build(begin, rules.play, rules.allow, show) for name, show in VIEWS.items()}
    for name, show in (USUAL_WINDOW, show_usual_window), (OTHER_WINDOW, show_window):
        kernels[name] = build(begin_with_trail, trail.play, rules.allow, show)
    return kernels


class Position(NamedTuple):
    """Where the snake and its food are, as `env.unwrapped.position` gives it.

    Attributes:
        body: The (row, col) of each cell, head first. (0, 0) is top left.
        food: The food's (row, col), or None once the game is won.
        heading: The direction of the last move: 0 up, 1 right, 2 down, 3 left.
    """

    body: tuple[Cell, ...]
    food: Cell | None
    heading: int


class Snakes(NamedTuple):
    """Positions as the oracles read them."""

    bodies: np.ndarray  # int32 (n, at least the longest), head first
    lengths: np.ndarray  # int64 (n,)
    foods: np.ndarray  # int64 (n,)
    headings: np.ndarray  # int64 (n,)

    def rows(self, chosen: np.ndarray | slice) -> "Snakes":
        return Snakes(*(column[chosen] for column in self))


class Rewards(NamedTuple):
    food_reward: float
    death_reward: float
    win_reward: float
    step_reward: float


class BareSnakeBatch(Batch):
    """As much of `SnakeBatch` as the starts, the readers and the exact model are built on."""

    env_id = "snake_env/Snake-v1"
    points_key = "food_eaten"
    world: rules.World
    kernels_by_view = kernels_by_view(rules.begin, trail.begin)
    extra_columns = 0
    """The bytes that each game keeps at the end of its row of the grid."""

    def __init__(
        self,
        count: int,
        *,
        width: int | None = None,
        height: int | None = None,
        wrap: bool = False,
        walls: Walls | None = None,
        start: Sequence[int] | str | None = None,
        start_length: int = 1,
        tail: str = "safe",
        food: Iterable[Sequence[int]] | None = None,
        observation: str = "grid",
        actions: str = "absolute",
        window: int = 11,
        patience: int | None = None,
        food_reward: float = 1.0,
        death_reward: float = -1.0,
        win_reward: float = 1.0,
        step_reward: float = 0.0,
    ) -> None:
        site = site_of(walls, width, height, flag("wrap", wrap), start, start_length, tail)
        listed = _listed_food(food, site.mask)
        self.kwargs = {"wrap": site.wrap, "food": [list(cell) for cell in listed] or None, **site.arguments()}
        rewards = Rewards(food_reward, death_reward, win_reward, step_reward)
        self._set_up(count, site, int(np.count_nonzero(~site.mask)), observation, actions, window, patience, rewards)

    def _set_up(
        self,
        count: int,
        site: Site,
        open_cells: int,
        observation: str,
        actions: str,
        window: int,
        patience: int | None,
        rewards: Rewards,
    ) -> None:
        """Check the arguments that the mazes have too, add them to `kwargs`, and make the world."""
        self.site, mask = site, site.mask
        self.wrap, self.view = site.wrap, one_of("observation", observation, VIEWS)
        (self.height, self.width), self.cells, self._fixed_walls = mask.shape, mask.size, mask.ravel()
        self.open_cells = open_cells
        frame, turns = rules.ACTION_MODES[one_of("actions", actions, rules.ACTION_MODES)]
        if frame == rules.STREETS and (self.width % 2 or self.height % 2):
            raise ValueError(f'actions="{actions}" needs even sides, not {self.width} × {self.height}; use "relative"')
        if whole("window", window, 3, 101) % 2 == 0:
            raise ValueError(f"window must be odd, to have the head at its centre, not {window}")
        numbers: dict[str, Any] = {
            "width": self.width,
            "height": self.height,
            "window": int(window),
            "patience": whole("patience", max(100, 4 * open_cells) if patience is None else patience, 1, 2**30),
            **{name: real(name, reward) for name, reward in rewards._asdict().items()},
        }
        self.kwargs = {**numbers, **self.kwargs, "observation": observation, "actions": actions}
        observations = space_of(self.view, self.width, self.height, int(window), self._shows_walls())
        self._declare(count, observations, len(turns), self.cells)

        setup = np.zeros(1, rules.SETUP)
        derived = {"cells": self.cells, "open_cells": self.open_cells, "actions": len(turns), "frame": frame}
        derived |= {"start": site.start, "start_tail": site.body[-1], "start_heading": site.heading}
        derived |= {"start_length": site.start_length, "has_fatal_tail": site.has_fatal_tail}
        derived["ignores_reversal"] = actions == "arrows"
        for name, value in {**numbers, **derived, "wrap": self.wrap}.items():
            setup[name] = value
        setup["turns"][0, : len(turns)] = turns
        grid = np.zeros((count, self.cells + 1 + self.extra_columns), np.uint8)
        grid[:, self.cells] = rules.BODY
        grid[:, np.flatnonzero(mask)] = rules.BLOCK
        # Without a trail the window is the same, but slower. No batch is refused for the size of one.
        has_trail = self.view == "window" and count * trail.bytes_a_game(setup[0]) <= MAX_TRAIL_BYTES
        games = np.zeros(count, rules.GAME)
        games["head"] = games["tail"] = site.start  # The first game clears these cells, so they must not be wall.
        self.world = rules.World(
            setup[0],
            games,
            grid,
            rules.neighbour_table(self.width, self.height, self.wrap),
            np.array([row * self.width + col for row, col in self.kwargs.get("food") or ()], np.int32),
            *(trail.blank(setup[0], count, mask) if has_trail else trail.absent()),
        )

    def _shows_walls(self) -> bool:
        """Whether the "grid" has a code for walls, and the "planes" a plane."""
        return self.has_walls

    @property
    def has_walls(self) -> bool:
        """Whether any cell of the board is a wall."""
        return self.open_cells < self.cells

    @property
    def start_length(self) -> int:
        return self.site.start_length

    @property
    def may_reverse(self) -> bool:
        """Whether some action may turn a snake straight back. If none does, even a lone head's heading matters."""
        return self.kwargs["actions"] not in ("relative", "arrows")

    def lengths(self, records: Any) -> Any:
        """The length of the snake in a game's record, or in each of many."""
        return records["points"].astype(np.int64) + self.start_length

    def walls_of(self, slots: Any) -> np.ndarray:
        """bool (len(slots), cells): the walls of the games with these numbers."""
        return self.world.grid[slots, : self.cells] == rules.BLOCK

    def walls(self, i: int) -> tuple[Cell, ...]:
        cells = np.flatnonzero(self.walls_of([i])).tolist() if self.has_walls else []
        return tuple(divmod(cell, self.width) for cell in cells)

    def could_have(self, walls: np.ndarray) -> bool:
        """Whether a game of this batch could have these walls, a bool for each cell."""
        return np.array_equal(walls, self._fixed_walls)

    @property
    def kernels(self) -> Kernels:
        if self.view == "window" and len(self.world.trail):
            return self.kernels_by_view[USUAL_WINDOW if self.kwargs["window"] == USUAL_SIDE else OTHER_WINDOW]
        return self.kernels_by_view[self.view]

    @property
    def winning_length(self) -> int:
        """A game is won when the open cells are full, or the list of food is eaten."""
        listed = len(self.world.listed)
        return min(self.open_cells, listed + self.start_length) if listed else self.open_cells

    def reward_threshold(self, usual: float) -> float | None:
        """1 less than a win pays, if all wins pay alike and no lost game pays as much. A map may allow no win."""
        rewards = Rewards(*(self.kwargs[name] for name in Rewards._fields))
        if rewards.step_reward or self._fixed_walls.any():
            return None
        meals = self.winning_length - self.start_length
        threshold = meals * rewards.food_reward + rewards.win_reward - 1
        best_loss = max(0, (meals - 1) * rewards.food_reward) + max(0, rewards.death_reward)
        return threshold if threshold > best_loss else None

    def follow(self, other: Batch) -> None:
        """The walls, the start's length and the tail's rule come with the games, but the size must be the same."""
        assert isinstance(other, BareSnakeBatch)
        if (other.width, other.height, other.wrap) != (self.width, self.height, self.wrap):
            raise ValueError("a batch can show only games of its own width, height and wrap")
        super().follow(other)
        self.site = self.site._replace(start_length=other.start_length, has_fatal_tail=other.site.has_fatal_tail)
        self.world.setup.start_length, self.world.setup.has_fatal_tail = other.start_length, other.site.has_fatal_tail
        if self.open_cells != other.open_cells:
            self.open_cells = self.world.setup.open_cells = other.open_cells
        if self.world.setup.window != other.world.setup.window:  # Its trail has the margins of its own window.
            sheets, clocks = trail.absent()
            self.world = self.world._replace(trail=sheets, clocks=clocks)

    def snakes(self, chosen: np.ndarray) -> Snakes:
        """The positions of the games with these numbers."""
        count, longest = len(chosen), _most_points(self.world.games, chosen) + self.start_length
        bodies = np.zeros((count, longest), np.int32)
        lengths, foods, headings = np.empty(count, np.int64), np.empty(count, np.int64), np.empty(count, np.int64)
        _read_snakes(self.world, chosen, bodies, lengths, foods, headings)
        return Snakes(bodies, lengths, foods, headings)

    def after_restore(self) -> None:
        if len(self.world.trail):
            _retrace(self.world, 0, self.count)

    def place(self, i: int, body: list[int], food: int, heading: int) -> None:
        """Put game i in a position, which is not checked. Its walls stay."""
        grid, game = self.world.grid[i, : self.cells], self.world.games[i]
        towards_the_head = (self.world.neighbours[body[1:]] == np.array(body[:-1])[:, None]).argmax(axis=1)
        grid[grid != rules.BLOCK] = rules.EMPTY
        grid[body[1:]] = rules.BODY + towards_the_head
        grid[body[0]] = rules.HEAD + heading
        # No observation shows the hunger. It is counted, for as long as the same food is chased.
        meals = len(body) - self.start_length
        chasing = (game.points, game.food) == (meals, food)
        game.hunger = game.hunger + (game.head != body[0]) if chasing else 0
        game.head, game.tail, game.food, game.heading = body[0], body[-1], food, heading
        game.points, game.moves, game.over = meals, 0, food == rules.NO_FOOD
        game.ending = WIN if game.over else PLAYING
        if len(self.world.trail):
            _retrace(self.world, i, i + 1)

    def serve(self, slots: Any, cells: Any) -> None:
        if np.min(cells) < 0 or np.max(cells) >= self.cells:
            raise ValueError("a recorded food does not lie on the board")
        foods = self.world.games["food"]
        foods[slots] = np.where(foods[slots] == rules.NO_FOOD, rules.NO_FOOD, cells)

    def moves(self, slots: np.ndarray) -> np.ndarray:
        """A move is a direction."""
        directions = np.empty((len(slots), self.actions), np.int64)
        _directions(self.world, np.asarray(slots, np.int64), directions)
        return directions

    def by_action(self, slots: np.ndarray, by_direction: np.ndarray) -> np.ndarray:
        """Values of up, right, down and left in these games, as values of the actions that they have."""
        return by_direction[np.arange(len(slots))[:, None], self.moves(slots)]


def _listed_food(food: Iterable[Sequence[int]] | None, walls: np.ndarray) -> list[Cell]:
    if food is None:
        return []
    height, width = walls.shape
    listed = cells_on_board("food", food, width, height)
    if not listed:
        raise ValueError("food is an empty list; leave it out for random food")
    if walled := [cell for cell in listed if walls[cell]]:
        raise ValueError(f"the food at {walled[0]} lies on a wall")
    return listed


@kernel
def _most_points(games: np.ndarray, chosen: np.ndarray) -> int:
    most = 0
    for i in chosen:
        most = max(most, games[i].points)
    return most


@kernel
def _read_snakes(
    world: rules.World,
    chosen: np.ndarray,
    bodies: np.ndarray,
    lengths: np.ndarray,
    foods: np.ndarray,
    headings: np.ndarray,
) -> None:
    for row, i in enumerate(chosen):
        game = world.games[i]
        lengths[row], foods[row], headings[row] = rules.length_of(world, i), game.food, game.heading
        cell = game.tail
        for k in range(lengths[row] - 1, -1, -1):
            bodies[row, k] = cell
            cell = rules.towards_head(world, i, cell)


@kernel
def _retrace(world: rules.World, first: int, last: int) -> None:
    for i in range(first, last):
        trail.retrace(world, i)


@kernel
def _directions(world: rules.World, slots: np.ndarray, directions: np.ndarray) -> None:
    for row, i in enumerate(slots):
        for action in range(world.setup.actions):
            directions[row, action] = rules.direction_of(world, i, action)
