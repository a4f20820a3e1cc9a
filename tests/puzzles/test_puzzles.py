"""The puzzles as environments."""

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode

from snake_env.puzzles import CHOICE, LOG_VARIABLE, ORDERS, PUZZLES, RIGHT, env_id_of, read_log

MARGIN = 0.25


@pytest.mark.parametrize("name", PUZZLES)
def test_the_right_option_is_clearly_best_at_every_discount(name):
    for discount in np.linspace(0.9, 0.999, 100):
        values = PUZZLES[name].move_values(CHOICE, discount)
        assert values[RIGHT] >= np.delete(values, RIGHT).max() + MARGIN


@pytest.mark.parametrize("name", PUZZLES)
def test_values_estimated_from_play_alone_agree_with_the_solution(name):
    env, puzzle, rng = gym.make(env_id_of(name, discrete=True)), PUZZLES[name], np.random.default_rng(0)
    moves, state = [], env.reset(seed=0)[0]
    for action in rng.integers(3, size=6000):
        after, reward, terminated, truncated, _ = env.step(action)
        moves.append((state, action, reward, after, not terminated))
        state = env.reset()[0] if terminated or truncated else after
    states, actions, rewards, afters, goes_on = map(np.array, zip(*moves, strict=True))
    q = np.zeros((env.observation_space.n, 3))
    counts = np.zeros_like(q)
    np.add.at(counts, (states, actions), 1)
    for _ in range(5):
        targets, q = rewards + 0.9 * goes_on * q[afters].max(axis=1), np.zeros_like(q)
        np.add.at(q, (states, actions), targets / counts[states, actions])
    for number, order in enumerate(ORDERS):
        assert q[puzzle.view(CHOICE, number)] == pytest.approx(puzzle.move_values(CHOICE, 0.9)[list(order)])


@pytest.mark.parametrize("discrete", [False, True])
@pytest.mark.parametrize("name", PUZZLES)
def test_gymnasium_accepts_it(name, discrete):
    env = gym.make(f"snake_env:{env_id_of(name, discrete)}")
    check_env(env.unwrapped)
    assert env.action_space == gym.make("snake_env/Snake-v1").action_space
    assert env.observation_space.dtype == (np.int64 if discrete else np.float32)


@pytest.mark.parametrize("autoreset", AutoresetMode)
@pytest.mark.parametrize("mode", ["vector_entry_point", "sync", "async"])
def test_every_kind_of_batch_logs_each_real_step(mode, autoreset, tmp_path, monkeypatch):
    monkeypatch.setenv(LOG_VARIABLE, str(tmp_path / "log"))
    settings = {"autoreset_mode": autoreset}
    settings = settings if mode == "vector_entry_point" else {"vector_kwargs": settings}
    envs = gym.make_vec(f"snake_env:{env_id_of('Limit', False)}", 2, mode, **settings)
    envs.reset(seed=0)
    for _ in range(10):
        observations, _, terminated, truncated, _ = envs.step(np.zeros(2, int))
        assert observations in envs.observation_space
        if autoreset is AutoresetMode.DISABLED:
            envs.reset(options={"reset_mask": terminated | truncated})
    envs.close()
    assert len(read_log(tmp_path / "log")) == (10 if autoreset is AutoresetMode.NEXT_STEP else 20)
