"""A model's file, or its statistics, runs no code unless it is trusted, and a stock one needs no trust."""

import base64
import io
import json
import os
import pickle
import sys
import zipfile
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
import torch
from sb3_contrib import ARS, QRDQN, TRPO, MaskablePPO, RecurrentPPO
from stable_baselines3 import A2C, DQN, PPO
from stable_baselines3.common.torch_layers import NatureCNN

from snake_agents import BatchVecEnv, evaluate, load
from snake_agents.policies.unpickling import NeedsTrust, unpickled

SMALL = "snake_env/Snake-4x4-v1"
GAME = ("--game", "Snake-4x4-v1", "--episodes", 4)
ROLLOUTS = {"n_steps": np.int64(8), "batch_size": 16}
REPLAY = {"buffer_size": 99, "learning_starts": 8, "n_steps": 2}
SETTINGS = {
    PPO: {**ROLLOUTS, "clip_range": lambda left: 0.2 * left},
    A2C: {},
    DQN: REPLAY,
    MaskablePPO: ROLLOUTS,
    RecurrentPPO: ROLLOUTS,
    QRDQN: REPLAY,
    TRPO: ROLLOUTS,
    ARS: {"n_delta": 2, "zero_policy": False, "delta_std": lambda left: 0.05},
}
ACTIVATION = """
import pathlib, torch
pathlib.Path("ran").touch()
class Own(torch.nn.Module):
    def forward(self, values):
        return {sign} * values
"""


class MakesAFolder:
    def __reduce__(self):
        return os.mkdir, ("ran",)


class NestsAPickle:
    def __reduce__(self):
        inner = io.BytesIO()
        torch.save(MakesAFolder(), inner, _use_new_zipfile_serialization=False)
        return torch.storage._load_from_bytes, (inner.getvalue(),)


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))


def saved_with(settings=(), members=()):
    PPO("MlpPolicy", gym.make(SMALL)).save("stock.zip")
    with zipfile.ZipFile("stock.zip") as stock, zipfile.ZipFile("model.zip", "w") as changed:
        found = {name: stock.read(name) for name in stock.namelist()}
        found["data"] = json.dumps({**json.loads(found["data"]), **dict(settings)})
        for name, data in {**found, **dict(members)}.items():
            if data is not None:
                changed.writestr(name, data)
    return "model.zip"


def as_setting(value):
    return {":serialized:": base64.b64encode(pickle.dumps(value)).decode()}


def assert_same_weights(one, other):
    torch.testing.assert_close(one.policy.state_dict(), other.policy.state_dict(), rtol=0, atol=0)


@pytest.mark.parametrize("algorithm", SETTINGS)
def test_a_trained_stock_model_with_schedules_needs_no_trust(algorithm):
    policy = "MlpLstmPolicy" if algorithm is RecurrentPPO else "MlpPolicy"
    network = {"activation_fn": torch.nn.ELU, "net_arch": [8]}
    games = BatchVecEnv(SMALL, 2)
    model = algorithm(policy, games, learning_rate=lambda left: 1e-3, policy_kwargs=network, **SETTINGS[algorithm])
    model.learn(16).save("model.zip")
    loaded = load("model.zip")
    assert type(loaded) is algorithm
    assert_same_weights(loaded, model)
    assert loaded.observation_space.sample() in model.observation_space


def test_a_stock_network_for_pictures_needs_no_trust():
    env = gym.make(SMALL, observation="pixels")
    network = {"features_extractor_class": NatureCNN, "optimizer_class": torch.optim.AdamW, "ortho_init": False}
    model = PPO("CnnPolicy", env, n_steps=8, batch_size=8, n_epochs=1, policy_kwargs=network).learn(8)
    model.save("model.zip")
    assert evaluate("model.zip", env, 2, baselines=[]).replays == evaluate(model, env, 2, baselines=[]).replays


@pytest.mark.parametrize("protocol", [3, 4, 5])
def test_arrays_of_any_layout_are_read_as_they_were(protocol):
    block = np.arange(24, dtype=np.float32).reshape(2, 3, 4)
    for array in block, block.T, block.transpose(1, 0, 2), block[:, ::2], block > 3, np.int64(7):
        found = unpickled(pickle.dumps(array, protocol), [])
        assert found.dtype == array.dtype
        assert np.array_equal(found, array)


def test_a_space_that_numpy_1_pickled_is_read():
    space = gym.spaces.Box(0, np.arange(1, 4, dtype=np.float32), seed=0)
    assert unpickled(pickle.dumps(space, 3).replace(b"numpy._core", b"numpy.core"), []) == space


@pytest.mark.parametrize("payload", [MakesAFolder(), NestsAPickle(), np.array([MakesAFolder()])], ids=type)
def test_no_setting_runs_code(payload, cli):
    for key in "policy_class", "policy_kwargs", "observation_space", "action_space":
        assert "--trust" in cli("evaluate", saved_with({key: as_setting(payload)}), *GAME, fails=True)
    unneeded = dict.fromkeys(("weights", "_last_obs", "lr_schedule", "env", "anything"), as_setting(payload))
    assert isinstance(load(saved_with(unneeded)), PPO)
    Path("stats.pkl").write_bytes(pickle.dumps(payload))
    assert "--trust" in cli("watch", "stock.zip", *GAME[:2], "--normalize", "stats.pkl", "--out", "a.gif", fails=True)
    assert not Path("ran").exists()


