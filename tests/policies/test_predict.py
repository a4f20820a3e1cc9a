"""What `predict` acts on."""

import pickle

import gymnasium as gym
import naive
import pytest
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.evaluation import evaluate_policy

from snake_agents import evaluate, load


def moves_of(agent, env, seed, asks=1):
    def act(seen):
        return [agent.predict(seen)[0] for _ in range(asks)][-1]

    return naive.play(env, act, seed)[0]


@pytest.mark.parametrize("size", [6, 7])
def test_asking_the_planner_again_changes_nothing(size):
    env = naive.snake(size, size)
    agent = load("planner", env)
    for seed in range(4):
        assert moves_of(agent, env, seed, asks=2) == moves_of(agent, env, seed)


@pytest.mark.parametrize("observation", ["grid", "planes"])
@pytest.mark.parametrize("name", ["snake-6x6", "planner", "bfs"])
def test_an_agent_plays_a_second_environment_as_it_does_its_own(name, observation):
    own, second = (naive.snake(6, 6, observation=observation) for _ in range(2))
    agent = load(name, own)
    assert moves_of(agent, second, 1) == moves_of(agent, own, 1)


@pytest.mark.parametrize("name", ["snake-6x6", "ladders-random"])
def test_sb3_evaluates_a_shipped_agent_on_its_own_vec_env(name):
    agent = load(name)
    agent.env.reset(seed=0)
    env = make_vec_env(lambda: gym.make(agent.env.spec), 3, seed=0)
    _, lengths = evaluate_policy(agent, env, 3, return_episode_rewards=True)
    assert sorted(lengths) == sorted(moves_of(agent, agent.env, seed) for seed in range(3))


def test_an_observation_that_shows_too_little_is_refused():
    own, second = (naive.snake(6, 6, observation="window") for _ in range(2))
    own.reset(seed=0)
    with pytest.raises(ValueError, match=r"whole position.*load\(name, env\)"):
        load("planner", own).predict(second.reset(seed=1)[0])


def test_none_and_wrapped_observations_mean_the_present_position():
    env = naive.snake(4, 4)
    wrapped = gym.wrappers.NormalizeObservation(env)
    expected = moves_of(load("optimal", env), env, 0)
    assert moves_of(load("optimal", env), wrapped, 0) == moves_of(load("optimal", wrapped), wrapped, 0) == expected
    agent = load("optimal", env)
    assert naive.play(env, lambda seen: agent.predict(None)[0], 0)[0] == expected


def test_masks_are_obeyed():
    env = naive.snake(4, 4, food=[(0, 3)])
    agent, (observation, _) = load("bfs", env), env.reset()
    assert agent.predict(observation, action_masks=env.unwrapped.action_masks())[0] == 1
    assert agent.predict(observation, action_masks=[True, False, True, True])[0] == 2
    with pytest.raises(ValueError, match="action_masks"):
        agent.predict(observation, action_masks=[True])


@pytest.mark.parametrize("name", ["snake-6x6", "planner", "random", "cycle"])
def test_an_agent_can_be_pickled_in_the_middle_of_a_game(name):
    agent = load(name, naive.snake(6, 6))
    agent.env.reset(seed=0)
    agent.env.step(agent.predict(None)[0])
    twin = pickle.loads(pickle.dumps(agent))
    for _ in range(8):
        first, second = (each.env.step(each.predict(None)[0])[0] for each in (agent, twin))
        assert (first == second).all()


def test_a_models_observation_may_be_called_state():
    class Mine:
        def predict(self, state):
            return int(state is None)

    env = gym.make("snake_env/Snake-4x4-v1")
    assert evaluate(Mine(), env, 5).endings == {"wall": 5}
