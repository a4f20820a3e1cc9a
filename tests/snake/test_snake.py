from collections import Counter

import gymnasium as gym
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from naive import PLAIN, SNAKE, check_snake_episode, play, snake, snake_move
from scipy import stats

import snake_agents
from snake_env import Ending, SnakeGame


def scores(game, moves):
    return [game.move(move) for move in moves]


def after(moves, width=4, height=4, **kwargs):
    env = snake(width, height, **kwargs)
    result = env.reset(seed=0)
    for move in moves:
        result = env.step("URDL".index(move) if isinstance(move, str) else move)
    return env.unwrapped, result


def test_the_reference_game():
    assert scores(SnakeGame(3, 2, [[1, 2], [0, 1]]), "RDRULUR") == [0, 0, 1, 1, 2, -1, -1]


def test_head_may_enter_the_cell_the_tail_leaves():
    assert scores(SnakeGame(2, 2, [(0, 1), (1, 1), (1, 0)]), "RDLURDL") == [1, 2, 3, 3, 3, 3, 3]
    assert scores(SnakeGame(3, 1, [(0, 1)]), "RLR") == [1, 1, 1]


def test_entering_a_tail_cell_that_holds_food_is_a_bite():
    food = [(0, 1), (0, 0)]
    assert scores(SnakeGame(3, 1, food), "RL") == [1, -1]
    assert after("RL", food=food)[1][4]["ending"] == Ending.SELF


def test_a_huge_board_is_only_as_large_as_its_snake():
    game = SnakeGame(10**9, 10**9, [(10**9 - 1, 0)], wrap=True)
    assert scores(game, "UL") == [1, 1]
    assert game.body == ((10**9 - 1, 10**9 - 1), (10**9 - 1, 0))


@pytest.mark.parametrize(
    ("make", "named"),
    [
        (lambda: SnakeGame(0, 3, []), "width must be at least 1, not 0"),
        (lambda: SnakeGame(3, 2.5, []), "2.5"),
        (lambda: SnakeGame(3, 3, [(3, 0)]), r"\(3, 0\)"),
        (lambda: SnakeGame(3, 3, [1, 2]), "not 1"),
        (lambda: SnakeGame(3, 3, []).move("up"), "'up'"),
        (lambda: snake(1, 1), "1 × 1"),
        (lambda: snake(50_000, 50_000), "4,194,304"),
        (lambda: snake(4, 4, food=[(-1, 0)]), "-1"),
        (lambda: snake(4, 4, food=[]), "empty"),
        (lambda: snake(4, 4, wrap="no"), "'no'"),
        (lambda: snake(5, 4, actions="streets"), "even sides"),
        (lambda: snake(4, 4, observation="rgb"), "'rgb'"),
        (lambda: snake(4, 4, window=4), "odd"),
        (lambda: snake(4, 4, food_reward=float("nan")), "nan"),
        (lambda: gym.make_vec(SNAKE, 10**6, width=1000, height=1000), "limit of 4 GB"),
    ],
)
def test_bad_arguments_are_named(make, named):
    with pytest.raises((ValueError, TypeError), match=named):
        make()


@given(st.integers(1, 5), st.integers(2, 5), st.booleans(), st.booleans(), st.integers(0, 2**32))
def test_the_kernel_plays_like_the_naive_model_and_snake_game(width, height, wrap, listed, seed):
    rng = np.random.default_rng(seed)
    food = rng.integers((height, width), size=(12, 2)).tolist() if listed else None

    def choose(observation, info):
        return rng.integers(4) if rng.random() < 0.02 else rng.choice(np.flatnonzero(info["action_mask"]))

    assert check_snake_episode(snake(width, height, wrap=wrap, food=food), choose, seed) > 0


@pytest.mark.parametrize("view", ["grid", "window", "planes", "features"])
@pytest.mark.parametrize(("width", "height", "wrap"), [(18, 15, False), (3, 2, True), (1, 7, True)])
@pytest.mark.slow
def test_observations_stay_in_their_space_up_to_the_winning_move(view, width, height, wrap):
    env = gym.make_vec(SNAKE, 1, width=width, height=height, wrap=wrap, observation=view, actions="absolute")
    agent, (observation, info) = snake_agents.load("cycle", env), env.reset(seed=1)
    eaten = 0
    while not info["ending"][0]:
        observation, _, terminated, _, info = env.step(agent.predict(observation)[0])
        if info["food_eaten"][0] > eaten:
            eaten += 1
            assert env.observation_space.contains(observation)
    assert (terminated[0], info["ending"][0], eaten) == (True, Ending.WIN, width * height - 1)
    assert env.position[0].food is None


