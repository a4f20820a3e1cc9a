"""What every id must do."""

import copy
import pickle
import subprocess
import sys

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env, data_equivalence
from naive import DICE, IDS, LADDERS, MAZE, RANDOM, SNAKE, V1_IDS, play
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.utils import get_action_masks
from stable_baselines3 import DQN, PPO
from stable_baselines3.common import env_checker
from stable_baselines3.common.vec_env import SubprocVecEnv

from snake_env import Board, Ending

every_id = pytest.mark.parametrize("env_id", [*V1_IDS, MAZE])
every_game = pytest.mark.parametrize("env_id", IDS)


def rollout(env, seed=None, steps=60):
    log = [] if seed is None else [env.reset(seed=seed)]
    for k in range(steps):
        allowed = np.flatnonzero(env.unwrapped.action_masks())
        log.append(env.step(allowed[k * k % len(allowed)]))
        if log[-1][2] or log[-1][3]:
            log.append(env.reset())
    return log


@every_id
@pytest.mark.filterwarnings("error")
def test_both_checkers_pass_without_a_warning(env_id):
    spec = gym.spec(env_id)
    check_env(gym.make(spec).unwrapped)
    env_checker.check_env(gym.make(spec))


@every_id
@pytest.mark.slow
def test_ppo_and_dqn_run_as_they_are(env_id):
    for model in (
        PPO("MlpPolicy", gym.make(env_id), n_steps=64, n_epochs=1),
        DQN("MlpPolicy", gym.make(env_id), buffer_size=999),
    ):
        env = gym.make(env_id)
        action, _ = model.learn(128).predict(env.reset(seed=0)[0])
        assert {"action_mask", "is_success", "ending"} <= env.step(action)[4].keys()


def test_one_seed_is_one_game_in_any_process():
    code = f"import gymnasium as g; print([g.make('snake_env:' + i).reset(seed=7) for i in {IDS}])"
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert printed == f"{[gym.make(env_id).reset(seed=7) for env_id in IDS]}\n"


@pytest.mark.parametrize("env_id", [SNAKE, RANDOM, DICE, MAZE])
def test_seeds_and_generators_decide_the_game(env_id):
    env = gym.make(env_id)
    assert data_equivalence(rollout(env, 1), rollout(env, 1))
    assert not data_equivalence(rollout(env, 1), rollout(env, 2))
    logs = []
    for _ in range(2):
        env.unwrapped.np_random = np.random.default_rng(5)
        logs.append([env.reset(), *rollout(env)])
    assert data_equivalence(*logs)


@every_id
def test_nothing_returned_is_written_to_again(env_id):
    env = gym.make(env_id)
    first = rollout(env, 0, 5)
    kept = copy.deepcopy(first)
    rollout(env, 1)
    assert data_equivalence(first, kept)


@pytest.mark.parametrize("env_id", [*IDS, MAZE])
@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
@pytest.mark.parametrize("mode", ["rgb_array", "human"])
def test_a_copy_made_after_a_render_plays_on_identically_and_independently(env_id, duplicate, mode):
    env = gym.make(env_id, render_mode=mode)
    env.unwrapped.metadata["render_fps"] = 1000
    rollout(env, 3, 2)
    env.render()
    twin = duplicate(env)
    assert data_equivalence(rollout(twin, steps=4), rollout(env, steps=4))
    env.close()


@every_id
def test_any_integer_is_an_action_and_anything_else_changes_nothing(env_id):
    env, twin = gym.make(env_id, disable_env_checker=True), gym.make(env_id)
    for action in np.array(1), np.uint8(1), np.int32(1):
        env.reset(seed=0), twin.reset(seed=0)
        for bad in -1, 6, 2**70, 1.5, 1.0, "1", None, True, [1], np.array([1, 2]):
            with pytest.raises((ValueError, TypeError), match="action"):
                env.step(bad)
        assert data_equivalence(env.step(action), twin.step(1))


@every_id
def test_stepping_before_a_reset_or_after_the_end(env_id):
    env = gym.make(env_id).unwrapped
    with pytest.raises(ResetNeeded):
        env.step(0)
    _, info = play(env, lambda _: 0, 0)
    with pytest.warns(UserWarning, match="after the episode ended"):
        _, reward, terminated, truncated, again = env.step(1)
    assert (reward, terminated or truncated, again["ending"]) == (0, True, info["ending"])


@pytest.mark.parametrize("env_id", [LADDERS, RANDOM, DICE])
def test_a_player_who_gets_nowhere_is_truncated_with_the_reason(env_id):
    env = gym.make(env_id, patience=1)
    env.reset(seed=0)
    _, _, terminated, truncated, info = env.step(0)
    assert (terminated, truncated, info["ending"]) == (False, True, Ending.STALLED)


@pytest.mark.parametrize(
    ("env_id", "kwargs"),
    [(SNAKE, {"food": [(0, 1)], "actions": "absolute"}), (LADDERS, {"board": Board(3)}), (DICE, {"board": Board(4)})],
)
def test_a_win_on_the_last_allowed_step_is_a_win(env_id, kwargs):
    env = gym.make(env_id, patience=1, max_episode_steps=1, **kwargs)
    env.reset(seed=0)
    _, _, terminated, _, info = env.step(1)
    assert (terminated, info["is_success"], info["ending"]) == (True, True, Ending.WIN)


@pytest.mark.slow
def test_ids_and_masks_reach_spawned_workers():
    env = SubprocVecEnv([lambda: gym.wrappers.RecordEpisodeStatistics(gym.make(f"snake_env:{SNAKE}"))], "spawn")
    env.reset()
    assert get_action_masks(env).tolist() == [[True, True, False]]
    assert MaskablePPO("MlpPolicy", env, n_steps=64, n_epochs=1).learn(64).num_timesteps == 64
    env.close()


@every_game
def test_record_video_needs_no_screen(env_id, tmp_path):
    env = gym.wrappers.RecordVideo(gym.make(env_id, render_mode="rgb_array", max_episode_steps=2), tmp_path / "v")
    play(env, lambda _: 1, 0)
    env.close()
    assert next((tmp_path / "v").glob("*.mp4")).stat().st_size > 1000
