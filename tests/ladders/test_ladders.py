import math
import pickle

import gymnasium as gym
import naive
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from strategies import boards, dice

import snake_agents
from snake_env import Board, expected_rolls, fewest_rolls, game_length, shortest_route, snakes_and_ladders

CLASSIC = Board.classic()
D6, EFRON = [[1, 2, 3, 4, 5, 6]], [[0, 0, 4, 4, 4, 4], [3] * 6, [2, 2, 2, 2, 6, 6], [1, 1, 1, 5, 5, 5]]


def test_reference_fewest_rolls():
    matrix = np.full((6, 6), -1)
    matrix[5, 1], matrix[3, 1], matrix[3, 4] = 15, 35, 13
    assert Board.from_matrix(matrix) == Board(36, {17: 13}, {2: 15, 14: 35})
    assert fewest_rolls(Board.from_matrix(matrix)) == 4
    assert fewest_rolls(Board.from_matrix([[-1, -1], [-1, 3]])) == 1
    assert fewest_rolls(Board.from_matrix([[1, 1, -1], [1, 1, 1], [-1, 1, 1]])) == -1
    snakes = {16: 6, 46: 25, 49: 11, 62: 19, 64: 60, 74: 53, 89: 68, 92: 88, 95: 75, 99: 80}
    ladders = {2: 38, 7: 14, 8: 31, 15: 26, 21: 42, 28: 84, 36: 44, 51: 67, 71: 91, 78: 98, 87: 94}
    assert snakes_and_ladders(snakes, list(ladders.items()), 100) == 5
    assert fewest_rolls(CLASSIC) == 7


@pytest.mark.parametrize(
    ("choice", "finish", "expected"),
    [
        (D6, "exact", 39.225122308),
        (D6, "overshoot", 35.834938414),
        (D6, "bounce", 43.324597442),
        ([range(1, 16)], "exact", 25.805895),
        ([[1, 2, 3], *D6], "exact", 27.016693),
        (EFRON, "exact", 10.263889),
    ],
)
def test_reference_expected_rolls(choice, finish, expected):
    board = Board(100, CLASSIC.snakes, CLASSIC.ladders, 0, finish)
    assert expected_rolls(board, choice) == pytest.approx(expected, abs=1e-6)


def test_the_length_of_a_game():
    length = game_length(CLASSIC)
    assert (length.median, length.most_likely, length.within(6)) == (32, 22, 0)
    assert sum(1 - length.within(n) for n in range(1200)) == pytest.approx(39.225122308)
    trapped = game_length(Board(3, start=0), [[2, 2, 3]])
    assert (trapped.median, trapped.most_likely, trapped.within(10**9)) == (None, 1, pytest.approx(1 / 3))


@given(boards())
def test_the_route_is_real_and_shortest(board):
    assert fewest_rolls(board) == naive.fewest_rolls(board)
    if route := shortest_route(board):
        moves = zip(route.squares, route.rolls, strict=False)
        assert (board.start, *(naive.ladders_move(board, *move) for move in moves)) == route.squares
        assert route.squares[-1] == board.size


@given(boards(max_size=6), dice)
def test_expected_rolls_is_the_best_of_all_policies(board, choice):
    assert expected_rolls(board, choice) == pytest.approx(naive.expected_rolls(board, choice))


def test_a_trap_counts_only_if_no_die_avoids_it():
    assert expected_rolls(Board(5), [[2, 3]]) == math.inf
    assert expected_rolls(Board(5), [[2, 3], [2]]) == 2


def test_very_long_games_keep_their_digits():
    walls = Board(97, {square: 1 for square in range(2, 97) if square % 6 != 1})
    assert expected_rolls(walls) == pytest.approx(sum(6**k for k in range(1, 17)), rel=1e-9)


