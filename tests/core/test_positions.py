"""The options of reset: positions, lengths, squares and blunders."""

import gymnasium as gym
import naive
import numpy as np
import pytest

from snake_agents import BatchVecEnv, evaluate, game_seeds, load
from snake_env import Position, solve_snake

UP, RIGHT, DOWN, LEFT = range(4)
HOOK = {"body": [(1, 1), (2, 1), (2, 0)], "food": (0, 3)}


@pytest.mark.parametrize("form", ["dict", "Position", "spread out"])
def test_a_game_starts_from_the_position_given(form):
    position, env = Position(tuple(HOOK["body"]), (0, 3), UP), naive.snake(4, 4)
    options = {"dict": {"position": HOOK}, "Position": {"position": position}, "spread out": HOOK}[form]
    _, info = env.reset(options=options)
    assert env.unwrapped.position == position
    assert (info["food_eaten"], info["action_mask"].tolist()) == (2, [1, 1, 0, 1])


@pytest.mark.parametrize("wrap", [False, True])
def test_the_window_shows_a_position_that_was_set(wrap):
    kwargs = {"width": 5, "height": 4, "wrap": wrap, "window": 5, "actions": "relative"}
    env = gym.make("snake_env/Snake-v1", **kwargs)
    for seed, length in enumerate([15, 3, 19, 1, 8]):
        seen, _ = env.reset(seed=seed, options={"length": length})
        assert seen == pytest.approx(np.array(naive.snake_window(env.unwrapped.position, 0, **kwargs)))
        env.step(0)


@pytest.mark.parametrize(
    ("env_id", "options", "cause"),
    [
        (naive.SNAKE, {"position": {"body": [(0, 0), (1, 1)]}}, "gap"),
        (naive.SNAKE, {"position": {"body": [(0, 0), (0, 1), (0, 0)]}}, "twice"),
        (naive.SNAKE, {"position": {"body": [(0, 10)]}}, "col of body"),
        (naive.SNAKE, {"position": {"body": []}}, "needs a body"),
        (naive.SNAKE, {"position": {**HOOK, "food": (2, 0)}}, "lies on the body"),
        (naive.SNAKE, {"position": {**HOOK, "heading": LEFT}}, "does not fit"),
        (naive.SNAKE, {"position": {"square": 3}}, "not a position of this game"),
        (naive.SNAKE, {"position": HOOK, "length": 3}, "not both"),
        (naive.SNAKE, {"length": 100}, "from 1 to 99"),
        (naive.DICE, {"square": 100}, "to 99"),
        (naive.RANDOM, {"square": 5, "stream": "x"}, "hexadecimal"),
    ],
)
def test_an_impossible_start_names_its_cause_and_changes_nothing(env_id, options, cause):
    for env in gym.make(env_id).unwrapped, gym.make_vec(env_id, 2):
        env.reset(seed=1)
        before = env.get_state()
        with pytest.raises(ValueError, match=cause):
            env.reset(seed=2, options=options)
        assert np.array_equal(env.get_state(), before)


def test_an_unknown_option_warns_and_starts_the_usual_game():
    env = naive.snake(4, 4)
    with pytest.warns(UserWarning, match="lenght"):
        seen, _ = env.reset(seed=0, options={"lenght": "100%"})
    assert np.array_equal(seen, env.reset(seed=0)[0])


def test_listed_food_goes_on_from_the_length():
    env = naive.snake(4, 4, food=[(3, 3), (3, 2), (2, 1)])
    env.reset(options={"position": {"body": HOOK["body"]}})
    assert env.unwrapped.position.food == (2, 1)
    with pytest.raises(ValueError, match="food list"):
        env.reset(options={"position": HOOK})
    with pytest.raises(ValueError, match="from 1 to 3"):
        env.reset(options={"length": 4})


