"""The ids: one version of each game, in a form that any library takes."""

import json
import subprocess
import sys

import gymnasium as gym
import numpy as np
import pytest
import torch
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers import NumpyToTorch, vector
from naive import DICE, IDS, RANDOM, SNAKE, V1_IDS
from stable_baselines3 import PPO

import snake_agents
from snake_agents.games.catalogue import GAMES, spec_for
from snake_env import Ending

SMALL = "snake_env/Snake-4x4-v1"
BRIEFLY = {"steps": 256, "games": 8, "rollout": 16, "batch": 64, "checkpoints": 1, "check_games": 2}
every_v1 = pytest.mark.parametrize("env_id", V1_IDS)


@pytest.mark.parametrize("env_id", IDS)
def test_a_withdrawn_id_names_the_one_to_use(env_id):
    with pytest.warns(DeprecationWarning), pytest.raises(gym.error.DeprecatedEnv, match=env_id):
        gym.make(env_id.replace("-v1", "-v0"))
    with pytest.raises(ValueError, match="Snake-v1"):
        spec_for(env_id.replace("-v1", "-v0"), {})


def test_an_id_with_no_version_is_v1():
    with pytest.warns(UserWarning, match="latest"):
        assert gym.make("snake_env/Snake").spec.id == SNAKE


@pytest.mark.parametrize("name", GAMES)
def test_a_short_name_is_its_id_with_the_ids_defaults(name):
    spec = spec_for(name, {})
    assert spec.kwargs == gym.make(spec.env_id).unwrapped._batch.kwargs


def test_an_id_is_known_before_anything_has_imported_the_environments():
    code = "from snake_agents.games.catalogue import spec_class; spec_class('Snake-6x6-v1')"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_baselines_have_all_four_moves_in_snake():
    assert (spec_for("snake", {}).sample.actions, spec_for("snake", {}).plain.sample.actions) == (3, 4)


@every_v1
def test_torch_takes_every_result_single_and_batched(env_id):
    single, batch = NumpyToTorch(gym.make(env_id, patience=2)), vector.NumpyToTorch(gym.make_vec(env_id, 3, patience=2))
    for env, action in (single, torch.tensor(0)), (batch, torch.zeros(3, dtype=torch.int64)):
        env.reset(seed=0)
        env.step(action)
        observation, _, terminated, truncated, info = env.step(action)
        assert all(isinstance(value, torch.Tensor) for value in info.values())
        assert torch.equal(info["ending"] != Ending.PLAYING, torch.as_tensor(terminated | truncated))
        if isinstance(single.observation_space, gym.spaces.Box):
            assert torch.nn.Linear(single.observation_space.shape[0], 2)(observation).isfinite().all()


@every_v1
def test_a_same_step_batch_suits_torchrl(env_id):
    """It makes a tensor of all that it is told, and fills the rows of unfinished games with zeros."""
    env = gym.make_vec(env_id, 3, autoreset_mode=AutoresetMode.SAME_STEP, max_episode_steps=1)
    env.reset(seed=0)
    info = env.step(np.zeros(3, int))[4]
    final_info, final_observations = info.pop("final_info"), info.pop("final_obs")
    for value in *info.values(), *final_info.values(), *final_observations:
        assert len(torch.as_tensor(value).flatten())
    assert env.single_observation_space.contains(np.zeros_like(final_observations[0]))


@pytest.mark.parametrize("env_id", [SMALL, *V1_IDS[-3:]])
def test_a_card_rebuilds_its_environment(env_id):
    env = gym.make(env_id)
    card = snake_agents.evaluate("optimal", env, 5)
    rebuilt = gym.make(card.env_id, **card.env_kwargs)
    assert (rebuilt.observation_space, rebuilt.action_space) == (env.observation_space, env.action_space)
    np.testing.assert_equal(rebuilt.reset(seed=0), env.reset(seed=0))
    assert card.win_rate == 1
    assert "optimal" in str(card)


def test_cards_of_other_games_still_do_not_compare():
    ladders, dice = (snake_agents.evaluate("random", gym.make(env_id), 2) for env_id in (V1_IDS[-3], DICE))
    with pytest.raises(ValueError, match="not comparable"):
        snake_agents.compare({"both": [ladders, dice]})


def test_a_table_scores_exactly():
    env = gym.make("snake_env/SnakesAndLaddersDice-v1")
    card = snake_agents.evaluate(env.unwrapped.optimal_values()[1], env)
    assert (card.env_id, card.score) == (env.spec.id, pytest.approx(1))


@pytest.mark.parametrize(
    ("name", "env_id"), [("snake-6x6", "snake_env/Snake-6x6-v1"), ("ladders-random", RANDOM), ("bfs", RANDOM)]
)
def test_a_built_in_agent_plays_v1(name, env_id):
    env, wins = gym.make(env_id), 0
    agent = snake_agents.load(name, env)
    for seed in range(3):
        observation, info = env.reset(seed=seed)
        while info["ending"] == Ending.PLAYING:
            observation, *_, info = env.step(agent.predict(observation)[0])
        wins += info["ending"] == Ending.WIN
    assert wins == 3


@pytest.mark.parametrize("name", ["bfs", "ladders-random"])
def test_a_float_board_from_elsewhere_is_played_as_it_is_shown(name):
    own, other = gym.make(RANDOM), gym.make_vec(RANDOM, 32)
    own.reset(seed=99)
    boards, _ = other.reset(seed=0)
    expected, _ = snake_agents.load(name, other).predict(boards)
    assert snake_agents.load(name, own).predict(boards)[0].tolist() == expected.tolist()


def test_a_run_keeps_the_version_and_the_size_of_its_id(tmp_path):
    folder = snake_agents.train(SMALL, tmp_path / "run", start_from="snake-6x6", **BRIEFLY)
    stored = json.loads((folder / "run.json").read_text())
    assert (stored["env_id"], stored["env_kwargs"]["width"]) == (SNAKE, 4)
    assert snake_agents.load(folder).env.reset()[1]["ending"] == Ending.PLAYING
    for game in "snake", SMALL:
        snake_agents.train(game, folder, resume=True)
    with pytest.raises(ValueError, match="width 4, not 6"):
        snake_agents.train("snake_env/Snake-6x6-v1", folder, resume=True)


def test_the_callback_scores_a_model_in_the_sb3_batch():
    callback = snake_agents.OracleCallback(gym.make(SMALL), episodes=3)
    PPO("MlpPolicy", snake_agents.BatchVecEnv(SMALL, 4), n_steps=16, n_epochs=1).learn(64, callback)
    assert [point["steps"] for point in callback.curve] == [64]


@pytest.mark.parametrize("name", ["Snake-v1", "Snake-6x6-v1", "Snake-4x4-v1", "SnakeMaze-v0"])
def test_snakes_reward_threshold_is_just_under_the_return_of_a_win(name):
    env = gym.make(f"snake_env/{name}")
    env.reset(seed=0)
    agent, total, terminated = snake_agents.load("cycle", env), 0, False
    while not terminated:
        _, reward, terminated, _, _ = env.step(agent.predict(None)[0])
        total += reward
    assert env.spec.reward_threshold == total - 1


@pytest.mark.parametrize("name", ["SnakesAndLadders-v1", "SnakesAndLaddersRandom-v1", "SnakesAndLaddersDice-v1"])
def test_a_ladders_reward_threshold_is_just_under_the_oracles_return(name):
    env = gym.make(f"snake_env/{name}")
    rolls = snake_agents.evaluate("optimal", env, 500, baselines=[]).oracle["mean_moves"]
    assert 1.02 < -env.spec.reward_threshold / rolls < 1.08
