"""The positions of a vector environment, as arrays."""

import gymnasium as gym
import naive
import numpy as np
import pytest
from gymnasium.error import ResetNeeded


@pytest.mark.parametrize(
    ("env_id", "kwargs"),
    [
        (naive.SNAKE, {"width": 2, "height": 2}),
        (naive.SNAKE, {"width": 7, "height": 3, "wrap": True, "start_length": 3, "tail": "fatal"}),
        (naive.MAZE, {"width": 6, "height": 4}),
    ],
)
def test_the_arrays_say_what_the_positions_say(env_id, kwargs):
    envs, rng = gym.make_vec(env_id, 9, **kwargs), np.random.default_rng(0)
    envs.reset(seed=0)
    for _ in range(60):
        bodies = envs.bodies
        for i, (body, food, heading) in enumerate(envs.position):
            assert bodies[i].tolist() == [*map(list, body), *[[-1, -1]] * (bodies.shape[1] - len(body))]
            assert (tuple(envs.heads[i]), tuple(envs.foods[i])) == (body[0], food or (-1, -1))
            assert (envs.headings[i], envs.lengths[i]) == (heading, len(body))
        envs.step((envs.action_masks() + rng.random((9, 3))).argmax(axis=1))


def test_an_array_is_a_copy_that_needs_a_reset_and_is_shared_out_by_get_attr():
    envs = gym.make_vec(naive.SNAKE, 2)
    with pytest.raises(ResetNeeded):
        _ = envs.heads
    envs.reset(seed=0)
    before = envs.heads
    envs.step([0, 1])
    assert before.tolist() == [[0, 0], [0, 0]]
    assert [tuple(head) for head in envs.get_attr("heads")] == [(0, 1), (1, 0)]
