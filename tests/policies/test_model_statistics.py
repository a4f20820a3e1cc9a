"""A model plays under the statistics of its own VecNormalize, or is refused."""

import json
from pathlib import Path

import cloudpickle
import gymnasium as gym
import numpy as np
import pytest
from sb3_contrib import ARS
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.callbacks import CheckpointCallback
from stable_baselines3.common.vec_env import VecFrameStack, VecNormalize

from snake_agents import BatchVecEnv, Scorecard, evaluate, load
from snake_agents.suite.run import train_and_score
from snake_agents.suite.tasks import GAMES_SEED, SNAKE_4X4

SMALL = "snake_env/Snake-4x4-v1"
GAME = ("--game", "Snake-4x4-v1", "--episodes", 8)
SETTINGS = {
    PPO: {"n_steps": 32, "batch_size": 32, "n_epochs": 1},
    DQN: {"buffer_size": 99},
    ARS: {"n_delta": 2, "zero_policy": False},
}


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def trained(games, algorithm=PPO, callback=None):
    return algorithm("MlpPolicy", games, seed=0, **SETTINGS[algorithm]).learn(64, callback)


def play(agent, env):
    return evaluate(agent, env, 8, baselines=[]).to_dict()["replays"]


def play_of_file(cli, *arguments):
    return json.loads(cli("evaluate", *arguments, *GAME, "--baselines", "none", "--json"))["replays"]


@pytest.mark.parametrize("view", ["window", "grid", "features"])
@pytest.mark.parametrize("wrapping", [None, {"norm_obs": False}, {}])
@pytest.mark.parametrize("algorithm", SETTINGS)
def test_a_saved_model_is_refused_just_if_it_needs_statistics_that_it_lacks(algorithm, wrapping, view):
    games = BatchVecEnv(SMALL, 1, observation=view)
    games = games if wrapping is None else VecNormalize(games, **wrapping)
    model, bare = trained(games, algorithm), gym.make(SMALL, observation=view)
    model.save("model.zip")
    assert play(model, bare) == play(model, games)
    for saved in "model.zip", algorithm.load("model.zip"):
        if wrapping == {}:
            with pytest.raises(ValueError, match="statistics are missing"):
                play(saved, bare)
            assert play(saved, games) == play(model, games)
        else:
            assert play(saved, bare) == play(model, games)
            others = VecNormalize(BatchVecEnv(SMALL, 4, observation=view))
            others.reset()
            with pytest.raises(ValueError, match="not trained on observations that VecNormalize"):
                play(saved, others)


def test_a_live_model_gets_its_own_statistics_under_any_others():
    games = VecNormalize(BatchVecEnv(SMALL, 2))
    model = trained(games)
    count = games.obs_rms.count
    by_hand = play(lambda seen: model.predict(games.normalize_obs(seen), deterministic=True)[0], gym.make(SMALL))
    assert by_hand != play(model.policy, gym.make(SMALL))
    for env in gym.make(SMALL), gym.wrappers.RecordEpisodeStatistics(gym.make(SMALL)), VecNormalize(BatchVecEnv(SMALL)):
        assert play(model, env) == by_hand
    assert games.obs_rms.count == count


def test_the_suite_gives_a_model_its_own_statistics():
    def train(env_id, steps, seed):
        return trained(VecNormalize(BatchVecEnv(env_id, 2)))

    task = SNAKE_4X4._replace(games=8)
    _, stored = train_and_score(cloudpickle.dumps(train), task, 0)
    card = Scorecard.from_dict(stored)
    model = train(task.env_id, task.steps, 0)
    assert card.replays == evaluate(model, model.get_env(), 8, GAMES_SEED, baselines=[]).replays