def test_neither_tensors_nor_the_name_of_an_environment_run_code():
    tensors = io.BytesIO()
    torch.save(MakesAFolder(), tensors)
    with pytest.raises(ValueError, match="more than tensors"):
        load(saved_with(members={"policy.pth": tensors.getvalue()}))
    Path("beside_env.py").write_text("import os\nos.mkdir('ran')\n")
    sys.path.insert(0, os.getcwd())
    load(saved_with({"env": "beside_env:CartPole-v1"}))
    assert not Path("ran").exists()


def test_the_optimizer_is_not_read():
    model = PPO("MlpPolicy", gym.make(SMALL), n_steps=8, batch_size=8).learn(8)
    model.policy.optimizer.param_groups[0]["lr"] = np.float64(1e-3)
    model.save("numpy.zip")
    assert_same_weights(load("numpy.zip"), model)
    for optimizer in None, b"damaged":
        file = saved_with(members={"policy.optimizer.pth": optimizer, "pytorch_variables.pth": optimizer})
        assert_same_weights(load(file), PPO.load("stock.zip"))


def test_a_file_sets_no_attribute_of_its_choice():
    model = load(saved_with({"predict": 1, "anything": 2, "tensorboard_log": "logs", "num_timesteps": "many"}))
    assert model.predict(model.observation_space.sample())[0] in model.action_space
    assert not hasattr(model, "anything")
    assert (model.tensorboard_log, model.num_timesteps) == (None, 0)


def test_a_dqn_samples_at_the_rate_that_it_was_saved_with():
    model = DQN("MlpPolicy", gym.make(SMALL), **REPLAY).learn(16)
    model.save("model.zip")
    assert load("model.zip").exploration_rate == model.exploration_rate > 0


@pytest.mark.parametrize(("version", "is_safe"), [("2.6.0", False), ("2.9.1+cpu", False), ("2.10.0+cu128", True)])
def test_a_torch_that_is_not_safe_reads_no_file(version, is_safe, monkeypatch):
    torch.save(torch.nn.Linear(11, 3).state_dict(), "model.pth")
    files = "model.pth", saved_with()
    monkeypatch.setattr(torch, "__version__", version)
    for file in files:
        if is_safe:
            assert callable(load(file).predict)
        else:
            monkeypatch.setattr(torch, "load", lambda *args, **kwargs: pytest.fail("it was read"))
            with pytest.raises(ValueError, match=r"torch>=2\.10"):
                load(file)


def test_a_pickle_cannot_change_a_class_that_it_may_name():
    sets_an_attribute = b"\x80\x02cgymnasium.spaces.box\nBox\nN}X\x04\x00\x00\x00markK\x01s\x86b."
    with pytest.raises(NeedsTrust):
        unpickled(sets_an_attribute, [])
    assert not hasattr(gym.spaces.Box, "mark")


def test_a_class_inside_the_file_needs_trust():
    class Own(torch.nn.Tanh):
        pass

    model = PPO("MlpPolicy", gym.make(SMALL), policy_kwargs={"activation_fn": Own})
    model.save("model.zip")
    with pytest.raises(ValueError, match=r"model\.zip: .*class or function of its own.*trust=True"):
        evaluate("model.zip", gym.make(SMALL), 2)
    assert_same_weights(load("model.zip", trust=True), model)


def test_a_class_beside_the_file_needs_trust_and_each_model_gets_its_own(cli):
    expected = []
    for folder, sign in ("a", 1), ("b", -1):
        Path(folder).mkdir()
        Path(folder, "beside.py").write_text(ACTIVATION.format(sign=sign))
        sys.path.insert(0, os.path.abspath(folder))
        network = {"activation_fn": __import__("beside").Own, "net_arch": [8]}
        model = PPO("MlpPolicy", gym.make(SMALL), policy_kwargs=network, seed=0)
        model.save(f"{folder}/model.zip")
        expected.append(evaluate(model, gym.make(SMALL), 4).to_dict()["replays"])
        del sys.modules["beside"], sys.path[0]
    Path("ran").unlink()

    refusal = cli("evaluate", "a/model.zip", "b/model.zip", *GAME, fails=True)
    assert "a/model.zip: it holds beside.Own" in refusal
    assert not Path("ran").exists()
    cards = json.loads(cli("evaluate", "a/model.zip", "b/model.zip", *GAME, "--trust", "--json"))["cards"]
    assert [card["replays"] for card in cards] == expected
    assert expected[0] != expected[1]
    Path("a/beside.py").unlink()
    assert "needs the module beside" in cli("evaluate", "a/model.zip", *GAME, "--trust", fails=True)


def test_a_model_is_known_by_its_contents_and_named_in_its_folder(cli):
    Path("logs/ppo/Snake_1").mkdir(parents=True)
    model = PPO("MlpPolicy", gym.make(SMALL))
    for name in "ppo_gamma0.9", "logs/ppo/Snake_1/best_model", "logs/ppo/Snake_1/my-Snake":
        model.save(name)
    assert json.loads(cli("evaluate", "ppo_gamma0.9", *GAME, "--json"))["agent"] == "ppo_gamma0.9"
    for folder in "logs/ppo/Snake_1", "logs/ppo":
        assert str(Path("logs/ppo/Snake_1/my-Snake.zip")) in cli("evaluate", folder, *GAME, fails=True)


@pytest.mark.parametrize("data", [b"", b"[]", b"{}", b"\xff"])
def test_a_zip_with_other_data_is_told_so(data):
    with pytest.raises(ValueError, match="not one that Stable-Baselines3"):
        load(saved_with(members={"data": data}))
