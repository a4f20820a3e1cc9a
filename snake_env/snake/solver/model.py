"""The exact model of Snake, made by playing every action in every state with the compiled rules."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from snake_env.core.chain import endless_return
from snake_env.core.checks import brief, whole
from snake_env.core.model import ExactModel, board_of
from snake_env.snake import trail
from snake_env.snake.bare_batch import BareSnakeBatch, Position, Snakes
from snake_env.snake.solver.floor import Floor
from snake_env.snake.solver.index import StateIndex, index_of, look_up
from snake_env.snake.solver.states import DIRECTIONS, NumberedStates

MAX_CELLS, MAX_WRAPPED_CELLS = 20, 12
"""These limits count open cells."""
EPISODES_AT_ONCE, CELLS_AT_ONCE = 8192, 2**24
NO_STEP_LIMIT = -1
LAST_DIGIT = 1e-15


class Prospects(NamedTuple):
    """How a policy's games go, from the start."""

    win_chance: float
    endless_chance: float
    moves_to_win: float | None  # The mean over the games that are won, if any are.


class SnakeModel(ExactModel):
    """A state is a body, its food and, where the actions or the observation use it, its heading."""

    def __init__(self, batch: BareSnakeBatch) -> None:
        self._floor, self._board = Floor.at(batch.site), board_of(batch)
        if self._floor.size > (MAX_WRAPPED_CELLS if batch.wrap else MAX_CELLS):
            left_open = f" with {self._floor.size:,} open cells" if self._floor.walls else ""
            raise ValueError(
                f"a {'wrapped ' * batch.wrap}{batch.width} × {batch.height} board{left_open} is too large for an exact "
                f"model: the limit is {MAX_CELLS} cells that are not walls, or {MAX_WRAPPED_CELLS} if wrapped"
            )
        self._kwargs: dict[str, Any] = {**batch.kwargs, "patience": None}
        self._loop_reward = batch.kwargs["step_reward"]
        self._states = NumberedStates(self._batch(1), self._floor)
        lengths = self._states.snakes.lengths
        bounds = np.searchsorted(lengths, np.arange(lengths[0], lengths[-1] + 2)).tolist()
        self._layers = [slice(first, last) for first, last in pairwise(bounds)]
        trimmed = self._floor.trimmed()
        self._play_every_move(trimmed, batch.actions)
        self.start = self._start_chances(trimmed)

    def _batch(self, count: int, **changes: Any) -> BareSnakeBatch:
        batch = BareSnakeBatch(count, **self._kwargs | changes)
        sheets, clocks = trail.absent()  # The window is the same without one.
        batch.world = batch.world._replace(trail=sheets, clocks=clocks)
        return batch

    def _batch_on(self, trimmed: Floor, count: int) -> BareSnakeBatch:
        """The same games on a trimmed floor, where a move is quick to play however large the board is."""
        food = trimmed.places(self._states.listed) or None
        board = {"width": trimmed.width, "height": trimmed.height, "walls": None, "start": None}
        return self._batch(count, observation="grid", food=food, **board | trimmed.site.arguments())

    def _play_every_move(self, floor: Floor, actions: int) -> None:
        states, count = self._states, len(self._states.keys)
        rewards, wins, blocks = [], [], []
        for moves in _in_chunks(np.arange(count * actions), floor):
            batch = self._batch_on(floor, len(moves))
            states.place(batch, floor, moves // actions)
            points_before, outcome = batch.records["points"].copy(), batch.blank()
            batch.kernels.step(batch.world, moves % actions, NO_STEP_LIMIT, outcome)
            rewards.append(outcome.reward)
            wins.append(outcome.success)

            playing = batch.playing()
            first, counts = np.zeros((2, len(moves)), np.int64)
            first[playing], counts[playing] = states.find_games(batch, floor, playing), 1
            fed = playing[outcome.points[playing] > points_before[playing]]
            first[fed], counts[fed] = states.with_any_food(first[fed])
            blocks.append(_even_chances(first, counts, count))
        self.transitions = sparse.vstack(blocks, format="csr")
        self.rewards = np.concatenate(rewards).reshape(count, actions)
        self._wins = np.concatenate(wins).reshape(count, actions)

    def _start_chances(self, floor: Floor) -> np.ndarray:
        batch = self._batch_on(floor, 1)
        batch.begin([0])
        first, counts = self._states.with_any_food(self._states.find_games(batch, floor, batch.playing()))
        return _even_chances(first, counts, len(self.rewards)).toarray()[0]

    def position(self, number: int) -> Position:
        """The position of the state with this number."""
        body, length, food, heading = (column[self._checked_number(number)] for column in self._states.snakes)
        (food_place,) = self._floor.places([food])
        return Position(tuple(self._floor.places(body[:length])), food_place, int(heading))

    def number(self, position: Any) -> int:
        """The number of a `Position`, or of a dict with "body", "food" and, if you like, "heading"."""
        parts = position._asdict() if isinstance(position, Position) else position
        if not isinstance(parts, Mapping) or not {"body", "food"} <= parts.keys() <= set(Position._fields):
            raise TypeError(f"position must be a Position, or a dict of body, food and heading, not {brief(position)}")
        if parts["food"] is None:
            raise ValueError("a position with no food has no state, since that game is won")
        body = self._floor.checked_numbers("body", parts["body"])
        food = self._floor.checked_numbers("food", [parts["food"]])
        states, bodies = self._states, np.array([body])
        whole("the length of the body", len(body), *states.snakes.lengths[[0, -1]].tolist())
        heading = parts.get("heading")
        heading = states.usual_headings(bodies)[0] if heading is None else whole("heading", heading, 0, DIRECTIONS - 1)
        number = int(states.find(Snakes(bodies, np.array([len(body)]), np.array(food), np.array([heading])))[0])

        found = self.position(number)
        if [*found.body, found.food] != self._floor.places(body + food):
            raise ValueError(_no_state(position))
        if states.has_heading and found.heading != heading:
            raise ValueError(_no_state(position))
        return number

    @cached_property
    def _index(self) -> StateIndex:
        return index_of(self._states, self._floor)

    def _numbers(self, batch: BareSnakeBatch) -> np.ndarray:
        numbers = np.empty(batch.count, np.int64)
        look_up(self._index, batch.world, numbers)
        return numbers

    def _observe(self, numbers: np.ndarray) -> np.ndarray:
        sample = self._batch(1)
        observations = np.empty((len(numbers), *sample.shape), sample.dtype)
        for rows in _in_chunks(np.arange(len(numbers)), self._floor):
            batch = self._batch(len(rows))
            self._states.place(batch, self._floor, numbers[rows])
            observations[rows] = batch.look()[0]
        return observations

    def _best_values(self, discount: float) -> np.ndarray:
        values = np.zeros(len(self.start))
        for layer in reversed(self._layers):
            values[layer] = self._best_in_layer(layer, values, discount)
        return values

    def _best_in_layer(self, layer: slice, later_values: np.ndarray, discount: float) -> np.ndarray:
        """Value iteration, started from the value of circling for ever.

        Between meals nothing is left to chance, and every move pays the same. So the best play either circles
        for ever or repeats no position, and the values are exact after as many rounds as its longest route has moves.
        """
        rows, rewards = self._rows_of(layer), self.rewards[layer]
        staying = rows[:, layer]
        on_leaving = rewards.ravel() + discount * (rows @ later_values)
        values = np.full(len(rewards), endless_return(self._loop_reward, discount))
        while True:
            by_action = (on_leaving + discount * (staying @ values)).reshape(rewards.shape)
            before, values = values, np.ascontiguousarray(by_action.T).max(axis=0)  # Quicker than along short rows.
            if np.allclose(values, before, rtol=LAST_DIGIT, atol=0):
                return values

    def prospects(self, chances: np.ndarray) -> Prospects:
        """How the games of the policy with these chances go. A game that never ends is not won."""
        chances = self._checked_chances(chances)

        def total(counted: np.ndarray) -> np.ndarray:
            return self._expected_sum(chances, counted, discount=1.0, loop=0.0)

        ends = self.transitions.getnnz(axis=1).reshape(chances.shape) == 0
        endless_chance = 1 - self.start @ total(ends)
        win_chances = total(self._wins)
        win_chance = self.start @ win_chances
        # A move counts as one of a won game with the chance that the game is won after it.
        won_moves = self.start @ total(self._action_values(win_chances, self._wins, 1.0))
        moves_to_win = float(won_moves / win_chance) if win_chance > 0 else None
        return Prospects(float(np.clip(win_chance, 0, 1)), float(np.clip(endless_chance, 0, 1)), moves_to_win)


def _no_state(position: Any) -> str:
    return (
        f"{brief(position)} is no position of this game: the body must be a chain of distinct cells, "
        "headed away from its neck, and the food must be on a free cell, or be the next on the list"
    )


def _in_chunks(numbers: np.ndarray, floor: Floor) -> Iterator[np.ndarray]:
    at_once = min(EPISODES_AT_ONCE, CELLS_AT_ONCE // (floor.width * floor.height))
    for first in range(0, len(numbers), at_once):
        yield numbers[first : first + at_once]


def _even_chances(first: np.ndarray, counts: np.ndarray, states: int) -> Any:
    """A CSR matrix whose row k shares a chance of 1 among `counts[k]` states, from `first[k]` on."""
    row_starts = np.append(0, np.cumsum(counts))
    columns = np.arange(row_starts[-1]) + np.repeat(first - row_starts[:-1], counts)
    return sparse.csr_matrix((1 / np.repeat(counts, counts), columns, row_starts), shape=(len(first), states))