def test_statistics_that_have_seen_no_data_are_refused(cli):
    trained(VecNormalize(BatchVecEnv(SMALL, 2))).save("model.zip")
    new = VecNormalize(BatchVecEnv(SMALL, 2))
    new.save("new.pkl")
    assert "seen no data" in cli("evaluate", "model.zip", *GAME, "--normalize", "new.pkl", fails=True)
    for agent, env in (PPO.load("model.zip", new), gym.make(SMALL)), (lambda seen: 0, new):
        with pytest.raises(ValueError, match="seen no data"):
            play(agent, env)
    new.reset()
    with pytest.raises(ValueError, match="seen no data"):
        play(PPO.load("model.zip"), new)


def test_a_new_normalize_observation_is_refused():
    env = gym.wrappers.NormalizeObservation(gym.make(SMALL))
    model = trained(env)
    assert play(model, env)
    with pytest.raises(ValueError, match="seen no data"):
        play(model, gym.wrappers.NormalizeObservation(gym.make(SMALL)))


def test_statistics_of_rewards_alone_are_taken_only_for_a_model_that_had_them(cli):
    games = VecNormalize(BatchVecEnv(SMALL, 2), norm_obs=False)
    trained(games).save("model.zip")
    games.save("stats.pkl")
    assert play_of_file(cli, "model.zip", "--normalize", "stats.pkl") == play_of_file(cli, "model.zip")
    trained(BatchVecEnv(SMALL, 2)).save("plain.zip")
    assert "leave out" in cli("evaluate", "plain.zip", *GAME, "--normalize", "stats.pkl", fails=True)


def test_a_model_that_was_loaded_with_another_environment_is_not_guessed_at():
    trained(VecNormalize(BatchVecEnv(SMALL, 2))).save("model.zip")
    with pytest.raises(ValueError, match="without env="):
        play(PPO.load("model.zip", gym.make(SMALL)), gym.make(SMALL))


def test_statistics_under_stacked_frames_must_be_given_in_their_place():
    games = VecFrameStack(VecNormalize(BatchVecEnv(SMALL, 2)), 2)
    model = trained(games)
    assert play(model, games)
    for inner in BatchVecEnv(SMALL), VecNormalize(BatchVecEnv(SMALL)):
        with pytest.raises(ValueError, match="same order"):
            play(model, VecFrameStack(inner, 2))


def test_a_checkpoint_gets_the_statistics_of_its_own_step(cli):
    trained(
        VecNormalize(BatchVecEnv(SMALL, 2)), callback=CheckpointCallback(16, "saved", "a_b", save_vecnormalize=True)
    )
    for steps in 32, 64:
        file = f"saved/a_b_{steps}_steps.zip"
        games = VecNormalize.load(f"saved/a_b_vecnormalize_{steps}_steps.pkl", BatchVecEnv(SMALL))
        assert play_of_file(cli, file) == play(file, gym.make(SMALL)) == play(PPO.load(file), games)
        assert np.array_equal(load(file).statistics.obs_rms.mean, games.obs_rms.mean)


def test_a_model_of_rl_zoo_gets_the_statistics_in_its_folder(cli):
    games = VecNormalize(BatchVecEnv(SMALL, 2))
    model = trained(games)
    Path("Snake_1/Snake").mkdir(parents=True)
    Path("Snake_1/Snake/config.yml").touch()
    games.save("Snake_1/Snake/vecnormalize.pkl")
    for name in "Snake_1/Snake.zip", "Snake_1/best_model.zip":
        model.save(name)
        assert play_of_file(cli, name) == play(model, games)
    seen = np.stack([gym.make(SMALL).reset(seed=seed)[0] for seed in range(20)])
    actions, _ = load("Snake_1/Snake.zip").predict(seen, deterministic=True)
    assert np.array_equal(actions, model.predict(games.normalize_obs(seen), deterministic=True)[0])

    model.save("alone.zip")
    assert "alone.zip: the model was trained under" in cli("evaluate", name, "alone.zip", *GAME, fails=True)
    given = ("--normalize", "Snake_1/Snake/vecnormalize.pkl")
    first, second = json.loads(cli("evaluate", name, "alone.zip", *GAME, *given, "--json"))["cards"]
    assert first["replays"] == second["replays"]
