"""A longer start, a fatal tail and arrow keys, in the environments and in the exact solver."""

import itertools
import math

import gymnasium as gym
import naive
import numpy as np
import pytest

import snake_agents
from snake_env import Ending, solve_snake
from snake_env.snake import DOWN, LEFT, RIGHT

BOARDS = {}, {"wrap": True, "start": (2, 0)}, {"walls": [(1, 2), (3, 0)]}, {"food": [(0, 1), (2, 2), (0, 0)] * 5}
RULES = [
    {"start_length": length, "tail": tail, "actions": actions}
    for length, tail, actions in itertools.product((1, 2, 3), ("safe", "fatal"), ("absolute", "arrows"))
]
THEIRS = {"start_length": 3, "tail": "fatal", "actions": "arrows"}
SQUARE = {"body": [(0, 0), (0, 1), (1, 1), (1, 0)], "food": (3, 3)}


def mostly_safe(seed):
    rng = np.random.default_rng(seed)
    return lambda seen, info: (info["action_mask"] + 1.02 * rng.random(len(info["action_mask"]))).argmax()


@pytest.mark.parametrize("board", BOARDS, ids=str)
def test_every_combination_plays_as_the_naive_model(board):
    for seed, rules in enumerate(RULES):
        env = naive.snake(5, 4, **board, **rules)
        assert sum(naive.check_snake_episode(env, mostly_safe(seed), 10 * seed + k) for k in range(6)) > 6


def test_a_maze_takes_the_tail_and_the_arrows():
    env = gym.make(naive.MAZE, width=4, height=6, tail="fatal", actions="arrows")
    assert sum(naive.check_snake_episode(env, mostly_safe(seed), seed) for seed in range(20)) > 100
    with pytest.raises(TypeError, match="no argument 'start_length'"):
        gym.make(naive.MAZE, start_length=3)


@pytest.mark.parametrize("board", BOARDS, ids=str)
def test_the_window_shows_the_whole_start_after_every_auto_reset(board):
    envs = gym.make_vec(naive.SNAKE, 3, width=5, height=4, window=5, **board, **THEIRS)
    envs.action_space.seed(0)
    seen, _ = envs.reset(seed=0)
    batch, ended = envs.unwrapped._batch, 0
    for _ in range(60):
        for i, position in enumerate(envs.unwrapped.position):
            due = naive.snake_window(position, batch.records["hunger"][i], batch.walls(i), **batch.kwargs)
            assert np.array_equal(seen[i], due)
        seen, _, terminated, _, _ = envs.step(envs.action_space.sample())
        ended += terminated.sum()
    assert ended > 3


@pytest.mark.parametrize("view", ["grid", "planes", "window", "features", "flood", "pixels"])
def test_a_longer_start_looks_as_that_position_does(view):
    longer, usual = naive.snake(6, 4, observation=view, start_length=3), naive.snake(6, 4, observation=view)
    seen, _ = longer.reset(seed=1)
    assert longer.unwrapped.position.body == ((0, 2), (0, 1), (0, 0))
    assert np.array_equal(seen, usual.reset(options={"position": longer.unwrapped.position})[0])


@pytest.mark.parametrize(("tail", "ending"), [("safe", Ending.PLAYING), ("fatal", Ending.SELF)])
def test_the_tails_cell(tail, ending):
    env = naive.snake(4, 4, tail=tail, observation="window")
    seen, info = env.reset(options=SQUARE)
    assert env.unwrapped._batch.masks_from(seen[None]).tolist() == [info["action_mask"].astype(bool).tolist()]
    assert env.step(DOWN)[-1]["ending"] == ending
    features = naive.snake(4, 4, tail=tail, observation="features")
    assert features.reset(options=SQUARE)[0][:3].tolist() == [1, 1, tail == "fatal"]


def test_an_arrow_against_the_heading_goes_straight_on_even_for_a_lone_head():
    env = naive.snake(4, 4, actions="arrows", food=[(3, 3)])
    assert env.reset()[1]["action_mask"].tolist() == [0, 1, 1, 1]
    env.step(LEFT)
    assert env.unwrapped.position == (((0, 1),), (3, 3), RIGHT)


@pytest.mark.parametrize(
    ("kwargs", "cause"),
    [
        ({"start_length": 5}, "does not fit a width of 4"),
        ({"start_length": 3, "start": (1, 1)}, r"head on \(1, 1\), would reach off the board"),
        ({"start_length": 3, "walls": [(0, 1)]}, r"lie on the wall at \(0, 1\)"),
        ({"start_length": 4, "height": 1}, "no cell for the food"),
        ({"start_length": 0}, "start_length"),
        ({"tail": "deadly"}, "tail must be"),
    ],
)
def test_a_start_that_does_not_fit_is_refused(kwargs, cause):
    with pytest.raises(ValueError, match=cause):
        gym.make(naive.SNAKE, **{"width": 4, "height": 4} | kwargs)


