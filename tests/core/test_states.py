"""get_state and set_state, and what they mean for a score."""

import copy
import pickle

import gymnasium as gym
import naive
import numpy as np
import pytest
from places import RELEASED
from stable_baselines3 import PPO

from snake_agents import BatchVecEnv, OracleCallback, evaluate
from snake_env import Ending
from snake_env.core.states import _seal

STORED_STATES = RELEASED / "states-v1.npz"
VIEWS = [(naive.SNAKE, {"observation": view}) for view in ("grid", "planes", "features", "pixels")]
GAMES = [*VIEWS, (naive.SNAKE, {}), *((each, {}) for each in naive.IDS[1:])]


def under_way(env_id, seed=0, **kwargs):
    env = gym.make(env_id, **kwargs).unwrapped
    env.reset(seed=seed, options={"square": 20} if "Ladders" in env_id else {"length": 9})
    return env


def future(env, steps=30):
    """What a fixed player sees, through as many games as it takes."""
    seen = []
    for step in range(steps):
        observation, reward, terminated, truncated, _ = env.step(step % 3)
        seen.append((np.asarray(observation).tobytes(), reward))
        if terminated or truncated:
            seen.append(np.asarray(env.reset()[0]).tobytes())
    return seen


@pytest.mark.parametrize(("env_id", "kwargs"), GAMES, ids=str)
def test_a_state_gives_the_same_future_here_and_in_a_new_environment(env_id, kwargs):
    env = under_way(env_id, **kwargs)
    seen = env.step(env.action_masks().argmax())[0]
    state, expected = env.get_state(), future(env)
    for other in env, gym.make(env_id, **kwargs).unwrapped, copy.deepcopy(env):
        assert np.array_equal(other.set_state(state), seen)
        assert np.array_equal(other.get_state(), state)
        assert future(other) == expected


@pytest.mark.parametrize("env_id", [naive.SNAKE, naive.RANDOM, naive.DICE])
def test_row_i_of_a_batch_is_a_single_game_with_seed_plus_i(env_id, tmp_path):
    np.save(tmp_path / "states.npy", np.stack([under_way(env_id, seed).get_state() for seed in range(3)]))
    states, single = np.load(tmp_path / "states.npy")[[2, 0, 0, 1] * 3], gym.make(env_id).unwrapped
    batch = gym.make_vec(env_id, 12)
    seen = batch.set_state(states, seed=5)
    batch.step(np.ones(12, int))
    for i, after in enumerate(batch.get_state()):
        assert np.array_equal(single.set_state(states[i], seed=5 + i), seen[i])
        single.step(1)
        assert np.array_equal(single.get_state(), after)


def test_seeds_give_fair_dice():
    batch = gym.make_vec(naive.DICE, 6000, board={"size": 20}, dice=[[1, 2, 3, 4, 5, 6]])
    batch.reset(seed=0, options={"square": 1})
    batch.set_state(batch.get_state()[[0] * 6000], seed=0)
    assert np.bincount(batch.step(np.zeros(6000, int))[0])[2:] == pytest.approx([1000] * 6, abs=100)


def test_a_state_follows_a_generator_given_before_it_and_overrules_one_given_after():
    env = under_way(naive.DICE)
    env.np_random = np.random.default_rng(1)
    state, expected = env.get_state(), future(env)
    env.np_random = np.random.default_rng(2)
    env.set_state(state)
    assert future(env) == expected


def test_an_ended_game_stays_ended():
    env = gym.make(naive.SNAKE).unwrapped
    env.reset(seed=0)
    env.step(2)
    ended = env.get_state()
    env.reset()
    env.set_state(ended, seed=1)
    with pytest.warns(UserWarning, match="after the episode ended"):
        _, reward, terminated, _, info = env.step(0)
    assert (reward, terminated, info["ending"]) == (0, True, Ending.WALL)


def test_a_state_past_a_batchs_step_limit_has_ended():
    env = under_way(naive.DICE)
    future(env, 3)
    batch = gym.make_vec(naive.DICE, 1, max_episode_steps=2, autoreset_mode="Disabled")
    batch.set_state(env.get_state()[None])
    with pytest.raises(gym.error.ResetNeeded):
        batch.step([0])


@pytest.mark.parametrize("env_id", [naive.SNAKE, naive.RANDOM, naive.DICE])
def test_damage_to_any_byte_is_refused_and_changes_no_game(env_id):
    batch = gym.make_vec(env_id, 2)
    batch.reset(seed=0)
    before = batch.get_state()
    for k in range(before.shape[1]):
        damaged = before[::-1].copy()
        damaged[1, k] ^= 1 << k % 8
        with pytest.raises(ValueError, match="state 1 "):
            batch.set_state(damaged)
        assert np.array_equal(batch.get_state(), before)


