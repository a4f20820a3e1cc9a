import gymnasium as gym
import numpy as np
import pytest
from naive import SNAKE, STEPS
from stable_baselines3 import PPO

import snake_agents


@pytest.mark.parametrize(("width", "height", "wrap"), [(2, 1, False), (5, 3, True), (10, 10, False), (2, 41, False)])
def test_the_picture_shows_the_position(width, height, wrap):
    env = gym.make_vec(SNAKE, 4, width=width, height=height, wrap=wrap, observation="pixels", actions="absolute")
    side, rng = 4 if height <= 32 else 2, np.random.default_rng(0)
    pictures, info = env.reset(seed=0)
    for _ in range(60):
        for picture, (body, food, heading) in zip(pictures, env.position, strict=True):
            board = np.zeros((height, width, side, side, 3), np.uint8)
            for age, cell in enumerate(reversed(body), 1):
                board[cell][..., 1] = 80 + 175 * age // len(body)
            if food:
                board[food][..., 0] = 255
            from_the_centre = np.moveaxis(np.indices((side, side)), 0, -1) - (side - 1) / 2
            board[body[0]][..., 2] = 255
            board[body[0]][from_the_centre @ STEPS[heading] > 0] = 255
            board = board.transpose(0, 2, 1, 3, 4).reshape(height * side, width * side, 3)
            margins = [((whole - part) // 2,) * 2 for whole, part in zip(picture.shape, board.shape, strict=True)]
            assert min(margins[:2]) >= (1, 1)
            assert np.array_equal(picture, np.pad(board, margins, constant_values=48 if wrap else 128))
        pictures, *_, info = env.step((rng.random((4, 4)) + info["action_mask"]).argmax(axis=1))


@pytest.mark.parametrize(("width", "height"), [(1, 2), (10, 10), (60, 3)])
def test_the_default_cnn_takes_any_board(width, height):
    batch = snake_agents.BatchVecEnv(SNAKE, 2, width=width, height=height, observation="pixels")
    assert PPO("CnnPolicy", batch, n_steps=4, batch_size=8, n_epochs=1).learn(8).num_timesteps == 8


def test_a_cnn_is_scored_and_built_in_agents_know_a_picture_from_elsewhere():
    env, other = (gym.make(SNAKE, width=3, height=2, observation="pixels") for _ in range(2))
    card = snake_agents.evaluate(PPO("CnnPolicy", env, seed=0), env, 3)
    assert (card.env_kwargs["observation"], sum(card.endings.values())) == ("pixels", 3)
    agent = snake_agents.load("bfs", env)
    assert env.action_space.contains(agent.predict(env.reset(seed=0)[0])[0])
    other.reset(seed=0)
    with pytest.raises(ValueError, match="not the present one"):
        agent.predict(other.step(0)[0])


def test_train_says_that_it_has_no_network_for_pictures(tmp_path):
    with pytest.raises(ValueError, match="CnnPolicy"):
        snake_agents.train("snake", tmp_path / "run", env_kwargs={"observation": "pixels"})
    assert not (tmp_path / "run" / "run.json").exists()
