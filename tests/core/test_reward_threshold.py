"""A spec's `reward_threshold` is that of its own game, or None."""

import pickle

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.envs.registration import EnvSpec

from snake_env import Board

GAMES = [
    ("Snake-v1", {}, 99),
    ("Snake-v1", {"width": 20, "height": 20}, 399),
    ("Snake-6x6-v1", {"width": 4}, 23),
    ("Snake-4x4-v1", {"observation": "grid", "wrap": True}, 15),
    ("Snake-4x4-v1", {"food_reward": 10, "win_reward": 50}, 199),
    ("Snake-4x4-v1", {"food": [(0, 1), (0, 2)]}, 2),
    ("Snake-4x4-v1", {"win_reward": 0}, None),
    ("Snake-4x4-v1", {"death_reward": 5}, None),
    ("Snake-4x4-v1", {"food_reward": -1}, None),
    ("Snake-4x4-v1", {"step_reward": -0.01}, None),
    ("Snake-v1", {"walls": np.eye(4, dtype=bool) & [False, True, False, False]}, None),
    ("SnakeMaze-v0", {}, 107),
    ("SnakeMaze-v0", {"width": 8, "height": 8, "wall_share": 0.5}, 31),
    ("SnakesAndLadders-v1", {}, -7.35),
    ("SnakesAndLadders-v1", {"board": Board.classic()}, -7.35),
    ("SnakesAndLadders-v1", {"board": Board(30)}, None),
    ("SnakesAndLadders-v1", {"patience": 3}, None),
    ("SnakesAndLaddersDice-v1", {}, -10.8),
    ("SnakesAndLaddersDice-v1", {"dice": [[1, 2]]}, None),
    ("SnakesAndLaddersRandom-v1", {}, -4.6),
    ("SnakesAndLaddersRandom-v1", {"size": 30}, None),
    ("SnakesAndLaddersRandom-v1", {"ladders": 0}, None),
]


@pytest.mark.parametrize(("name", "kwargs", "threshold"), GAMES)
def test_the_threshold_follows_the_arguments(name, kwargs, threshold):
    env_id = f"snake_env/{name}"
    env = gym.make(env_id, **kwargs)
    assert env.spec.reward_threshold == env.unwrapped.spec.reward_threshold == threshold
    assert gym.make_vec(env_id, 2, **kwargs).spec.reward_threshold == threshold
    gymnasiums_own = gym.make_vec(env_id, 2, vectorization_mode="sync", **kwargs)
    assert gymnasiums_own.envs[0].spec.reward_threshold == threshold
    assert gymnasiums_own.spec.reward_threshold == (None if kwargs else threshold)


def test_an_ids_own_threshold_is_that_of_its_game():
    specs = [spec for spec in gym.registry.values() if spec.namespace == "snake_env" and spec.reward_threshold]
    assert len(specs) == 8
    for spec in specs:
        copies = spec, EnvSpec.from_json(spec.to_json()), pickle.loads(pickle.dumps(spec))
        assert {each.reward_threshold for each in copies} == {gym.make(spec.id).spec.reward_threshold}


def test_a_stored_spec_gets_the_threshold_of_its_game():
    spec = gym.make("snake_env/Snake-v1", width=4, height=4).spec
    spec.reward_threshold = 99.0
    assert gym.make(EnvSpec.from_json(spec.to_json())).spec.reward_threshold == 15


def test_a_users_id_keeps_the_users_threshold():
    mine = EnvSpec("MySnake-v0", "snake_env:SnakeEnv", reward_threshold=20)
    assert gym.make(mine).spec.reward_threshold == 20