def test_a_board_with_many_long_jumps_agrees_with_a_dense_solve():
    rng = np.random.default_rng(0)
    jumps = dict(rng.integers(2, 2000, (800, 2)).tolist())
    board = Board(2000, {a: b for a, b in jumps.items() if b < a}, {a: b for a, b in jumps.items() if b > a})
    chain = np.zeros((2001, 2001))
    for square, roll in np.ndindex(2000, 6):
        chain[square, naive.ladders_move(board, square, roll + 1)] += 1 / 6
    assert expected_rolls(board) == pytest.approx(np.linalg.solve(np.eye(2000) - chain[:-1, :-1], np.ones(2000))[1])


@given(boards(), dice, st.booleans())
def test_the_environments_play_like_the_naive_model(board, choice, chosen):
    kwargs = {"board": board, "patience": 50}
    env = gym.make(naive.LADDERS, **kwargs) if chosen else gym.make(naive.DICE, dice=choice, **kwargs)
    rng = np.random.default_rng(0)
    assert 0 < naive.check_ladders_episode(env, lambda *_: rng.integers(env.action_space.n), 0) <= 50


@pytest.mark.parametrize("discount", [0, 0.9, 1])
@pytest.mark.parametrize("env_id", [naive.LADDERS, naive.DICE])
def test_the_optimal_values_satisfy_bellman_under_p(env_id, discount):
    game = gym.make(env_id).unwrapped
    values, q = game.optimal_values(discount)
    for square, action in np.ndindex(q.shape):
        outcomes = game.P[square][action]
        assert sum(chance for chance, *_ in outcomes) == pytest.approx(1)
        backed_up = sum(p * (reward + discount * values[to] * (not done)) for p, to, reward, done in outcomes)
        assert q[square, action] == pytest.approx(backed_up)


def test_dice_are_fair():
    env = gym.make_vec(naive.DICE, 6000, board=Board(20))
    env.reset(seed=0)
    assert np.mean(env.step(np.zeros(6000, int))[0] == 5) == pytest.approx(2 / 3, abs=0.02)


@given(st.integers(0, 2**70), st.integers(4, 60), st.floats(0, 1))
def test_random_boards_are_solvable_and_are_what_the_environment_shows(seed, size, share):
    snakes = int(size // 2 * share)
    counts = {"size": size, "snakes": snakes, "ladders": size // 2 - snakes}
    board, (observation, _) = Board.random(seed, **counts), gym.make(naive.RANDOM, **counts).reset(seed=seed)
    assert naive.fewest_rolls(board) > 0
    assert (len(board.snakes), len(board.ladders)) == (snakes, counts["ladders"])
    assert observation.tolist() == [1, *({**board.snakes, **board.ladders}.get(k, k) for k in range(1, size + 1))]


def test_random_boards_need_planning():
    assert snake_agents.evaluate("furthest", gym.make(naive.RANDOM), 500).score < 0.8


def test_a_board_is_an_immutable_value():
    with pytest.raises(AttributeError):
        CLASSIC.size = 5
    with pytest.raises(TypeError):
        CLASSIC.snakes[20] = 3
    assert {pickle.loads(pickle.dumps(CLASSIC))} == {CLASSIC}
    assert Board(9, {4: 4}) == Board(9)


@pytest.mark.parametrize(
    ("make", "named"),
    [
        (lambda: Board(0), "not 0"),
        (lambda: Board(10**9), "10,000,000"),
        (lambda: Board(ladders={80: 104}), "80 → 104"),
        (lambda: Board(snakes={5: 9}), "5 → 9 goes up"),
        (lambda: Board(start=2), "not 2"),
        (lambda: Board(finish="stop"), "'stop'"),
        (lambda: Board.random(0, snakes=40, ladders=40), "too many"),
        (lambda: expected_rolls(CLASSIC, [1, 2, 3]), "each die"),
        (lambda: expected_rolls(CLASSIC, [[-1]]), "-1"),
        (lambda: gym.make(naive.DICE, dice=[[]]), "faces"),
        (lambda: gym.make(naive.LADDERS, board=Board(1)), "over before"),
    ],
)
def test_bad_arguments_are_named(make, named):
    with pytest.raises((ValueError, TypeError), match=named):
        make()
