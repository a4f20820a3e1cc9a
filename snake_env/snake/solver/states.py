"""Every position of a small Snake board, numbered from the shortest snakes to the longest."""

import numpy as np

from snake_env.core.loop import PLAYING
from snake_env.snake.bare_batch import BareSnakeBatch, Snakes
from snake_env.snake.rules import BODY, EMPTY, HEAD, RIGHT
from snake_env.snake.solver.floor import Floor

DIRECTIONS, DIRECTION_BITS = 4, 2
VIEWS_WITH_HEADING = ("grid", "features", "flood", "pixels")


class NumberedStates:
    """The positions in which a move can be made.

    Each has a *key*, a whole number, and they are numbered in the order of their keys. A key starts with the
    length and ends with the food, so the states that differ only in their food are neighbours.
    Except in a batch, a cell goes by its number on the `Floor`.
    """

    def __init__(self, unplayed: BareSnakeBatch, floor: Floor) -> None:
        world = unplayed.world
        self.cells, self.neighbours, self.listed = floor.size, floor.neighbours, floor.numbers(world.listed)
        self.is_open = np.arange(self.cells + 1) < self.cells
        self.has_heading = not unplayed.may_reverse or unplayed.view in VIEWS_WITH_HEADING
        # On a wrapped board with a side of 2, two directions lead to one cell. This has the first.
        self.direction_to = np.zeros((self.cells, self.cells + 1), np.int64)
        for direction in reversed(range(DIRECTIONS)):
            self.direction_to[np.arange(self.cells), self.neighbours[:, direction]] = direction

        found = self._enumerate(unplayed.start_length, unplayed.winning_length - 1)
        keys = self._keys_of(found)
        order = np.argsort(keys)
        self.snakes, self.keys = found.rows(order), keys[order]

    def _enumerate(self, shortest: int, longest: int) -> Snakes:
        bodies, layers = np.flatnonzero(self.is_open).astype(np.uint8)[:, None], []
        for length in range(1, longest + 1):
            is_free = np.tile(self.is_open, (len(bodies), 1))
            np.put_along_axis(is_free, bodies, False, axis=1)
            if length >= shortest:
                can_hold_food = is_free
                if len(self.listed):
                    can_hold_food = np.arange(self.cells + 1) == self.listed[length - shortest]
                body, heading, food = np.nonzero(self._headings(bodies)[:, :, None] & can_hold_food[..., None, :])
                padded = np.pad(bodies[body], ((0, 0), (0, longest - length)))
                layers.append((padded, np.full(len(body), length), food, heading))
            bodies = self._one_longer(bodies, is_free)
        return Snakes(*(np.concatenate(column) for column in zip(*layers, strict=True)))

    def _one_longer(self, bodies: np.ndarray, is_free: np.ndarray) -> np.ndarray:
        beside_tail = np.zeros_like(is_free)
        np.put_along_axis(beside_tail, self.neighbours[bodies[:, -1]], True, axis=1)
        body, tail = np.nonzero(beside_tail & is_free)
        return np.column_stack([bodies[body], tail.astype(np.uint8)])

    def _headings(self, bodies: np.ndarray) -> np.ndarray:
        """bool (bodies, 4): the headings that each of these bodies of one length has a state for."""
        if not self.has_heading:
            return self.usual_headings(bodies)[:, None] == np.arange(DIRECTIONS)
        if bodies.shape[1] == 1:
            return np.ones((len(bodies), DIRECTIONS), np.bool_)
        return self.neighbours[bodies[:, 1]] == bodies[:, :1]

    def usual_headings(self, bodies: np.ndarray) -> np.ndarray:
        """Away from the neck, and for a lone head as at the start."""
        if bodies.shape[1] == 1:
            return np.full(len(bodies), RIGHT)
        return self.direction_to[bodies[:, 1], bodies[:, 0]]

    def _keys_of(self, snakes: Snakes) -> np.ndarray:
        bodies, lengths, foods, headings = snakes
        # NumPy 1's usual integer has only 32 bits on Windows.
        keys = (lengths.astype(np.int64) * self.cells + bodies[:, 0]) << (DIRECTION_BITS * self.cells)
        for k in range(1, bodies.shape[1]):
            directions = self.direction_to[bodies[:, k], bodies[:, k - 1]]
            keys += np.where(k < lengths, directions << (DIRECTION_BITS * k), 0)
        if self.has_heading:
            keys += headings
        return keys * self.cells + foods

    def find(self, snakes: Snakes) -> np.ndarray:
        """The number of each position. One that is no state gets the number of some other."""
        return np.searchsorted(self.keys, self._keys_of(snakes)).clip(max=len(self.keys) - 1)

    def find_games(self, batch: BareSnakeBatch, floor: Floor, slots: np.ndarray) -> np.ndarray:
        """The number of each of these games of a batch on this floor."""
        bodies, lengths, foods, headings = batch.snakes(slots)
        return self.find(Snakes(floor.numbers(bodies), lengths, floor.numbers(foods), headings))

    def with_any_food(self, numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each state, the first of those that differ from it only in their food, and how many they are."""
        lowest_keys = self.keys[numbers] - self.snakes.foods[numbers]
        first = np.searchsorted(self.keys, lowest_keys)
        return first, np.searchsorted(self.keys, lowest_keys + self.cells) - first

    def place(self, batch: BareSnakeBatch, floor: Floor, numbers: np.ndarray) -> None:
        """Put each game of a batch on this floor in the state with its number. The batch must keep no trail."""
        bodies, lengths, foods, headings = self.snakes.rows(numbers)
        grid, games, slots = batch.world.grid, batch.world.games, np.arange(batch.count)
        cells = floor.cells[bodies]
        grid[:, floor.cells] = EMPTY
        grid[slots, cells[:, 0]] = HEAD + headings
        for k in range(1, lengths.max()):
            long = np.flatnonzero(lengths > k)
            towards_the_head = headings[long] if k == 1 else self.direction_to[bodies[long, k], bodies[long, k - 1]]
            grid[long, cells[long, k]] = BODY + towards_the_head
        games["head"], games["tail"] = cells[:, 0], cells[slots, lengths - 1]
        games["food"], games["heading"], games["points"] = floor.cells[foods], headings, lengths - batch.start_length
        games["hunger"], games["moves"], games["ending"], games["over"] = 0, 0, PLAYING, False
