"""What other libraries, and other systems, expect of us."""

import errno
import multiprocessing
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import gymnasium as gym
import pytest
from filelock import BaseFileLock
from stable_baselines3 import PPO
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.vec_env import VecNormalize

from snake_agents import BatchVecEnv
from snake_agents.training.jobs import run_jobs
from snake_agents.training.lock import LOCK_FILE, locked
from snake_agents.training.workers import local_workers

SMALL = "snake_env/Snake-4x4-v1"


def test_sb3_reports_true_returns_under_vec_normalize():
    games = VecNormalize(BatchVecEnv("snake_env/SnakesAndLadders-v1", 2, patience=3), norm_obs=False)
    assert evaluate_policy(PPO("MlpPolicy", games), games, 4) == (-3, 0)


@pytest.mark.parametrize("env_id", [key for key in gym.registry if key.startswith("snake_env/")])
def test_a_batch_has_a_direct_base_class_from_gymnasium_as_skrl_needs(env_id):
    assert any(base.__module__.startswith("gymnasium.") for base in type(gym.make_vec(env_id, 1)).__bases__)


def variables_at_birth():
    return Path("/proc/self/environ").read_text().split("\0")


@pytest.mark.slow
@pytest.mark.skipif(not Path("/proc/self/environ").exists(), reason="needs Linux")
def test_a_worker_is_born_with_one_thread(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS")
    with local_workers() as submit:
        assert "OMP_NUM_THREADS=1" in submit(variables_at_birth).result()
    assert "OMP_NUM_THREADS" not in os.environ


def start_a_child():
    multiprocessing.get_context("spawn").Process(target=os.getpid).start()


@pytest.mark.slow
def test_a_job_that_may_not_start_processes_is_told_how_to_allow_it():
    with (
        multiprocessing.get_context("spawn").Pool(1) as daemons,
        ThreadPoolExecutor(1) as executor,
        pytest.raises(RuntimeError, match="WORKER__DAEMON=False"),
    ):
        run_jobs({"job": lambda: daemons.apply(start_a_child)}, print, executor, progress=False)


def no_locks(*args, **kwargs):
    raise OSError(errno.ENOLCK, "No locks available")


def test_a_lock_that_cannot_be_taken_is_named(cli, monkeypatch):
    with locked(Path("held")):
        assert f"delete {Path('held', LOCK_FILE)}" in cli("train", "ladders", "--out", "held", fails=True)
    monkeypatch.setattr(BaseFileLock, "acquire", no_locks)
    assert f"{LOCK_FILE}: cannot be locked (No locks" in cli("train", "ladders", "--out", "run", fails=True)
    assert not Path("run").exists()


def test_a_lock_that_cannot_be_freed_is_named_and_loses_no_work(tmp_path, monkeypatch):
    with pytest.warns(UserWarning, match=f"{LOCK_FILE} could not be unlocked"), locked(tmp_path):
        monkeypatch.setattr(BaseFileLock, "release", lambda lock, force=False: force or no_locks())
