"""The window observation, bit for bit beside the naive model."""

import copy
import pickle

import gymnasium as gym
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from naive import SNAKE, snake_window
from strategies import walls_on

from snake_env.snake import SnakeBatch, bare_batch, trail

MODES = ["absolute", "relative", "streets", "two-way"]


def windows(count=3, **kwargs):
    env = gym.make_vec(SNAKE, count, **{"actions": "absolute"} | kwargs)
    env.reset(seed=0)
    return env


def assert_shows(observations, games):
    for i, seen in enumerate(observations):
        expected = snake_window(games.position(i), int(games.records[i].hunger), games.walls(i), **games.kwargs)
        assert seen.tobytes() == expected.tobytes()


def wander(env, moves, seed=0):
    """Mostly safe moves, so that snakes both grow and die. Yields the observations."""
    rng = np.random.default_rng(seed)
    for _ in range(moves):
        masks = env.action_masks()
        yield env.step((masks + 1.2 * rng.random(masks.shape)).argmax(axis=1))[0]


def check_play(env, moves=40, seed=0):
    for observations in wander(env, moves, seed):
        assert_shows(observations, env._batch)


@st.composite
def games(draw):
    actions = draw(st.sampled_from(MODES))
    width, height = draw(st.integers(1, 7)), draw(st.integers(2, 7))
    if draw(st.booleans()):
        width, height = height, width
    if actions in ("streets", "two-way"):
        width, height = width + width % 2, height + height % 2
    wrap = draw(st.booleans())
    walls = draw(st.just([]) | walls_on(width, height, wrap))
    cells = st.sampled_from([cell for cell in np.ndindex(height, width) if cell not in walls])
    return {
        "walls": walls,
        "width": width,
        "height": height,
        "actions": actions,
        "wrap": wrap,
        "food": draw(st.none() | st.lists(cells, min_size=1, max_size=12)),
        "window": draw(st.sampled_from([3, 5, 7, 9, 11, 17])),
        "patience": draw(st.sampled_from([5, None])),
    }


@given(games(), st.integers(0, 2**32))
def test_the_window_is_that_of_the_naive_model(game, seed):
    check_play(windows(2, **game), 30, seed)


@given(games(), st.sampled_from(["grid", "window"]), st.sampled_from([3, 11]))
def test_a_window_follows_a_batch_with_any_view(game, view, side):
    leader = gym.make_vec(SNAKE, 2, **{**game, "observation": view, "window": side, "actions": "absolute"})
    leader.reset(seed=0)
    follower = SnakeBatch(2, observation="window", **game)
    follower.follow(leader._batch)
    for _ in wander(leader, 15):
        assert_shows(follower.look()[0], follower)


@pytest.mark.parametrize("wrap", [False, True])
@pytest.mark.parametrize(("width", "height"), [(4, 3), (128, 64), (128, 65)])
@pytest.mark.slow
def test_putting_the_clock_back_changes_nothing(width, height, wrap):
    env = windows(width=width, height=height, wrap=wrap, actions="relative", food=[(0, 1), (0, 2), (0, 3), (2, 2)])
    world = env._batch.world
    world.clocks[:] = trail.latest(world) - 10
    env.reset()
    for _ in range(3):
        env.step([0, 0, 0])
    check_play(env)
    assert world.clocks.max() < 50


@pytest.mark.parametrize("height", [64, 65])
@pytest.mark.slow
def test_a_long_snake_can_be_placed_at_the_latest_time(height):
    env = windows(1, width=128, height=height, actions="relative")
    games, rows = env._batch, np.arange(128 * height).reshape(height, 128)
    rows[1::2] = rows[1::2, ::-1]
    path = rows.ravel().tolist()
    games.world.clocks[:] = trail.latest(games.world) - 1
    games.place(0, path[2:], path[0], 3)
    assert_shows(games.look()[0], games)
    check_play(env, 4)


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_goes_its_own_way(duplicate):
    env = windows(width=4, height=4, actions="relative")
    check_play(env)
    check_play(duplicate(env), seed=1)
    check_play(env, seed=2)


def test_the_largest_window():
    check_play(windows(1, width=5, height=3, window=101, wrap=True, actions="relative"), 5)


def test_a_batch_too_large_for_a_trail_shows_the_same(monkeypatch):
    monkeypatch.setattr(bare_batch, "MAX_TRAIL_BYTES", 0)
    env = windows(width=4, height=4, actions="relative")
    assert env._batch.world.trail.size == 0
    check_play(env)
