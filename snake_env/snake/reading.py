"""The way back from an observation to the position, for the views that show all of it."""

from typing import NamedTuple

import numpy as np

from snake_env.snake.bare_batch import BareSnakeBatch
from snake_env.snake.observations import FOOD, FOOD_LIES, HEADED, WALL_PLANE
from snake_env.snake.pixels import BLUE, BRIGHT, cell_side
from snake_env.snake.rules import BLOCK, BODY, EMPTY, HEAD, NO_FOOD, RIGHT, tail_blocks
from snake_env.snake.window import WINDOW_TAIL_AGE


class Reading(NamedTuple):
    body: list[int]  # its cells, head first
    food: int
    heading: int
    walls: np.ndarray  # bool (cells,)


def read_grid(observation: np.ndarray, batch: BareSnakeBatch) -> Reading:
    walls = observation == BLOCK
    observation = np.where(walls, EMPTY, observation)
    foods = np.flatnonzero(observation >= FOOD)
    codes = np.where(observation >= FOOD, observation - FOOD, observation).astype(np.int64)
    heads = np.flatnonzero(codes >= HEAD)
    if len(heads) != 1 or len(foods) > 1:
        raise ValueError("a grid has one head, and one food at most")
    others = np.flatnonzero((codes >= BODY) & (codes < HEAD))
    ahead = batch.world.neighbours[others, codes[others] - BODY]
    behind = dict(zip(ahead.tolist(), others.tolist(), strict=True))
    body = [int(heads[0])]
    while body[-1] in behind:
        body.append(behind.pop(body[-1]))
    if len(body) != np.count_nonzero(codes != EMPTY):
        raise ValueError("the body in the grid does not lead to the head")
    return Reading(body, int(foods[0]) if len(foods) else NO_FOOD, int(codes[body[0]] - HEAD), walls)


def read_planes(observation: np.ndarray, batch: BareSnakeBatch) -> Reading:
    """The planes do not show the heading of a lone head, so it is taken to be as at the start."""
    taken, ages, head, food = observation[:WALL_PLANE].reshape(WALL_PLANE, -1)
    walls = observation[WALL_PLANE].ravel() if len(observation) > WALL_PLANE else np.zeros_like(taken)
    body = np.argsort(-ages, kind="stable")[: np.count_nonzero(ages)]
    steps = batch.world.neighbours[body[1:]] == body[:-1, None]
    marks_are_whole = np.isin([taken, head, food, walls], (0, 1)).all() and head.sum() == 1 and food.sum() <= 1
    if not (marks_are_whole and len(body) == taken.sum() > 0 and head[body[0]] and steps.any(axis=1).all()):
        raise ValueError("the planes do not show a snake")
    if walls[body].any() or (walls * food).any():
        raise ValueError("the planes show the snake or its food on a wall")
    heading = int(steps[0].argmax()) if len(steps) else RIGHT
    return Reading(body.tolist(), int(food.argmax()) if food.any() else NO_FOOD, heading, walls == 1)


READERS = {"grid": read_grid, "planes": read_planes}


def read(observation: np.ndarray, batch: BareSnakeBatch) -> Reading:
    reading = READERS[batch.view](observation, batch)
    if not batch.could_have(reading.walls):
        raise ValueError("the observation shows walls that are not this game's")
    if len(reading.body) < batch.start_length:
        raise ValueError("the observation shows a snake that is shorter than this game's at its start")
    return reading


def _can_be_read(observation: np.ndarray, batch: BareSnakeBatch) -> bool:
    if not batch.observation_space.contains(observation.astype(batch.dtype)):
        return False
    try:
        read(observation, batch)
    except ValueError:
        return False
    return bool((observation == observation.astype(batch.dtype)).all())


def _can_all_be_read(observations: np.ndarray, batch: BareSnakeBatch) -> bool:
    return all(_can_be_read(each, batch) for each in observations)


def _are_windows(observations: np.ndarray, batch: BareSnakeBatch) -> bool:
    side = batch.kwargs["window"]
    kinds, offsets = observations[:, : side * side], observations[:, 2 * side * side : -4]
    has_heads = (kinds[:, side * side // 2] == 1).all()
    are_one_hot = (offsets.sum(axis=1) == 2).all() and (np.count_nonzero(offsets, axis=1) == 2).all()
    return bool(has_heads and are_one_hot and (kinds == np.sign(kinds)).all())


def _are_features(observations: np.ndarray, batch: BareSnakeBatch) -> bool:
    headings = observations[:, HEADED:FOOD_LIES]
    return bool(np.isin(observations, (0, 1)).all() and (headings.sum(axis=1) == 1).all())


def _are_pixels(observations: np.ndarray, batch: BareSnakeBatch) -> bool:
    head_pixels = np.count_nonzero(observations[..., BLUE] == BRIGHT, axis=(1, 2))
    return bool((head_pixels == cell_side(batch.width, batch.height) ** 2).all())


LOOK_RIGHT = {
    "grid": _can_all_be_read,
    "planes": _can_all_be_read,
    "window": _are_windows,
    "features": _are_features,
    "flood": _are_features,
    "pixels": _are_pixels,
}


def free_in_window(observations: np.ndarray, batch: BareSnakeBatch) -> np.ndarray:
    """bool (n, actions): whether each action leads to a cell that is empty, or that a safe tail is leaving."""
    side = batch.kwargs["window"]
    up_right_down_left = side * side // 2 + np.array([-side, 1, side, -1])
    targets = up_right_down_left[batch.world.setup.turns[: batch.actions]]
    kinds, ages = observations[:, targets], observations[:, side * side + targets]
    if tail_blocks(batch.site.has_fatal_tail, eats=False):
        return kinds < 1
    return (kinds < 1) | (ages == observations[:, WINDOW_TAIL_AGE, None])
