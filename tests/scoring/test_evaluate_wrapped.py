"""Other people's models and wrappers, each against a hand-written loop."""

import copy
from collections import Counter

import gymnasium as gym
import naive
import numpy as np
import pytest
from gymnasium.wrappers import NormalizeObservation, NormalizeReward
from sb3_contrib import MaskablePPO, RecurrentPPO
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import DummyVecEnv, VecFrameStack, VecNormalize

from snake_agents import BatchVecEnv, evaluate, game_seeds
from snake_env.core import ENDINGS

GAME = {"width": 3, "height": 3, "wrap": True, "actions": "relative", "patience": 12}
SEEDS = game_seeds(0, 25)


def make():
    return gym.make(f"snake_env:{naive.SNAKE}", **GAME)


def jumpy(model):
    """An untrained model whose choice turns on every input."""
    for weights in model.policy.parameters():
        weights.data.normal_(std=0.5)
    return model


def assert_agrees(card, infos):
    assert card.mean_food == pytest.approx(np.mean([info["food_eaten"] for info in infos]))
    assert card.endings == Counter(ENDINGS[info["ending"]] for info in infos)
    assert len({info["food_eaten"] for info in infos}) > 2


def test_under_normalize_observation():
    env = NormalizeReward(NormalizeObservation(make()))
    model = jumpy(PPO("MlpPolicy", env, n_steps=64, n_epochs=1, seed=0).learn(64))
    before, card = env.env.obs_rms.mean.copy(), evaluate(model, env, 25)
    assert (env.env.obs_rms.mean == before).all()
    assert env.env.update_running_mean
    assert card.wrappers == ["NormalizeReward", "NormalizeObservation"]
    copies = gym.vector.SyncVectorEnv([lambda: copy.deepcopy(env)] * 4)
    remote = gym.vector.AsyncVectorEnv([lambda: copy.deepcopy(env.env)] * 2)
    env.env.update_running_mean = False
    infos = [naive.play(env, lambda seen: model.predict(seen, deterministic=True)[0], seed)[1] for seed in SEEDS]
    for each in card, evaluate(model, copies, 25), evaluate(model, remote, 25):
        assert_agrees(each, infos)
    assert remote.get_attr("update_running_mean") == (True, True)
    remote.close()


@pytest.mark.parametrize("native", [True, False])
@pytest.mark.parametrize("wrap", [VecNormalize, lambda env: VecFrameStack(env, 3)])
def test_under_sb3s_wrappers(wrap, native):
    env = wrap(BatchVecEnv(naive.SNAKE, 4, **GAME) if native else DummyVecEnv([make] * 4))
    model = jumpy(PPO("MlpPolicy", env, n_steps=16, n_epochs=1, seed=0).learn(64))
    one, infos = wrap(DummyVecEnv([make])), []
    if wrap is VecNormalize:
        one.obs_rms, one.training = copy.deepcopy(env.obs_rms), False
        assert evaluate(model, make(), 2).replays == evaluate(model, env, 2).replays
    for seed in SEEDS:
        one.seed(seed)
        observation, done = one.reset(), False
        while not done:
            observation, _, (done,), (info,) = one.step(model.predict(observation, deterministic=True)[0])
        infos.append(info)
    assert_agrees(evaluate(model, env, 25), infos)
    assert wrap is not VecNormalize or (env.training and env.obs_rms.count == one.obs_rms.count)


def test_with_a_recurrent_model():
    env, infos = make(), []
    model = jumpy(RecurrentPPO("MlpLstmPolicy", env, policy_kwargs={"lstm_hidden_size": 16}, seed=0))
    for seed in SEEDS:
        (observation, info), state = env.reset(seed=seed), None
        while not info["ending"]:
            action, state = model.predict(observation, state, np.array([state is None]), deterministic=True)
            observation, *_, info = env.step(action)
        infos.append(info)
    for each in env, DummyVecEnv([make] * 3), gym.Wrapper(env):
        assert_agrees(evaluate(model, each, 25), infos)


def test_with_masks():
    env = make()
    model = jumpy(MaskablePPO("MlpPolicy", env, seed=0))

    def act(seen):
        return model.predict(seen, deterministic=True, action_masks=env.unwrapped.action_masks())[0]

    infos = [naive.play(env, act, seed)[1] for seed in SEEDS]
    for each in env, gym.Wrapper(env), DummyVecEnv([make] * 2), gym.vector.SyncVectorEnv([make] * 2):
        card = evaluate(model, each, 25)
        assert card.masks
        assert_agrees(card, infos)
    assert evaluate(model, env, 25, deterministic=False) == evaluate(model, env, 25, deterministic=False)


@pytest.mark.parametrize("agent", ["random", "planner", lambda seen: int(seen.argmax()) % 3])
def test_the_batch_changes_nothing(agent):
    envs = [make(), gym.Wrapper(make()), DummyVecEnv([make] * 3)]
    for mode in gym.vector.AutoresetMode:
        envs.append(gym.vector.VectorWrapper(gym.make_vec(naive.SNAKE, 7, autoreset_mode=mode, **GAME)))
        envs.append(gym.vector.SyncVectorEnv([make] * 2, autoreset_mode=mode))
    first, *others = [{**evaluate(agent, env, 10).to_dict(), "wrappers": None, "advice": None} for env in envs]
    assert all(other == first for other in others)


def test_results_come_from_the_game_underneath():
    class Twice(gym.Wrapper):
        def step(self, action):
            result = self.env.step(action)
            observation, _, terminated, truncated, _ = result if result[2] else self.env.step(action)
            return observation, 100.0, terminated, truncated, {}

    card = evaluate(lambda square: 0, Twice(gym.make(naive.LADDERS, board={"size": 8})), 3)
    assert (card.mean_moves, card.score) == (7, pytest.approx(2 / 7))


def test_a_model_made_for_other_spaces_is_refused():
    model = PPO("MlpPolicy", make())
    with pytest.raises(ValueError, match="chooses from"):
        evaluate(model, naive.snake(3, 3, observation="window", actions="absolute"), 2)
    with pytest.raises(ValueError, match="sees the shape"):
        evaluate(model, naive.snake(4, 4, observation="grid", actions="relative"), 2)
