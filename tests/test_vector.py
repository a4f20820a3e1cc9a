import copy
import multiprocessing
import pickle

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers import vector
from naive import IDS, SNAKE
from stable_baselines3.common.vec_env import DummyVecEnv

from snake_agents import BatchVecEnv

every_id = pytest.mark.parametrize("env_id", IDS)


def plain(value):
    """Nested lists, with only the entries of an info that its masks vouch for."""
    if isinstance(value, dict):
        masked = {key: value[key] for key in value if f"_{key}" in value}
        kept = {k: v if isinstance(v, dict) else list(v[value[f"_{k}"]]) for k, v in masked.items()}
        return {key: plain(each) for key, each in {**value, **kept}.items()}
    if isinstance(value, list | tuple):
        return [plain(each) for each in value]
    return np.asarray(value).tolist()


def rollout(env, steps=80, seed=11, disabled=False):
    rng, log = np.random.default_rng(0), [] if seed is None else [env.reset(seed=seed)]
    for _ in range(steps):
        log.append(env.step(rng.integers(env.single_action_space.n, size=env.num_envs)))
        done = log[-1][2] | log[-1][3]
        if disabled and done.any():
            log.append(env.reset(options={"reset_mask": done}))
    return plain(log)


@every_id
@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize("limit", [None, 5])
def test_the_batch_equals_sync_mode(env_id, mode, limit):
    kwargs = {"max_episode_steps": limit, **({"width": 3, "height": 2, "wrap": True} if env_id == SNAKE else {})}
    native = gym.make_vec(env_id, 5, autoreset_mode=mode, **kwargs)
    sync = gym.make_vec(env_id, 5, "sync", {"autoreset_mode": mode}, **kwargs)
    assert not isinstance(native, gym.vector.SyncVectorEnv)
    assert native.metadata["autoreset_mode"] == mode
    assert rollout(native, disabled=mode == AutoresetMode.DISABLED) == rollout(
        sync, disabled=mode == AutoresetMode.DISABLED
    )
    assert plain(native.action_masks()) == plain(sync.call("action_masks"))


@every_id
def test_gymnasiums_vector_wrappers_work(env_id):
    logs = []
    for mode in None, "sync":
        env = statistics = vector.RecordEpisodeStatistics(gym.make_vec(env_id, 4, mode, max_episode_steps=9))
        log = rollout(vector.NormalizeReward(vector.NormalizeObservation(vector.FlattenObservation(env))), 30)
        logs.append(([step[:2] for step in log[1:]], list(statistics.length_queue)))
    assert logs[0] == logs[1]
    assert logs[0][1]


@every_id
def test_the_sb3_adapter_equals_dummy_vec_env(env_id):
    logs = []
    for env in (
        BatchVecEnv(env_id, 3, max_episode_steps=6),
        DummyVecEnv([lambda: gym.make(env_id, max_episode_steps=6)] * 3),
    ):
        env.seed(4)
        rng, log = np.random.default_rng(0), [env.reset()]
        for _ in range(40):
            log += [env.step(rng.integers(4, size=3)), env.env_method("action_masks"), list(env.reset_infos)]
        logs.append(plain(log))
        with pytest.raises(AttributeError):
            env.get_attr("nothing")
    assert logs[0] == logs[1]


@every_id
def test_a_bad_action_changes_no_game(env_id):
    env = gym.make_vec(env_id, 3)
    env.reset(seed=0)
    twin = copy.deepcopy(env)
    for bad in [1, 1, 6], [1, -1, 1], [1, 1], [[1, 1, 1]], 1, [1.0, 1.5, 1.0], np.array([1, 1, 2**64 - 1], np.uint64):
        with pytest.raises((ValueError, TypeError), match="action"):
            env.step(bad)
    assert rollout(env, seed=None) == rollout(twin, seed=None)


def test_a_batch_must_be_reset():
    env = gym.make_vec(SNAKE, 2, autoreset_mode="Disabled")
    with pytest.raises(ResetNeeded):
        env.step([0, 1])
    env.reset(seed=0)
    env.step([0, 1])
    with pytest.raises(ResetNeeded, match="game 0"):
        env.step([1, 1])
    with pytest.raises(ValueError, match="reset_mask"):
        env.reset(options={"reset_mask": np.ones(3, bool)})
    options = {"reset_mask": np.array([True, False])}
    env.reset(options=options)
    assert "reset_mask" in options
    assert [each.body[0] for each in env.position] == [(0, 0), (0, 1)]


def test_threads_change_nothing():
    env = gym.make_vec(SNAKE, 1001, threads=3)
    assert rollout(env, 30) == rollout(gym.make_vec(SNAKE, 1001), 30)
    with pytest.raises(ValueError, match="game 1000"):
        env.step([1] * 1000 + [4])
    assert rollout(pickle.loads(pickle.dumps(env)), 5, seed=None) == rollout(env, 5, seed=None)


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="this system cannot fork")
def test_threads_survive_a_fork():
    env, context = gym.make_vec(SNAKE, 8, threads=2), multiprocessing.get_context("fork")
    expected, results = rollout(env, 9), context.Queue()
    context.Process(target=lambda: results.put(rollout(env, 9)), daemon=True).start()
    assert results.get(timeout=60) == expected


@every_id
def test_a_batch_renders_each_game_as_the_single_environment_does(env_id):
    for mode in "ansi", "rgb_array":
        batch, single = gym.make_vec(env_id, 2, render_mode=mode), gym.make(env_id, render_mode=mode)
        batch.reset(seed=3), single.reset(seed=4)
        batch.step([1, 1]), single.step(1)
        assert np.array_equal(batch.render()[1], single.render())
