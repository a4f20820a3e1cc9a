import math

import naive
import numpy as np
import pytest

import snake_agents
from snake_env import solve_snake
from snake_env.snake.solver.bodies import enumerate_bodies
from snake_env.snake.solver.floor import Floor
from snake_env.snake.solver.geometry import geometry_of


@pytest.mark.parametrize(
    ("width", "height", "expected"),
    [(2, 2, 3.833333), (3, 3, 17.526538), (4, 4, 41.860645), (4, 5, 60.075873), (5, 4, 60.075873), (5, 5, 92.804982)],
)
def test_reference_values(width, height, expected):
    assert solve_snake(width, height).expected_moves == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(("width", "height", "bodies"), [(2, 2, 28), (3, 3, 653), (4, 4, 28_512)])
def test_the_classes_hold_every_body_once(width, height, bodies):
    geometry = geometry_of(Floor(width, height, False))
    _, parents, tails, _ = enumerate_bodies(geometry)
    listed = []
    for parent, tail in zip(parents, tails, strict=True):
        listed.append([*(listed[parent] if parent >= 0 else []), tail])
    assert sum(len(np.unique(geometry.images[:, body], axis=0)) for body in listed) == bodies


@pytest.mark.parametrize("wrap", [False, True])
@pytest.mark.parametrize(("width", "height"), [(2, 1), (1, 3), (5, 1), (2, 2), (3, 2), (2, 4)])
def test_values_and_action_values_match_a_naive_solver(width, height, wrap):
    value, cost = naive.snake_optimum(width, height, wrap)
    solution = solve_snake(width, height, wrap)
    assert solution.expected_moves == pytest.approx(value(((0, 0),)))
    if width * height == 1:
        return
    env, rng = naive.snake(width, height, wrap=wrap), np.random.default_rng(0)

    def check(observation):
        body, food, _ = env.unwrapped.position
        expected = []
        for way in range(4):
            moved = naive.snake_move(body, food, way, width, height, wrap)
            expected.append(
                math.inf if isinstance(moved, str) else 1 + (value(moved) if moved[0] == food else cost(moved, food))
            )
        assert solution.action_values(body, food) == pytest.approx(expected, abs=1e-4)
        return rng.choice(np.flatnonzero(env.unwrapped.action_masks()))

    for seed in range(4):
        naive.play(env, check, seed)


@pytest.mark.parametrize(("width", "height", "wrap"), [(4, 4, False), (3, 5, False), (4, 3, True)])
@pytest.mark.slow
def test_the_optimal_agent_averages_the_solvers_value(width, height, wrap):
    card = snake_agents.evaluate("optimal", naive.snake(width, height, wrap=wrap), 2000)
    low, high = card.intervals["mean_moves"]
    assert card.mean_moves == pytest.approx(solve_snake(width, height, wrap).expected_moves, abs=high - low)
    assert (card.win_rate, card.regret["optimal_share"], card.oracle["exact"]) == (1, 1, True)


def test_a_damaged_cache_is_rebuilt(tmp_path, monkeypatch):
    monkeypatch.setenv("SNAKE_ENV_CACHE", str(tmp_path))
    calls = []

    def solve():
        calls.clear()
        return solve_snake(4, 3, progress=lambda *done: calls.append(done)).action_values([(0, 0)], (2, 2)).tolist()

    expected, (path,) = solve(), tmp_path.iterdir()
    assert (solve(), calls) == (expected, [])
    whole = path.read_bytes()
    for damaged in b"", whole[:-50], whole[:2000] + bytes([whole[2000] ^ 1]) + whole[2001:]:
        path.write_bytes(damaged)
        assert solve() == expected
        assert calls


def test_six_by_six_ships_its_value_but_not_its_policy():
    assert solve_snake(6, 6).expected_moves == pytest.approx(152.273664, abs=1e-6)
    with pytest.raises(ValueError, match="planner"):
        snake_agents.load("optimal", naive.snake(6, 6))


def test_refusals():
    for board in (7, 7), (6, 5, True), (10**4, 1):
        with pytest.raises(ValueError, match="use the planner"):
            solve_snake(*board)
    for body, food in ([(0, 0), (1, 1)], (0, 1)), ([(0, 0)], (0, 0)), ([], (0, 0)), ([(0, 2)], (0, 0)):
        with pytest.raises(ValueError, match="body"):
            solve_snake(2, 2).action_values(body, food)