@pytest.mark.parametrize(
    ("width", "height", "wrap"),
    [
        (4, 4, False),
        (3, 3, False),
        (5, 3, False),
        (2, 5, False),
        (3, 3, True),
        (2, 3, True),
        (5, 1, True),
        (3, 1, False),
    ],
)
def test_the_exact_solver_finds_a_sure_win_at_every_length(width, height, wrap):
    solution, env = (
        solve_snake(width, height, wrap),
        gym.make_vec(naive.SNAKE, 20, width=width, height=height, wrap=wrap),
    )
    for length in range(1, width * height):
        env.reset(seed=length * 20, options={"length": length})
        for body, food, _ in env.position:
            assert len(body) == length
            assert solution.action_values(body, food).min() < np.inf


@pytest.mark.parametrize(
    "kwargs",
    [
        {"width": 6, "height": 6, "actions": "streets"},
        {"width": 6, "height": 4, "actions": "streets", "wrap": True},
        {"width": 7, "height": 5, "actions": "relative"},
        {"width": 5, "height": 5, "actions": "relative", "wrap": True},
        {"width": 6, "height": 5, "food": [(k % 5, k % 6) for k in range(29)]},
        {"width": 5, "height": 5, "food": [(k % 5, k % 3) for k in range(23)]},
    ],
    ids=lambda kwargs: " ".join(kwargs),
)
def test_bodies_vary_and_the_planner_wins_from_them(kwargs):
    env = gym.make_vec(naive.SNAKE, 20, **naive.PLAIN | kwargs)
    env.reset(seed=0, options={"length": 18})
    assert len({position.body for position in env.position}) >= 15
    planner, playing = load("planner", env), np.ones(20, bool)
    while playing.any():
        _, _, terminated, truncated, info = env.step(planner._players.costs(playing, True).argmin(axis=1))
        assert info["is_success"][playing & (terminated | truncated)].all()
        playing &= ~terminated


@pytest.mark.parametrize(
    ("kwargs", "cause"),
    [
        ({"width": 6, "height": 1}, "strip"),
        ({"width": 3, "height": 3, "food": [(1, 1)] * 8}, "listed food"),
        ({"width": 100, "height": 100}, "4,096"),
    ],
)
def test_a_length_is_refused_where_no_win_is_known(kwargs, cause):
    with pytest.raises(ValueError, match=cause):
        gym.make(naive.SNAKE, **kwargs).reset(options={"length": 2})


@pytest.mark.parametrize(("env_id", "options"), [(naive.SNAKE, {"length": 30}), (naive.RANDOM, {"square": 47})])
def test_a_batch_starts_the_marked_games_as_single_ones_would(env_id, options):
    native, plain = gym.make_vec(env_id, 3), gym.make_vec(env_id, 3, vectorization_mode="sync")
    for seed, mask in (0, {}), (None, {"reset_mask": np.array([True, False, True])}):
        (seen, info), (expected, expected_info) = (e.reset(seed=seed, options=options | mask) for e in (native, plain))
        assert np.array_equal(seen, expected)
        assert all(np.array_equal(info[key], expected_info[key]) for key in info if key != "ending")


def test_sb3s_options_are_for_each_game_and_for_one_reset():
    env = BatchVecEnv(naive.DICE, 3)
    env.set_options([{"square": 47}, {}, {"square": 9}])
    assert env.reset().tolist() == [47, 0, 9]
    assert env.reset().tolist() == [0, 0, 0]


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("env_id", naive.IDS)
def test_a_blunder_can_be_passed_as_it_is(env_id):
    env = naive.snake(4, 3) if env_id == naive.SNAKE else gym.make(env_id)
    blunder = evaluate("random", env, 10).regret["blunders"][0]
    position = blunder["position"]
    for options in {"position": position}, position, {"position": blunder}, blunder:
        seen, _ = env.reset(options=options)
        if env_id == naive.SNAKE:
            body, food, heading = env.unwrapped.position
            assert {"body": list(map(list, body)), "food": list(food), "heading": heading} == position
        else:
            assert np.ravel(seen)[0] == position["square"]
    if env_id == naive.RANDOM:
        assert np.array_equal(seen[1:], env.reset(seed=game_seeds(0, 10)[blunder["game"]])[0][1:])