@pytest.mark.parametrize("env_id", [naive.SNAKE, naive.RANDOM])
def test_an_impossible_state_is_refused_though_its_checksum_is_right(env_id):
    env = under_way(env_id)
    state, fields = env.get_state(), env._batch.records.dtype.fields
    names = ["points", "ending", *(["heading", "head", "tail", "food"] if env_id == naive.SNAKE else ["square"])]
    board = 24 + env._batch.records.itemsize
    places = [24 + fields[name][1] for name in names] + list(range(board, board + env._batch.boards().nbytes))
    for k in places:
        forged = state.copy()
        forged[k] = 200
        words = forged.view(np.uint64)
        _seal(words[None], words[:2].copy())
        with pytest.raises(ValueError, match="damaged"):
            env.set_state(forged)


def test_what_is_not_a_state_of_this_board_is_refused_by_name():
    env, batch = under_way(naive.SNAKE, width=6, height=4), gym.make_vec(naive.SNAKE, 3, width=6, height=4)
    newer = env.get_state()
    newer[7] += 1
    for other, state, cause in [
        (env, under_way(naive.SNAKE, width=4, height=6).get_state(), "another game or board"),
        (env, under_way(naive.SNAKE, width=6, height=4, wrap=True).get_state(), "another game or board"),
        (env, under_way(naive.SNAKE).get_state(), "another game or board"),
        (under_way(naive.DICE), under_way(naive.LADDERS).get_state(), "another game or board"),
        (env, newer, "format 2"),
        (env, env.get_state()[:-1], "damaged"),
        (env, env.get_state() / 1, "uint8"),
        (batch, env.get_state(), "each of the 3 games"),
    ]:
        with pytest.raises((ValueError, TypeError), match=cause):
            other.set_state(state)


def test_a_released_state_opens_with_its_future():
    with np.load(STORED_STATES) as stored:
        for env_id in naive.IDS:
            kwargs = naive.PLAIN if env_id == naive.SNAKE else {}
            name, env = env_id.partition("/")[2].replace("-v1", "-v0"), gym.make(env_id, **kwargs).unwrapped
            assert np.array_equal(env.set_state(stored[name]), stored[f"{name} observation"])
            assert future(env) == future(under_way(env_id, **kwargs))


class StartsElsewhere(gym.Wrapper):
    def reset(self, seed=None, options=None):
        return self.env.reset(seed=seed, options={"square": 90})


def test_games_that_start_elsewhere_are_not_scored():
    def make():
        return StartsElsewhere(gym.make(naive.DICE))

    pending = BatchVecEnv(naive.DICE, 2)
    pending.set_options({"square": 90})
    for env in make(), gym.vector.SyncVectorEnv([make] * 2), pending:
        with pytest.raises(ValueError, match="put in a position"):
            evaluate(lambda square: 0, env, 2)
    with pytest.raises(ValueError, match="bare game"):
        evaluate([0] * 101, make())
    with pytest.raises(ValueError, match="put in a position"):
        PPO("MlpPolicy", gym.make(naive.DICE), n_steps=64).learn(1, OracleCallback(make(), every=1, episodes=2))


@pytest.mark.parametrize("count", [None, 2])
def test_an_agent_that_restores_the_scored_game_is_refused(count):
    env = gym.make(naive.DICE) if count is None else gym.make_vec(naive.DICE, count)

    def restore(square):
        env.unwrapped.set_state(env.unwrapped.get_state())
        return 0

    with pytest.raises(ValueError, match="second environment"):
        evaluate(restore, env, 2)
    assert evaluate(lambda square: 0, env, 2).episodes == 2  # The refusal leaves nothing behind.


@pytest.mark.parametrize("way", ["state", "deepcopy", "pickle"])
def test_a_copy_of_a_scored_game_does_not_see_its_dice(way):
    env, spare = (gym.make(naive.DICE, board={"size": 60}, dice=[[1, 2, 3, 4, 5, 6]]).unwrapped for _ in range(2))

    def twin():
        if way == "state":
            spare.set_state(env.get_state())
            return spare
        return copy.deepcopy(env) if way == "deepcopy" else pickle.loads(pickle.dumps(env))

    def play():
        log = []
        card = evaluate(lambda square: log.append((square, twin().step(0)[0])) or 0, env, 10)
        assert card.mean_moves == evaluate(lambda square: 0, env, 10).mean_moves
        return np.array(log)

    log = play()
    squares, foreseen = log[1:, 0], log[:-1, 1]
    assert np.mean((squares == foreseen)[log[:-1, 0] < 54]) < 0.3
    assert np.array_equal(play(), log)