def test_the_grid_holds_the_whole_position():
    _, (observation, *_) = after("RDL", 3, 2, food=[(0, 1), (1, 1), (1, 0), (0, 1), (0, 2)])
    assert observation.dtype == np.uint8
    assert observation.reshape(2, 3).tolist() == [[2, 3 + 9, 0], [8, 4, 0]]


def test_planes_and_features():
    food = [(0, 1), (1, 2)]
    planes = after("R", 3, 2, food=food, observation="planes")[1][0]
    assert planes[:, 0].tolist() == [[1, 1, 0], [0.5, 1, 0], [0, 1, 0], [0, 0, 0]]
    assert planes[:, 1].tolist() == [[0, 0, 0]] * 3 + [[0, 0, 1]]
    assert after("R", 3, 2, food=food, observation="features")[1][0].tolist() == [0, 0, 1, 0, 1, 0, 0, 0, 1, 0, 1]


def test_the_window_turns_to_the_heading():
    seen = after([0], food=[(0, 1), (1, 2)], observation="window", window=3, actions="relative")[1][0]
    assert seen[:9].reshape(3, 3).tolist() == [[1, 0, -1], [1, 1, 0], [1, 1, 0]]
    assert seen[9:18].reshape(3, 3).tolist() == [[-0.5, 0, 0], [-0.5, 1, 0], [-0.5, 0.5, 0]]
    assert seen[18:].tolist() == [1, 0, 0, 0, 0, 1, 2 / 16, 0, 1, 0.5]


def test_a_wrapped_window_repeats_the_board():
    seen = after("", 2, 2, wrap=True, food=[(1, 1)], observation="window", window=5)[1][0]
    assert (seen[:25].reshape(5, 5) == np.tile([[1, 0], [0, -1]], (3, 3))[:5, :5]).all()


@pytest.mark.parametrize(
    ("mode", "actions", "head"),
    [("relative", [0, 1, 2], (1, 2)), ("streets", [0, 1, 0, 0, 1], (2, 3)), ("two-way", [2, 3], (2, 0))],
)
def test_action_modes(mode, actions, head):
    assert after(actions, food=[(3, 0)], actions=mode)[0].position.body == (head,)


def test_a_snake_on_the_streets_always_has_a_move():
    env, rng = snake(4, 6, actions="streets", patience=10**6), np.random.default_rng(0)
    for seed in range(10):
        assert play(env, lambda _: rng.choice(np.flatnonzero(env.unwrapped.action_masks())), seed)[1]["is_success"]


def test_rewards_are_set_by_keyword():
    paid = {"food": [(0, 1), (0, 2)], "food_reward": 2, "win_reward": 10, "death_reward": -5, "step_reward": -0.5}
    assert [after(moves, **paid)[1][1] for moves in ("D", "R", "RR", "U")] == [-0.5, 1.5, 11.5, -5.5]


def test_a_circling_snake_starves():
    _, (_, _, terminated, truncated, info) = after("RDLU" * 25, food=[(3, 3)])
    assert (terminated, truncated, info["ending"]) == (False, True, Ending.STARVED)


def test_food_is_uniform_over_the_few_free_cells():
    env, seen = gym.make_vec(SNAKE, 3000, width=3, height=2, **PLAIN), Counter()
    agent, (observation, info) = snake_agents.load("cycle", env), env.reset(seed=0)
    for _ in range(12):
        before = info["food_eaten"]
        observation, *_, info = env.step(agent.predict(observation)[0])
        for grid in observation[(info["food_eaten"] == 3) & (before == 2)]:
            seen[np.flatnonzero((grid == 0) | (grid == 9)).tolist().index(grid.argmax())] += 1
    assert len(seen) == 2
    assert stats.chisquare(list(seen.values())).pvalue > 0.001


@given(st.booleans(), st.text("URDL", max_size=30), st.lists(st.tuples(st.integers(0, 2), st.integers(0, 3))))
def test_snake_game_plays_like_the_naive_model(wrap, moves, food):
    game, body = SnakeGame(4, 3, food, wrap), ((0, 0),)
    for move in moves:
        if not isinstance(body, str):
            body = snake_move(body, [*food, None][len(body) - 1], "URDL".index(move), 4, 3, wrap)
        assert game.move(move) == (-1 if isinstance(body, str) else len(body) - 1)
