import itertools

import gymnasium as gym
import naive
import numpy as np
import pytest

import snake_agents
from snake_env import Ending, fewest_rolls


def outcomes(name, count, **kwargs):
    env = gym.make_vec(naive.SNAKE, count, **naive.PLAIN | kwargs)
    agent, (observation, _) = snake_agents.load(name, env), env.reset(seed=0)
    moves, endings = np.zeros(count), np.full(count, Ending.PLAYING)
    while (playing := endings == Ending.PLAYING).any():
        observation, *_, info = env.step(agent.predict(observation)[0])
        moves, endings = moves + playing, np.where(playing, info["ending"], endings)
    return set(endings), moves.mean()


@pytest.mark.parametrize("wrap", [False, True])
def test_the_cycle_wins_on_every_shape(wrap):
    for width, height in itertools.product(range(2, 8), repeat=2):
        assert outcomes("cycle", 4, width=width, height=height, wrap=wrap)[0] == {Ending.WIN}, (width, height)


@pytest.mark.parametrize("name", ["planner", "cycle"])
@pytest.mark.parametrize("actions", ["relative", "streets", "two-way"])
def test_they_win_under_every_kind_of_action(name, actions):
    assert outcomes(name, 50, width=6, height=4, actions=actions, observation="features")[0] == {Ending.WIN}


@pytest.mark.parametrize("name", ["planner", "cycle"])
def test_they_win_where_listed_food_lies_under_the_snake(name):
    for seed in range(20):
        food = np.random.default_rng(seed).integers(4, size=(15, 2)).tolist()
        assert outcomes(name, 1, width=4, height=4, food=food)[0] == {Ending.WIN}, seed


@pytest.mark.parametrize(
    ("width", "height", "wrap", "is_mostly_sure"),
    [(6, 6, False, True), (5, 5, False, True), (5, 3, True, True), (1, 6, False, False)],
)
def test_the_planner_takes_over_from_another_agent(width, height, wrap, is_mostly_sure):
    """It must never die by choice, and whenever it claims a sure win, it must deliver one."""
    env, slot, claims = naive.snake(width, height, wrap=wrap), np.zeros(1, np.int64), []
    other, planner = snake_agents.load("bfs", env), snake_agents.load("planner", env)
    for seed in range(60):
        (observation, info), sure = env.reset(seed=seed), False
        while not info["ending"]:
            if info["food_eaten"] < seed % (width * height - 1):
                action = other.predict(observation)[0]
            else:
                (costs,) = planner._players._players[0].costs(env.unwrapped._batch, slot)
                action, sure = costs.argmin(), sure or costs.min() == 0
                assert info["action_mask"][action]
            observation, *_, info = env.step(action)
        assert info["is_success"] or not sure
        claims.append(sure)
    assert (np.mean(claims) > 0.5) == is_mostly_sure


def test_snake_bfs_goes_straight_to_the_food_and_is_far_from_perfect():
    assert outcomes("bfs", 1, food=[(3, 4), (9, 0)]) == ({Ending.WIN}, 17)
    card = snake_agents.evaluate("bfs", naive.snake(8, 8), 50)
    assert card.score == 0
    assert 15 < card.mean_food < 30


def test_ladders_bfs_is_exact_on_each_board():
    env = gym.make(naive.RANDOM)
    agent = snake_agents.load("bfs", env)
    for seed in range(30):
        moves, _ = naive.play(env, lambda seen: agent.predict(seen)[0], seed)
        assert moves == fewest_rolls(env.unwrapped.board)


def test_on_a_fixed_board_any_square_can_be_asked_about():
    env = gym.make(naive.DICE)
    agent, (values, q) = snake_agents.load("optimal", env), env.unwrapped.optimal_values()
    assert [q[square, agent.predict(square)[0]] for square in range(101)] == pytest.approx(values)


@pytest.mark.parametrize(
    ("name", "env", "cause"),
    [
        ("cycle", lambda: gym.make(naive.DICE), "has random, optimal"),
        ("cycle", lambda: naive.snake(1, 5), "no cycle"),
        ("optimal", lambda: naive.snake(10, 10), "use planner"),
        ("planner", lambda: naive.snake(65, 64), "4,096"),
        ("best", lambda: naive.snake(4, 4), "neither a run folder"),
        ("bfs", lambda: gym.make("CartPole-v1"), "snake_env"),
    ],
)
def test_a_baseline_that_cannot_play_says_why(name, env, cause):
    with pytest.raises(ValueError, match=cause):
        snake_agents.load(name, env())
