"""`evaluate(..., batched=True)`."""

import gymnasium as gym
import naive
import numpy as np
import pytest
import torch

from snake_agents import evaluate

GAME = {"width": 4, "height": 4, "observation": "features", "actions": "relative"}


def first_free(seen):
    return np.asarray(seen)[..., :3].argmin(axis=-1)


@pytest.mark.parametrize("convert", [np.asarray, torch.as_tensor, list])
@pytest.mark.parametrize(
    ("make", "size"),
    [
        (lambda: gym.make(naive.SNAKE, **GAME), 7),
        (lambda: gym.make_vec(naive.SNAKE, 3, **GAME), 3),
        (lambda: gym.wrappers.RecordEpisodeStatistics(gym.make(naive.SNAKE, **GAME)), 1),
    ],
)
def test_a_batched_function_gets_batches_and_the_same_card(make, size, convert):
    shapes = set()

    def policy(seen):
        shapes.add(seen.shape)
        return convert(first_free(seen))

    card, one_by_one = evaluate(policy, make(), 7, batched=True), evaluate(first_free, make(), 7)
    assert shapes == {(size, 11)}
    assert {**card.to_dict(), "agent": "first_free"} == one_by_one.to_dict()


def test_a_square_comes_as_a_batch_of_one():
    env = gym.wrappers.RecordEpisodeStatistics(gym.make(naive.DICE))
    assert (
        evaluate(lambda squares: squares % 4, env, 3, batched=True).mean_moves
        == evaluate(lambda square: square % 4, env, 3).mean_moves
    )


@pytest.mark.parametrize(
    ("policy", "cause"),
    [
        (lambda seen: 0, r"shape \(5,\), not \(\)"),
        (lambda seen: torch.zeros(5, 3, requires_grad=True), r"not \(5, 3\).*argmax"),
        (lambda seen: np.zeros(5), "whole numbers, not float64"),
    ],
)
def test_a_wrong_answer_is_named(policy, cause):
    with pytest.raises(ValueError, match=cause):
        evaluate(policy, gym.make(naive.SNAKE, **GAME), 5, batched=True)
