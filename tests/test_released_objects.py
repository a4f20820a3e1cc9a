"""Boards and environment specs that version 0.1.0 stored, and those stored now."""

import copy
import pickle

import gymnasium as gym
import naive
import pytest
from gymnasium.envs.registration import EnvSpec
from gymnasium.utils.env_checker import data_equivalence
from places import RELEASED

from snake_agents.support.formats import present_id
from snake_env import Board

BOARD = Board(30, {27: 1, 17: 4}, {3: 22, 5: 8}, start=0, finish="bounce")
SPECS = [EnvSpec.from_json(line) for line in (RELEASED / "specs-v1.jsonl").read_text().splitlines()]


def test_a_released_pickle_is_the_same_board():
    board = pickle.loads((RELEASED / "board-v1.pickle").read_bytes())
    assert {board} == {BOARD} == {copy.deepcopy(board)}
    assert list(board.snakes.items()) == [(17, 4), (27, 1)]
    assert gym.make(naive.LADDERS, board=board).spec.to_json() == gym.make(naive.LADDERS, board=BOARD).spec.to_json()


@pytest.mark.parametrize("spec", SPECS, ids=lambda spec: spec.name)
def test_a_released_spec_makes_the_same_game_alone_and_in_a_batch(spec):
    env_id, defaults = present_id(spec.id), naive.PLAIN if spec.name == "Snake" else {}
    by_hand = gym.make(env_id, **defaults | spec.kwargs)
    env, batch = gym.make(spec), gym.make_vec(spec, 2)
    assert env.observation_space == batch.single_observation_space == by_hand.observation_space
    assert env.observation_space != gym.make(env_id, **defaults).observation_space
    for each in env, batch, by_hand:
        each.reset(seed=3)
    expected = by_hand.step(1)[0]
    assert data_equivalence(env.step(1)[0], expected)
    assert (batch.step([1, 1])[0][0] == expected).all()


@pytest.mark.parametrize(("env_id", "kwargs"), [(naive.LADDERS, {}), (naive.DICE, {"dice": [[1, 2], [7]]})])
def test_a_spec_with_a_board_goes_through_json(env_id, kwargs):
    spec = EnvSpec.from_json(gym.make(env_id, board=BOARD, **kwargs).spec.to_json())
    assert gym.make(spec).unwrapped.board == BOARD
    assert gym.make(spec).unwrapped.P == gym.make(env_id, board=BOARD, **kwargs).unwrapped.P


@pytest.mark.parametrize("change", ["clear()", "pop(27)", "popitem()", "update({9: 2})", "setdefault(9, 2)"])
def test_a_boards_jumps_cannot_change(change):
    with pytest.raises(TypeError, match="cannot change"):
        eval(f"snakes.{change}", {"snakes": BOARD.snakes})
