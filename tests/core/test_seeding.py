"""`np_random` decides what happens next, as in Gymnasium's own environments."""

import copy
import pickle

import gymnasium as gym
import numpy as np
import pytest
from naive import DICE

from snake_env.core import inspection

single_and_batch = pytest.mark.parametrize("count", [None, 3], ids=["single", "batch"])


def make(count):
    """A fair die on a board too long to finish, so that every move draws from the stream."""
    game = {"board": {"size": 1000}, "dice": [[1, 2, 3, 4, 5, 6]]}
    return gym.make(DICE, **game) if count is None else gym.make_vec(DICE, count, **game)


def future(env, moves=12):
    action = np.zeros(env.action_space.shape, np.int64)
    return np.array([env.step(action[()])[0] for _ in range(moves)]).T.tolist()


def under_way(count):
    env = make(count)
    env.reset(seed=0)
    future(env, 2)
    return env


def copy_with(env, generator):
    twin = copy.deepcopy(env)
    twin.np_random = generator
    return twin


@single_and_batch
def test_a_new_generator_gives_a_new_future(count):
    env = under_way(count)
    one, same, other = (future(copy_with(env, np.random.default_rng(seed))) for seed in (1, 1, 2))
    assert future(pickle.loads(pickle.dumps(copy_with(env, np.random.default_rng(1))))) == one == same
    original = future(env)
    assert original == future(under_way(count))
    for first, second in (one, other), (one, original):
        assert np.not_equal(first, second).any(axis=-1).all()


@single_and_batch
def test_copies_that_share_a_generator_differ(count):
    env, generator = under_way(count), np.random.default_rng(0)
    first, second = copy_with(env, generator), copy_with(env, generator)
    assert future(first) != future(second)


@single_and_batch
def test_a_new_generator_decides_the_game_after_a_reset(count):
    used, fresh = under_way(count), make(count)
    for env in used, fresh:
        env.np_random = np.random.default_rng(3)
        env.reset()
    assert future(used) == future(fresh)


@single_and_batch
@pytest.mark.parametrize("asked_first", [False, True])
def test_np_random_seed_repeats_an_unseeded_game(count, asked_first):
    env, other = make(count), make(count)
    early = env.np_random_seed if asked_first else None
    env.reset(), other.reset()
    played = future(env, 40)
    assert played != future(other, 40)
    env.reset(seed=early or env.np_random_seed)
    assert future(env, 40) == played


def test_each_game_of_a_batch_knows_its_seed():
    env = make(3)
    env.reset(seed=[None, 7, None])
    seeds, played = env.get_attr("np_random_seed"), future(env)
    assert seeds[1] == 7
    for seed, expected in zip(seeds, played, strict=True):
        single = make(None)
        single.reset(seed=seed)
        assert future(single) == expected


@pytest.mark.parametrize(
    ("count", "released"),
    [(None, [6, 9, 14, 18, 24, 27]), (3, [[5, 7, 8, 11, 12, 15], [4, 10, 11, 17, 23, 29], [6, 7, 8, 12, 16, 17]])],
)
def test_a_generator_given_before_reset_gives_the_released_game(count, released):
    env = make(count)
    env.np_random = np.random.default_rng(5)
    env.reset()
    assert future(env, 6) == released


@single_and_batch
def test_a_copy_of_a_recorded_game_is_not_recorded(count):
    env = make(count)
    inspection.start_tape(env.unwrapped)
    env.reset(seed=0)
    future(env, 2)
    for twin in copy.deepcopy(env), pickle.loads(pickle.dumps(env)):
        twin.np_random = np.random.default_rng(1)
        future(twin)
        assert inspection.stop_tape(twin.unwrapped) == []
    assert future(env) == future(under_way(count))
    assert {len(recording.actions) for recording in inspection.stop_tape(env.unwrapped)} == {14}


def test_a_seed_is_not_a_generator():
    with pytest.raises(TypeError, match="np_random must be a Generator"):
        make(None).np_random = 3
