"""The "flood" observation, beside a plain search."""

import gymnasium as gym
import naive
import numpy as np
import pytest

TUTORIAL = "snake_env/SnakeTutorial-v1"


def plain_dangers(position, walls, width, height, wrap):
    body, food, heading = position
    blocked = {*walls, *(body if body[-1] == food else body[:-1])}

    def free_beside(cell, way):
        moved = naive.snake_move((cell,), None, way, width, height, wrap, blocked)
        return [] if moved == "wall" else [moved[0]]

    def room(way):
        waiting = free_beside(body[0], way)
        seen = set(waiting)
        while waiting:
            cell = waiting.pop()
            new = {near for way in range(4) for near in free_beside(cell, way)} - seen
            seen |= new
            waiting += new
        return min(len(seen), len(body))

    rooms = [room((heading + turn) % 4) for turn in (0, 1, 3)]
    return [each == 0 or each < max(rooms) for each in rooms]


@pytest.mark.parametrize(
    ("env_id", "board"),
    [
        (naive.SNAKE, {"width": 6, "height": 5}),
        (naive.SNAKE, {"width": 5, "height": 5, "wrap": True}),
        (naive.SNAKE, {"width": 2, "height": 6, "wrap": True}),
        (naive.SNAKE, {"width": 1, "height": 5, "wrap": True}),
        (naive.SNAKE, {"width": 2, "height": 1}),
        (naive.SNAKE, {"width": 4, "height": 4, "food": np.random.default_rng(0).integers(4, size=(15, 2)).tolist()}),
        (naive.MAZE, {"width": 6, "height": 6}),
    ],
)
def test_a_move_into_less_room_is_a_danger_and_the_search_leaves_no_mark(env_id, board):
    flood, plain = (gym.make(env_id, **board, observation=view).unwrapped for view in ("flood", "features"))
    rng, is_over, differences = np.random.default_rng(0), True, 0
    for step in range(2500):
        if is_over:
            (seen, _), (features, _) = flood.reset(seed=step), plain.reset(seed=step)
        sides = board["width"], board["height"], board.get("wrap", False)
        assert seen[:3].tolist() == plain_dangers(flood.position, flood.walls, *sides)
        assert np.array_equal(seen[3:], features[3:])
        assert np.array_equal(flood.get_state(), plain.get_state())
        differences += not np.array_equal(seen, features)
        action = int((seen[:3] + rng.random(3)).argmin())
        (seen, _, terminated, truncated, _), features = flood.step(action), plain.step(action)[0]
        is_over = terminated or truncated
    assert differences > 0 or min(sides[:2]) == 1


def test_a_batch_shows_what_its_single_games_do():
    board = {"width": 6, "height": 6, "observation": "flood"}
    native, singles = (gym.make_vec(naive.SNAKE, 8, mode, **board) for mode in ("vector_entry_point", "sync"))
    seen, rng = native.reset(seed=0)[0], np.random.default_rng(0)
    singles.reset(seed=0)
    for _ in range(1000):
        actions = (seen[:, :3] + rng.random((8, 3))).argmin(axis=1)
        seen = native.step(actions)[0]
        assert np.array_equal(seen, singles.step(actions)[0])


@pytest.mark.parametrize(("size", "centre"), [({}, (12, 16)), ({"width": 7, "height": 4}, (2, 3))])
def test_the_tutorials_snake_starts_in_the_centre_headed_right(size, centre):
    env = gym.make(TUTORIAL, **size)
    assert env.reset(seed=0)[0][:7].tolist() == [0, 0, 0, 0, 1, 0, 0]
    assert env.unwrapped.position.body == tuple((centre[0], centre[1] - behind) for behind in range(3))
    assert env.action_space.n == 3
