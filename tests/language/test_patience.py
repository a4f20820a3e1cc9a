"""Regrets when the moves run out, against a plain search."""

from functools import cache

import gymnasium as gym
import naive
import numpy as np
import pytest

from snake_agents import TextEnv, evaluate, regrets
from snake_agents.games.snake.exact import exact_policy
from snake_env import Board

SMALL = "snake_env/Snake-4x4-v1"
FIRST = np.zeros(1, np.int64)


def searched_regrets(env, left):
    """Tries every sequence of actions in the game itself. Only the cost of a meal comes from the table."""
    game = env.unwrapped
    start, seen = game.get_state(), {}

    def position():
        seen.setdefault(game.position, game.get_state())
        return game.position

    @cache
    def steps(place):
        found = []
        for action in range(game.action_space.n):
            game.set_state(seen[place])
            batch = game._running()
            batch.world.games["hunger"] = 0
            meal = batch.by_action(FIRST, exact_policy(batch).costs_of(batch.snakes(FIRST)))[0, action]
            ended = game.step(action)[2]
            ate = len(game.position.body) > len(place.body)
            found.append(meal if ate else np.inf if ended else position())
        return found

    @cache
    def costs(place, left):
        if not left:
            return [np.inf]
        return [1 + min(costs(step, left - 1)) if isinstance(step, tuple) else step for step in steps(place)]

    found = np.array(costs(position(), left))
    game.set_state(start)
    return found - found.min() if found.min() < np.inf else np.full(len(found), np.nan)


@pytest.mark.parametrize(
    "kwargs",
    [
        {"width": 4, "height": 4},
        {"width": 4, "height": 4, "actions": "streets"},
        {"width": 3, "height": 3, "wrap": True},
        {"walls": ["....", ".##.", "....", "...."], "actions": "absolute"},
    ],
)
def test_a_regret_is_finite_only_if_a_sure_win_fits_in_the_moves_left(kwargs):
    env, rng, changed = gym.make(naive.SNAKE, **kwargs).unwrapped, np.random.default_rng(0), 0
    for seed in range(2):
        env.reset(seed=seed)
        while not np.isnan(usual := regrets(env)).all():
            left = int(rng.integers(1, 8))
            env._running().world.games["hunger"] = 100 - left
            hungry = regrets(env)
            assert hungry == pytest.approx(searched_regrets(env, left), abs=2e-4, nan_ok=True)
            changed += not np.array_equal(hungry, usual)
            env._running().world.games["hunger"] = 0
            env.step(int(rng.choice(np.flatnonzero(usual < 3))))
    assert changed > 5


def test_a_snake_that_starves_gives_up_a_sure_win_and_its_prompt_counts_down():
    env = TextEnv(gym.make(SMALL, actions="absolute"))
    prompt, _ = env.reset(options={"body": [(0, 0)], "food": (3, 3)})
    found = []
    for move in range(100):
        assert f"in which to eat, counting this one: {100 - move}." in prompt
        prompt, _, _, _, info = env.step(["right", "left"][move % 2])
        found.append(info.get("regret"))
    assert found[95:] == [np.inf, None, None, None, None] and np.isfinite(found[:95]).all()


def test_the_card_of_a_snake_that_always_starves_has_a_win_given_up_in_each_episode():
    env = gym.make(SMALL, actions="absolute")

    def shuns_food(observation):
        body, food, _ = env.unwrapped.position
        if body[0] != (0, 0):
            return 3 if body[0] == (0, 1) else 0
        return 2 if food == (0, 1) else 1

    card = evaluate(shuns_food, env, 10, baselines=[])
    assert card.endings == {"starved": 10} and card.regret["sure_wins_given_up"] == 10


def test_a_roll_that_cannot_finish_in_time_gives_up_the_win():
    env = TextEnv(gym.make(naive.LADDERS, board=Board(20, snakes={2: 1}, start=1)))
    env.reset(seed=0)
    for _ in range(996):
        prompt, *_ = env.step("1")
    assert "counting this one: 4." in prompt
    assert regrets(env).tolist() == [np.inf, 0, 0, 0, 0, 0]
    env.step("1")
    assert np.isnan(regrets(env)).all()


def test_a_stall_with_the_dice_does_not_swamp_the_other_moves():
    env = gym.make(naive.DICE, board=Board(4, start=1), dice=[[0], [1]])
    card = evaluate(lambda square: int(square != 3), env, 3, baselines=[])
    assert card.endings == {"stalled": 3}
    assert (card.regret["moves_judged"], card.regret["optimal_share"]) == (9, pytest.approx(2 / 3))


@pytest.mark.parametrize("env_id", [SMALL, naive.DICE, naive.RANDOM])
def test_after_a_forfeit_there_is_no_regret(env_id):
    env = TextEnv(gym.make(env_id))
    env.reset(seed=0)
    for _ in range(3):
        assert 0 in regrets(env)
        env.step("Sorry.")
    assert np.isnan(regrets(env)).all()
    env.unwrapped.set_state(env.unwrapped.get_state())
    env.reset(seed=0)
    assert 0 in regrets(env)
