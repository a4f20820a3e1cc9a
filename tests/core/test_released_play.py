"""Stored specs still make their games, and each id plays as the release that stored these digests did."""

import hashlib
import json
import subprocess
import sys

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.envs.registration import EnvSpec
from places import RELEASED

import snake_env

FOLDER = RELEASED / "1b160e7"
V0_SPECS = [EnvSpec.from_json(line) for line in (FOLDER / "v0-specs.jsonl").read_text().splitlines()]
PLAYED = [json.loads(line) for line in (FOLDER / "play-digests.jsonl").read_text().splitlines()]
STEPS = 400


def digest_of_play(env_id, kwargs, count):
    """Of the spaces, and of the type and the value of all that is returned. `count` is None for a single game."""
    env = gym.make(env_id, **kwargs) if count is None else gym.make_vec(env_id, count, **kwargs)
    digest = hashlib.sha256(f"{env.observation_space} {env.action_space}".encode())

    def note(*values):
        *values, info = values
        for name, value in [*enumerate(values), *info.items()]:
            array = np.asarray(value, np.int64 if isinstance(value, int) and not isinstance(value, bool) else None)
            digest.update(f"{name} {type(value).__name__} {array.dtype} {array.shape}".encode() + array.tobytes())
        return info

    info = note(*env.reset(seed=7))
    for step in range(STEPS):
        # Mostly a safe move, so that snakes grow. No random generator of a library has a say in it.
        chance = np.frombuffer(hashlib.shake_128(b"%d" % step).digest(info["action_mask"].size), np.uint8)
        action = (250 * info["action_mask"].astype(int) + chance.reshape(info["action_mask"].shape)).argmax(axis=-1)
        observation, reward, terminated, truncated, info = env.step(action)
        note(observation, reward, terminated, truncated, info)
        if count is None and (terminated or truncated):
            info = note(*env.reset())
    return digest.hexdigest()[:16]


@pytest.mark.parametrize("stored", PLAYED, ids=lambda stored: f"{stored['id']} {stored['kwargs']}")
def test_an_id_plays_seed_for_seed_as_it_did_alone_and_in_a_batch(stored):
    assert digest_of_play(stored["id"], stored["kwargs"], None) == stored["single"]
    assert digest_of_play(stored["id"], stored["kwargs"], 16) == stored["batch"]


@pytest.mark.parametrize("spec", V0_SPECS, ids=lambda spec: spec.name)
def test_a_stored_v0_spec_makes_its_game_with_the_defaults_that_it_had(spec):
    env = gym.make_vec(spec) if "num_envs" in spec.kwargs else gym.make(spec)
    first = np.atleast_2d(env.reset(seed=0)[0])[0]
    if spec.name == "Snake":
        assert (first.shape, env.unwrapped._batch.actions) == ((100,), 4)
    else:
        on_the_classic_board = "board" not in spec.kwargs and "Random" not in spec.name
        assert first[0] == (0 if on_the_classic_board else 1)


def test_a_new_spec_does_not_guess_the_start_that_a_stored_one_keeps():
    with pytest.raises(ValueError, match="give the start"):
        gym.make("snake_env/SnakesAndLadders-v1", board=V0_SPECS[-1].kwargs["board"])
    assert type(gym.make("snake_env/SnakesAndLadders-v1").unwrapped) is snake_env.LaddersEnv


@pytest.mark.parametrize("module", ["ladders.env", "ladders.v1", "_ladders.env", "snake.v1"])
def test_a_former_module_can_be_the_first_import(module):
    subprocess.run(
        [sys.executable, "-c", f"import importlib; importlib.import_module('snake_env.{module}')"], check=True
    )
