"""`regrets` at every step, and `questions` in large numbers."""

import gc
import weakref

import gymnasium as gym
import numpy as np

from snake_agents import questions, regrets
from snake_agents.games.snake.prompts import SnakePrompts

SMALL = "snake_env/Snake-4x4-v1"


def test_a_vector_environments_regrets_are_those_of_its_single_games_and_nan_where_one_is_over():
    native, one_by_one = (gym.make_vec(SMALL, 6, mode) for mode in ("vector_entry_point", "sync"))
    rng, ended = np.random.default_rng(0), 0
    for envs in native, one_by_one:
        envs.reset(seed=0)
    for actions in rng.integers(3, size=(20, 6)):
        _, _, terminated, _, _ = native.step(actions)
        one_by_one.step(actions)
        np.testing.assert_array_equal(regrets(native), [regrets(env) for env in one_by_one.envs])
        assert np.isnan(regrets(native)[terminated]).all()
        ended += terminated.sum()
    assert ended


def test_asking_for_regrets_does_not_keep_an_environment_alive():
    env = gym.make(SMALL).unwrapped
    env.reset(seed=0)
    regrets(env)
    alive = weakref.ref(env)
    del env
    gc.collect()
    assert alive() is None


def test_a_position_that_comes_again_gets_no_second_prompt(monkeypatch):
    written, write = [], SnakePrompts.prompt
    monkeypatch.setattr(SnakePrompts, "prompt", lambda *given: written.append(write(*given)) or written[-1])
    asked = questions(gym.make(SMALL), 1500)
    assert len(written) == len(set(written))
    assert (len({each["prompt"] for each in asked}), sum(each["trap"] for each in asked)) == (1500, 750)
