"""A model plays only where it is shown what it was trained on."""

import gymnasium as gym
import numpy as np
import pytest
from gymnasium import spaces, wrappers
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import DummyVecEnv, VecFrameStack, VecNormalize

from snake_agents import evaluate
from snake_agents.games.environment import Environment
from snake_agents.policies.fitting import Misfit, check_fits

SMALL = "snake_env/Snake-4x4-v1"
RANDOM = "snake_env/SnakesAndLaddersRandom-v1"
VIEWS = ["window", "grid", "planes", "features", "pixels"]


def game(observation="window", **settings):
    return gym.make(SMALL, observation=observation, **settings)


def model_of(env):
    policy = "MultiInputPolicy" if isinstance(env.observation_space, spaces.Dict) else "MlpPolicy"
    return PPO(policy, env, n_steps=8, batch_size=8, n_epochs=1, policy_kwargs={"net_arch": []})


def refusal(model, env):
    with pytest.raises(Misfit) as raised:
        check_fits(model, Environment(env))
    return str(raised.value)


def in_dict(env):
    return wrappers.TransformObservation(env, lambda seen: {"board": seen}, spaces.Dict(board=env.observation_space))


@pytest.mark.parametrize("view", VIEWS)
def test_a_model_of_normalised_observations_plays_only_under_its_wrapper(view):
    env = wrappers.NormalizeObservation(game(view))
    model = model_of(env).learn(8)
    with pytest.raises(ValueError, match=r"NormalizeObservation.*pass it to snake_agents\.evaluate"):
        evaluate(model, game(view), 1)
    assert evaluate(model, env, 1, baselines=[]).episodes == 1
    assert "-inf to inf" in refusal(model_of(game(view)), env)


def test_the_shell_refuses_a_model_of_normalised_observations(cli):
    model_of(wrappers.NormalizeObservation(game())).save("model.zip")
    assert "NormalizeObservation" in cli("evaluate", "model.zip", "--game", SMALL, fails=True)


@pytest.mark.parametrize(
    ("view", "wrap", "told"),
    [
        ("window", lambda env: wrappers.RescaleObservation(env, np.float32(0), np.float32(1)), "from 0 to 1, but"),
        ("planes", lambda env: wrappers.RescaleObservation(env, np.float32(-1), np.float32(1)), "from -1 to 1, but"),
        ("window", lambda env: wrappers.DtypeObservation(env, np.int8), "int8 values"),
        ("window", in_dict, "a Dict with the keys 'board'"),
    ],
)
def test_a_model_of_changed_values_is_told_to_bring_its_wrappers(view, wrap, told):
    model = model_of(wrap(game(view)))
    message = refusal(model, game(view))
    assert told in message
    assert "wrappers that the model was trained under" in message
    check_fits(model, Environment(wrap(game(view))))


def test_the_order_of_the_axes_counts():
    assert refusal(model_of(game("planes", width=6)), game("planes", height=6)).endswith("width=6, height=4")
    assert "the shape" in refusal(model_of(game("pixels", width=12)), game("pixels", height=12))


def test_the_parts_of_a_dict_must_fit_too():
    assert "inf" in refusal(model_of(in_dict(wrappers.NormalizeObservation(game()))), in_dict(game()))


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("played", ["same", "window"])
@pytest.mark.parametrize(
    "stack",
    [lambda env: VecFrameStack(DummyVecEnv([lambda: env]), 4), lambda env: wrappers.FrameStackObservation(env, 4)],
)
def test_a_model_of_stacked_frames_is_sent_to_no_other_board(view, played, stack):
    model = model_of(stack(game(view)))
    message = refusal(model, game(view if played == "same" else played))
    assert "4 frames" in message
    assert "width" not in message
    check_fits(model, Environment(stack(game(view))))


@pytest.mark.parametrize("view", ["grid", "planes"])
def test_frames_that_were_stacked_on_another_board_are_named_too(view):
    model = model_of(VecFrameStack(DummyVecEnv([lambda: game(view)]), 4))
    assert "4 frames" in refusal(model, game(width=10, height=10))


@pytest.mark.parametrize(
    ("trained", "played"),
    [
        (lambda: game("pixels", width=12), lambda: game("pixels", width=12)),
        (lambda: game(width=8), game),
        (lambda: wrappers.DtypeObservation(game("grid"), np.float32), lambda: game("grid")),
        (lambda: gym.make("snake_env/SnakeMaze-v0", observation="grid"), lambda: game("grid", width=12, height=12)),
        (lambda: game("grid", width=12, height=12), lambda: gym.make("snake_env/SnakeMaze-v0", observation="grid")),
        (
            lambda: wrappers.TransformObservation(gym.make(RANDOM), np.int16, spaces.Box(1, 100, (101,), np.int16)),
            lambda: gym.make(RANDOM),
        ),
    ],
)
def test_spaces_that_differ_harmlessly_fit(trained, played):
    check_fits(model_of(trained()), Environment(played()))


@pytest.mark.parametrize("view", ["window", "pixels"])
def test_a_model_fits_with_its_vec_normalize_and_before_that_is_put_on(view):
    games = VecNormalize(DummyVecEnv([lambda: game(view)]))
    model = model_of(games).learn(8)
    check_fits(model, Environment(game(view)))
    assert evaluate(model, games, 1, baselines=[]).wrappers == ["VecNormalize"]
