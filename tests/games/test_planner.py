"""The planner's proof, against the exact solver; and its play."""

import itertools

import numba
import numpy as np
import pytest

from snake_agents.games.snake.planner.layout import fixed_cycle, layout_of
from snake_agents.games.snake.planner.planner import SURE, VERSION, Planner
from snake_agents.games.snake.planner.proof import Meal, is_proved, lay_body
from snake_env import solve_snake
from snake_env.core import WIN, stream_of
from snake_env.snake import DOWN, LEFT, RIGHT, UP, SnakeBatch


def begun(count, **kwargs):
    batch = SnakeBatch(count, **kwargs)
    batch.begin([stream_of(seed) for seed in range(count)])
    return batch


def played(count, **kwargs):
    batch = begun(count, **kwargs)
    planner = Planner(batch, count)
    while len(slots := batch.playing()):
        batch.advance_along(slots, *planner.routes(slots, batch.snakes(slots)))
    return batch.records


@pytest.mark.parametrize("wrap", [False, True])
@pytest.mark.slow
def test_it_wins_on_every_shape(wrap):
    for width, height in itertools.product(range(1 if wrap else 2, 12), range(2, 12)):
        endings = played(max(1, 60 // (width * height)), width=width, height=height, wrap=wrap)["ending"]
        assert (endings == WIN).all(), (width, height)


@pytest.mark.parametrize(("width", "height", "wrap"), [(16, 14, False), (15, 15, False), (3, 71, True)])
def test_it_wins_on_large_boards(width, height, wrap):
    assert played(1, width=width, height=height, wrap=wrap)["ending"] == WIN


@pytest.mark.parametrize(("width", "height", "wrap"), [(4, 4, False), (2, 5, False), (3, 3, True), (5, 4, False)])
def test_it_wins_any_list_of_food(width, height, wrap):
    for seed in range(30):
        food = np.random.default_rng(seed).integers((height, width), size=(width * height, 2)).tolist()
        assert played(1, width=width, height=height, wrap=wrap, food=food)["ending"] == WIN, seed


@pytest.mark.parametrize(
    ("width", "height", "wrap"),
    [(4, 4, False), (3, 3, False), (5, 3, False), (3, 4, True), (3, 3, True), (1, 6, False)],
)
def test_whatever_it_calls_safe_has_a_finite_value(width, height, wrap):
    """The positions come from random moves, with the planner's own mixed in to reach long snakes."""
    count, solution, generator = 200, solve_snake(width, height, wrap), np.random.default_rng(0)
    batch = begun(count, width=width, height=height, wrap=wrap)
    planner, claims, refusals = Planner(batch, count), 0, 0
    while len(slots := batch.playing()):
        snakes = batch.snakes(slots)
        costs, exact = planner.costs(slots, snakes), solution.costs_of(snakes)
        assert np.isfinite(exact[costs == SURE]).all()
        claims += (costs == SURE).sum()
        refusals += np.isinf(exact.min(axis=1)).sum()
        at_random = generator.random(costs.shape) + ~batch.masks()[slots]
        strays = generator.random((len(slots), 1)) < 0.4
        moves = np.where(strays, at_random, costs).argmin(axis=1)
        batch.advance_along(slots, moves[:, None], np.ones_like(slots))
    assert refusals
    assert claims > (0 if width == 1 else 1000)


def test_a_plan_is_not_kept_under_another_heading():
    batch = begun(1, width=4, height=4, actions="relative")
    planner, slots = Planner(batch, 1), batch.playing()
    for heading in UP, RIGHT, DOWN, LEFT:
        batch.place(0, [5], 6, heading)
        assert batch.by_action(slots, planner.costs(slots, batch.snakes(slots))).min() == SURE


@numba.njit
def proves(layout, meal, body, entered, route, cycle):
    lay_body(entered, body)
    return is_proved(layout, meal, entered, route, cycle)


def test_the_proof_refuses_a_wrong_route_or_a_wrong_cycle():
    batch = SnakeBatch(1, width=4, height=4)
    cycle = fixed_cycle(batch)

    def accepted(body, food, route, cycle=cycle, wins=False):
        meal, entered = Meal(body[0], RIGHT, len(body), food, wins, False), np.zeros(17, np.int16)
        return proves(layout_of(batch), meal, np.array(body), entered, np.array(route, np.uint8), cycle)

    assert accepted([2, 1, 0], 7, [RIGHT, DOWN])
    assert accepted([2, 1, 0], 6, [DOWN])  # The cycle leaves the body at 2, and comes back to it at 6.
    assert not accepted([2, 1, 0], 7, [DOWN, RIGHT])  # The cycle meets 7 before 6.
    assert not accepted([2, 1, 0], 7, [RIGHT])  # It stops short.
    assert not accepted([2, 1, 0], 7, [], wins=True)
    assert not accepted([2, 1, 0], 7, [UP, DOWN, RIGHT, DOWN])  # A wall.
    assert not accepted([2, 1, 0], 5, [LEFT, DOWN])  # A bite.
    assert not accepted([2, 1, 0], 7, [RIGHT, DOWN], layout_of(batch).rings)  # Four loops are no cycle.


@pytest.mark.parametrize(("side", "games", "most"), [(4, 500, 44), (5, 300, 100), (6, 300, 161), (10, 20, 870)])
@pytest.mark.slow
def test_it_needs_few_moves(side, games, most):
    assert played(games, width=side, height=side)["moves"].mean() < most


def test_its_moves_change_only_with_its_version():
    """Cards and curves record the version, to tell whose moves they were scored against."""
    boards = [(6, 6, False), (7, 5, False), (5, 6, True), (10, 10, False), (16, 14, False)]
    moves = [int(played(1, width=width, height=height, wrap=wrap)["moves"][0]) for width, height, wrap in boards]
    assert (VERSION, moves) == (2, [159, 186, 79, 839, 3305])
