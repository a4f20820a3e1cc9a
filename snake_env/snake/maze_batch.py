"""A batch of mazes: Snake, among new walls in each episode."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from snake_env.core.checks import brief, items, real, whole
from snake_env.core.compile import kernel
from snake_env.core.options import Start, stream_option
from snake_env.snake import maze, rules, starts, trail
from snake_env.snake.bare_batch import Rewards, kernels_by_view
from snake_env.snake.batch import SnakeBatch
from snake_env.snake.reading import Reading
from snake_env.snake.walls import Site, cut_off, is_fatal, is_whole_blocks

MOST_LEVELS = 2**31
"""The most that a range may hold. `levels=None` is this many, from 0."""
LAST_LEVEL = 2**63 - 1
UNKNOWN_LEVEL = -1
LEVEL = np.dtype("<i8")


class MazeBatch(SnakeBatch):
    env_id = "snake_env/SnakeMaze-v0"
    start_options = (*SnakeBatch.start_options, "level", "stream")
    extra_columns = maze.LEVEL_BYTES
    kernels_by_view = kernels_by_view(maze.begin, maze.begin_with_trail)

    def __init__(
        self,
        count: int,
        *,
        width: int = 12,
        height: int = 12,
        wall_share: float = 0.25,
        levels: Sequence[int] | None = None,
        tail: str = "safe",
        observation: str = "window",
        actions: str = "relative",
        window: int = 11,
        patience: int | None = None,
        food_reward: float = 1.0,
        death_reward: float = -1.0,
        win_reward: float = 1.0,
        step_reward: float = 0.0,
    ) -> None:
        width, height = whole("width", width, 2, maze.MAX_SIDE), whole("height", height, 2, maze.MAX_SIDE)
        if width % 2 or height % 2:
            raise ValueError(f"a maze is made of 2 × 2 blocks, so it needs even sides, not {width} × {height}")
        wall_share = real("wall_share", wall_share, 0, maze.MAX_WALL_SHARE)
        self._walled_blocks = round(wall_share * (width * height // 4))
        first_level, level_count = (0, MOST_LEVELS) if levels is None else _checked_levels(levels)
        is_any_level = (first_level, level_count) == (0, MOST_LEVELS)
        self.kwargs = {"wall_share": wall_share, "levels": None if is_any_level else [first_level, level_count]}
        no_fixed_walls = Site(np.zeros((height, width), np.bool_), wrap=False, start=0, has_fatal_tail=is_fatal(tail))
        self.kwargs |= no_fixed_walls.arguments()
        open_cells = width * height - 4 * self._walled_blocks
        rewards = Rewards(food_reward, death_reward, win_reward, step_reward)
        self._set_up(count, no_fixed_walls, open_cells, observation, actions, window, patience, rewards)
        self.world.setup.first_level, self.world.setup.level_count = first_level, level_count

    def _shows_walls(self) -> bool:
        """Even with no walls, so that every `wall_share` has the same spaces."""
        return True

    def levels_of(self, slots: Any) -> np.ndarray:
        """int64 (len(slots),): the levels of the games with these numbers."""
        return _levels(self.world.grid)[slots]

    def could_have(self, walls: np.ndarray) -> bool:
        are_blocks = is_whole_blocks(walls.reshape(self.height, self.width))
        is_right_share = np.count_nonzero(~walls) == self.open_cells
        return bool(are_blocks and is_right_share and not walls[0] and not len(cut_off(walls, self.world.neighbours)))

    def _take(self, i: int, reading: Reading) -> None:
        self._set_maze(i, reading.walls, UNKNOWN_LEVEL)
        super()._take(i, reading)

    def _set_maze(self, i: int, walls: np.ndarray, level: int) -> None:
        """This leaves game i with no snake, so `place` must follow."""
        self.world.grid[i, : self.cells] = np.where(walls, rules.BLOCK, rules.EMPTY)
        _levels(self.world.grid)[i] = level
        if len(self.world.trail):
            _stamp_blocks(self.world, i, i + 1)

    def _start_from(self, options: dict[str, Any]) -> Start:
        level = self._level_in(options)
        rest = {name: value for name, value in options.items() if name not in ("level", "stream")}
        if level is None:
            return starts.start_from(self, rest, None)
        walls = self._walls_at(np.array([level], np.int64))[0]
        try:
            put_snake = starts.start_from(self, rest or {"body": [(0, 0)]}, walls)
        except ValueError as error:
            if "level" in options or "stream" not in options:
                raise
            raise ValueError(f"{error}; a turning point that has no level needs the `levels` of its card") from None

        def start(i: int) -> None:
            self._set_maze(i, walls, level)
            put_snake(i)

        return start

    def _level_in(self, options: dict[str, Any]) -> int | None:
        """The level that these options of `reset` are sure to give. An older blunder has only a stream."""
        if "level" in options:
            return whole("level", options["level"], 0, LAST_LEVEL)
        if "stream" in options:
            dealer = MazeBatch(1, **self.kwargs)
            dealer.begin([stream_option(options["stream"])])
            return int(dealer.levels_of([0])[0])
        return int(self.world.setup.first_level) if self.world.setup.level_count == 1 else None

    def _walls_at(self, levels: np.ndarray) -> np.ndarray:
        """bool (len(levels), cells)."""
        grids = np.empty((len(levels), self.world.grid.shape[1]), np.uint8)
        _build_walls(self.world.setup, levels, grids)
        return grids[:, : self.cells] == rules.BLOCK

    def identity(self) -> Any:
        """A state carries its level, so it fits whatever `levels` a batch draws from."""
        return [self.width, self.height, self._walled_blocks, *self.site.arguments().values()]

    def first_impossible(self, games: np.ndarray, boards: np.ndarray) -> int | None:
        has_no_level = _levels(boards) < 0
        return int(has_no_level.argmax()) if has_no_level.any() else super().first_impossible(games, boards)

    def _walls_due(self, boards: np.ndarray) -> np.ndarray:
        return self._walls_at(_levels(boards).copy())

    def after_restore(self) -> None:
        if len(self.world.trail):
            _stamp_blocks(self.world, 0, self.count)
        super().after_restore()

    def exact_model(self) -> Any:
        raise ValueError("a new maze each game has no exact model; pass one as `walls` to Snake-v1")


def _checked_levels(levels: Any) -> tuple[int, int]:
    if isinstance(levels, range | set | int):
        raise TypeError(f"levels must be (first, count), as in (0, 100) for levels 0 to 99, not {brief(levels)}")
    first, count = items("levels, which is (first, count),", levels, 2)
    count = whole("the count of levels", count, 1, MOST_LEVELS)
    return whole("the first of the levels", first, 0, LAST_LEVEL - count + 1), count


def _levels(grids: np.ndarray) -> np.ndarray:
    """A view of the level in each row."""
    return grids[:, -maze.LEVEL_BYTES :].view(LEVEL)[:, 0]


@kernel
def _build_walls(setup: Any, levels: np.ndarray, grids: np.ndarray) -> None:
    for i in range(len(levels)):
        maze.build_walls(setup, levels[i], grids[i])


@kernel
def _stamp_blocks(world: rules.World, first: int, last: int) -> None:
    for i in range(first, last):
        trail.stamp_blocks(world, i)
