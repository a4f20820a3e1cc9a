import copy
import io
import multiprocessing
import pickle
from contextlib import redirect_stdout

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers import vector
from naive import DICE, IDS, MAZE, PLAIN, RANDOM, SNAKE, V1_IDS
from stable_baselines3 import PPO
from stable_baselines3.common.monitor import Monitor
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


@pytest.mark.parametrize("env_id", [*V1_IDS, MAZE])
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


@pytest.mark.parametrize("env_id", [*V1_IDS, MAZE])
def test_the_sb3_adapter_equals_dummy_vec_env(env_id):
    logs = []
    for env in (
        BatchVecEnv(env_id, 3, max_episode_steps=6),
        DummyVecEnv([lambda: Monitor(gym.make(env_id, max_episode_steps=6))] * 3),
    ):
        env.seed(4)
        rng, log = np.random.default_rng(0), [env.reset()]
        for _ in range(40):
            step = env.step(rng.integers(env.action_space.n, size=3))
            assert all(step[3][i]["episode"].pop("t") >= 0 for i in np.flatnonzero(step[2]))
            log += [step, env.env_method("action_masks"), list(env.reset_infos)]
            if len(log) == 10:  # A reset in the middle of the games starts their returns again.
                log.append(env.reset())
        names = ["action_space", "observation_space", "position" if "Ladders" not in env_id else "board"]
        log += [[repr(env.get_attr(name, [2, 0])) for name in names], env.metadata["render_fps"]]
        logs.append(plain(log))
        with pytest.raises(AttributeError):
            env.get_attr("nothing")
    assert logs[0] == logs[1]


def test_sb3_logs_the_episodes_reward():
    model = PPO("MlpPolicy", BatchVecEnv(DICE, 2, max_episode_steps=3), n_steps=8, batch_size=16, n_epochs=1).learn(16)
    assert [(episode["r"], episode["l"]) for episode in model.ep_info_buffer] == [(-3, 3)] * 4


@every_id
def test_call_and_attributes_equal_sync_mode(env_id):
    names = ["action_masks", "render", "render_mode", "action_space", "observation_space", "np_random_seed", "a", "b"]
    names += {SNAKE: ["position"], RANDOM: ["board"]}.get(env_id, ["board", "P"])
    logs = []
    for mode in None, "sync":
        env = gym.make_vec(env_id, 2, mode, render_mode="ansi")
        rollout(env, 3)
        env.set_attr("a", [1, 2]), env.set_attr("b", "shared")
        logs.append([repr(env.get_attr(name)) for name in names])
        if "P" in names:
            logs[-1].append(plain(env.call("optimal_values", discount=0.5)))
        with pytest.raises(AttributeError, match="nothing"):
            env.get_attr("nothing")
    assert logs[0] == logs[1]


def test_what_a_batch_cannot_do_for_each_game_is_refused():
    env = gym.make_vec(SNAKE, 2, **PLAIN)
    with pytest.raises(ValueError, match="move together"):
        env.call("step", 0)
    for name in "width", "position", "action_space", "max_episode_steps":
        with pytest.raises(AttributeError, match=f"{name} cannot be set"):
            env.set_attr(name, 5)
    with pytest.raises(ValueError, match="2 entries"):
        env.set_attr("label", [1, 2, 3])
    with pytest.raises(ValueError, match="share one np_random"):
        env.set_attr("np_random", [np.random.default_rng(seed) for seed in (0, 1)])
    env.set_attr("np_random", generator := np.random.default_rng(0))
    assert env.np_random is generator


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
    env = gym.make_vec(SNAKE, 2, autoreset_mode="Disabled", **PLAIN)
    with pytest.raises(ResetNeeded):
        env.step([0, 1])
    env.reset(seed=0)
    env.step([0, 1])
    with pytest.raises(ResetNeeded, match="sub-environment 0"):
        env.step([1, 1])
    with pytest.raises(ValueError, match="reset_mask"):
        env.reset(options={"reset_mask": np.ones(3, bool)})
    options = {"reset_mask": np.array([True, False])}
    env.reset(options=options)
    assert "reset_mask" in options
    assert [each.body[0] for each in env.position] == [(0, 0), (0, 1)]


def helped_game(steps=10_000):
    """Step a threaded batch beside a plain one until a helper thread has done some of the work."""
    threaded, alone = (gym.make_vec(SNAKE, 4001, width=4, height=4, threads=threads, **PLAIN) for threads in (3, 1))
    threaded.reset(seed=0), alone.reset(seed=0)
    helpers, rng = set(), np.random.default_rng(0)
    for _ in range(steps):
        actions = rng.integers(4, size=4001)
        assert data_equivalence(threaded.step(actions), alone.step(actions), exact=True)
        helpers.update(threaded._stepper._workers)
        if any(helper.done() and helper.result() > 0 for helper in helpers):
            return True
    return False


def test_threads_change_nothing():
    assert helped_game()
    env = gym.make_vec(SNAKE, 1001, threads=3)
    assert rollout(env, 30) == rollout(gym.make_vec(SNAKE, 1001), 30)
    with pytest.raises(ValueError, match="sub-environment 1000"):
        env.step([1] * 1000 + [4])
    assert rollout(pickle.loads(pickle.dumps(env)), 5, seed=None) == rollout(env, 5, seed=None)


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="this system cannot fork")
def test_threads_survive_a_fork():
    env, context = gym.make_vec(SNAKE, 8, threads=2), multiprocessing.get_context("fork")
    expected, results = rollout(env, 9), context.Queue()
    context.Process(target=lambda: results.put((rollout(env, 9), helped_game())), daemon=True).start()
    assert results.get(timeout=60) == (expected, True)


def test_threads_do_not_rely_on_the_default_integer(monkeypatch):
    full = np.full  # NumPy 1.26 on Windows fills with int32.
    monkeypatch.setattr(np, "full", lambda shape, value, dtype=np.int32: full(shape, value, dtype))
    env = gym.make_vec(SNAKE, 8, threads=2)
    assert rollout(env, 9) == rollout(gym.make_vec(SNAKE, 8), 9)
    assert env._stepper._shared[1].dtype == np.int64


@every_id
def test_the_text_picture_prints_on_any_stream(env_id):
    env, shown = gym.make_vec(env_id, 50, render_mode="ansi", **({"wrap": True} if env_id == SNAKE else {})), {}
    rollout(env, 30)
    for encoding in "utf-8", "cp1252", "ascii":
        with redirect_stdout(io.TextIOWrapper(io.BytesIO(), encoding)):
            shown[encoding] = "".join(env.render())
            print(shown[encoding])
    assert not shown["utf-8"].isascii()
    assert len(shown["cp1252"]) == len(shown["utf-8"])


@every_id
def test_a_batch_renders_each_game_as_the_single_environment_does(env_id):
    for mode in "ansi", "rgb_array":
        batch, single = gym.make_vec(env_id, 2, render_mode=mode), gym.make(env_id, render_mode=mode)
        batch.reset(seed=3), single.reset(seed=4)
        batch.step([1, 1]), single.step(1)
        assert np.array_equal(batch.render()[1], single.render())