def test_other_starts_count_their_meals_from_the_start_length():
    env = naive.snake(4, 4, **THEIRS)
    assert env.reset(seed=0, options={"length": 7})[1]["food_eaten"] == 4
    assert env.spec.reward_threshold == 13
    for options in {"length": 2}, {"body": [(0, 0)]}:
        with pytest.raises(ValueError, match="3"):
            env.reset(options=options)
    with pytest.raises(ValueError, match="with a fatal tail"):
        naive.snake(5, 5, tail="fatal").reset(options={"length": 4})


def test_a_saved_state_goes_on_alike_and_fits_only_its_own_rules():
    env, twin = (naive.snake(6, 6, observation="window", **THEIRS) for _ in range(2))
    env.reset(seed=0, options={"length": 5})
    twin.reset(seed=1)
    state = env.unwrapped.get_state()
    twin.unwrapped.set_state(state)
    way = env.unwrapped.action_masks().argmax()
    assert np.array_equal(env.step(way)[0], twin.step(way)[0])
    for changes in {"tail": "safe"}, {"start_length": 2}:
        other = naive.snake(6, 6, **THEIRS | changes)
        other.reset(seed=0)
        with pytest.raises(ValueError, match="state"):
            other.unwrapped.set_state(state)


@pytest.mark.parametrize(
    ("size", "start", "safe", "fatal"),
    [
        ((3, 2), {}, 8.183333, 8.8),
        ((4, 3), {}, 26.995261, 28.262547),
        ((4, 4), {}, 41.860645, 43.400236),
        ((4, 3), {"start_length": 3}, 21.651879, 22.703461),
        ((4, 4), {"start_length": 3}, 35.793390, 37.106819),
        ((4, 4), {"start_length": 3, "start": "centre"}, 35.469201, 36.918565),
        ((3, 3), {}, 17.526538, math.inf),
        ((5, 3), {}, 42.890664, math.inf),
    ],
)
def test_the_optimum_is_that_of_an_independent_solver(size, start, safe, fatal):
    found = [solve_snake(*size, **start, tail=tail).expected_moves for tail in ("safe", "fatal")]
    assert found == pytest.approx([safe, fatal], abs=1e-6)


@pytest.mark.parametrize("shape", [(2, 2, False), (4, 2, False), (2, 3, True), (5, 1, True)])
def test_the_optimum_under_a_fatal_tail_is_that_of_a_plain_search(shape):
    value, _ = naive.snake_optimum(*shape, tail="fatal")
    for body in [(0, 0)], [(0, 1), (0, 0)]:
        found = solve_snake(*shape, start_length=len(body), tail="fatal").expected_moves
        assert found == pytest.approx(value(tuple(body)))


def test_the_stored_optimum_is_only_for_the_default_rules():
    for rules in {"tail": "fatal"}, {"start_length": 3}:
        with pytest.raises(ValueError, match="too large"):
            solve_snake(6, 6, **rules)


@pytest.mark.parametrize("wrap", [False, True])
@pytest.mark.parametrize("rules", RULES, ids=str)
def test_the_exact_model_and_the_regrets_agree(rules, wrap):
    """Where a move costs 1 and a crash far more than any detour, the best value is the optimum."""
    rewards = {"food_reward": 0, "win_reward": 0, "step_reward": -1, "death_reward": -1e7}
    env = naive.snake(4, 2, wrap=wrap, **rules, **rewards)
    model = env.unwrapped.exact_model()
    _, action_values = model.optimal_values(1.0)
    observation, info = env.reset(seed=0)
    optimal = snake_agents.load("optimal", env)
    while not info["ending"]:
        values = action_values[model.number(env.unwrapped.position)]
        regrets = values.max() - values
        assert snake_agents.regrets(env) == pytest.approx(np.where(regrets > 1000, np.inf, regrets), abs=1e-3)
        observation, *_, info = env.step(optimal.predict(observation)[0])
    assert info["is_success"]


def test_a_prompt_states_the_rules_in_force():
    prompt, _ = snake_agents.TextEnv(naive.snake(4, 4, **THEIRS)).reset(seed=0)
    assert "also lose if the head enters the cell that the tail is leaving" in prompt
    assert "- left: the head goes right" in prompt
    assert "(0, 2), (0, 1), (0, 0)" in prompt
