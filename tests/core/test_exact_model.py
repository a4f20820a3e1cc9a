"""The exact model, beside a naive one, published values and the environments themselves."""

import itertools
import json
import re
import runpy
import sys

import gymnasium as gym
import naive
import numpy as np
import pytest
from PIL import Image
from places import ROOT

from snake_agents.games.catalogue import spec_for
from snake_env import Board, Position
from snake_env.snake import Floor
from snake_env.snake.solver.states import NumberedStates

INF = np.inf


def model_of(width, height, **kwargs):
    return naive.snake(width, height, **kwargs).unwrapped.exact_model()


def evenly(chosen):
    return chosen / chosen.sum(axis=1, keepdims=True)


def uniform(model):
    return evenly(np.ones_like(model.rewards))


def at_start(model, values):
    return model.start[model.start > 0] @ values[model.start > 0]


@pytest.mark.parametrize(
    ("side", "discount", "best", "win_chance", "random"),
    [
        (3, 0.5, 0.712364261, 0.7332, -0.517745993),
        (3, 0.9, 3.830485205, 0.9935, -0.712977626),
        (4, 0.9, 3.079962345, 0.9860, -0.745950168),
    ],
)
def test_known_values(side, discount, best, win_chance, random):
    model = model_of(side, side)
    v, q = model.optimal_values(discount)
    assert model.start @ v == pytest.approx(best, abs=1e-9)
    assert model.start @ model.policy_values(uniform(model), discount)[0] == pytest.approx(random, abs=1e-9)
    assert model.prospects(evenly(q >= v[:, None] - 1e-9)).win_chance == pytest.approx(win_chance, abs=5e-5)


def test_undiscounted_values_give_the_fewest_moves_and_the_chance_to_win():
    model = model_of(3, 3, food_reward=0, win_reward=0, step_reward=-1, death_reward=-1e9)
    assert model.start @ model.optimal_values(1)[0] == pytest.approx(-17.526538, abs=1e-6)
    safe = model.rewards == -1
    careful = evenly(safe | ~safe.any(axis=1, keepdims=True))
    wins = model_of(3, 3, food_reward=0, death_reward=0)
    assert wins.start @ wins.policy_values(careful, 1)[0] == pytest.approx(0.462216322, abs=1e-9)


def naive_tables(model, width, height, wrap, step_reward):
    """Dense transitions and rewards by the naive rules, for absolute actions, in the model's order of states."""
    cells = list(itertools.product(range(height), range(width)))
    states = [model.position(k)[:2] for k in range(len(model.start))]
    numbers = {state: k for k, state in enumerate(states)}
    moves, rewards = np.zeros((len(states), 4, len(states))), np.full((len(states), 4), float(step_reward))
    for (k, (body, food)), way in itertools.product(enumerate(states), range(4)):
        after = naive.snake_move(body, food, way, width, height, wrap)
        if isinstance(after, str):
            rewards[k, way] -= 5
        elif after[0] != food:
            moves[k, way, numbers[after, food]] = 1
        else:
            free = [cell for cell in cells if cell not in after]
            rewards[k, way] += 2 if free else 5
            for cell in free:
                moves[k, way, numbers[after, cell]] = 1 / len(free)
    return moves, rewards


@pytest.mark.parametrize(("width", "height", "wrap"), [(3, 2, False), (1, 4, False), (2, 2, True), (4, 1, True)])
@pytest.mark.parametrize(("step_reward", "discount"), [(0, 0), (0, 1), (-0.3, 1), (-0.3, 0.9), (0.4, 0.9), (-3, 0.5)])
def test_the_model_and_its_values_equal_naive_ones(width, height, wrap, step_reward, discount):
    rewarded = {"food_reward": 2, "win_reward": 3, "death_reward": -5, "step_reward": step_reward}
    model = model_of(width, height, wrap=wrap, observation="planes", **rewarded)
    moves, rewards = naive_tables(model, width, height, wrap, step_reward)
    assert np.array_equal(model.transitions.toarray().reshape(moves.shape), moves)
    assert np.allclose(model.rewards, rewards)

    # From below, since a start at 0 would let a snake that circles for free put a fatal meal off to the last round.
    circles_for_free = np.ones(len(moves), bool)
    for _ in range(len(moves)):
        circles_for_free = ((rewards == 0) & (moves @ circles_for_free == 1)).any(axis=1)
    best, least = np.full_like(rewards, -100), np.where(circles_for_free, 0, -INF)
    for _ in range(300):
        best = rewards + discount * moves @ np.maximum(best.max(axis=1), least)
    v, q = model.optimal_values(discount)
    assert abs(q - best).max() < 1e-9 and abs(v - best.max(axis=1)).max() < 1e-9

    chances = evenly(np.random.default_rng(0).random(rewards.shape))
    chain = (chances[..., None] * moves).sum(axis=1)
    values = np.linalg.solve(np.eye(len(chain)) - discount * chain, (chances * rewards).sum(axis=1))
    v, q = model.policy_values(chances, discount)
    assert abs(v - values).max() < 1e-9 and abs(q - (rewards + discount * moves @ values)).max() < 1e-9


def circling(model):
    """Playthrough the top left 2 × 2 block, clockwise. Elsewhere, up."""
    ways = {(0, 0): 1, (0, 1): 2, (1, 1): 3}
    return np.eye(4)[[ways.get(model.position(k).body[0], 0) for k in range(len(model.start))]]


@pytest.mark.parametrize(("step_reward", "endless"), [(0, 0), (-1, -INF), (1, INF)])
def test_a_game_that_never_ends_is_worth_0_or_is_infinite(step_reward, endless):
    model = model_of(3, 2, step_reward=step_reward, food_reward=0)
    chances = circling(model)
    v, q = model.policy_values(chances, 1)
    assert at_start(model, v) == endless
    assert v[model.number({"body": [(0, 2)], "food": (0, 0)})] == step_reward - 1
    assert not np.isnan(q).any()
    assert model.prospects(chances) == (0, pytest.approx(1), None)
    assert at_start(model, model.policy_values(chances, 1 - 2**-30)[0]) == pytest.approx(step_reward * 2**30, rel=1e-12)


def test_the_best_policy_circles_where_that_pays():
    model = model_of(1, 4, food_reward=-1)
    assert at_start(model, model.optimal_values(1)[0]) == pytest.approx(-1 / 3)  # Food may block the only way.
    model = model_of(1, 4, step_reward=0.5)
    v, _ = model.optimal_values(1)
    assert at_start(model, v) == INF
    assert v[model.number({"body": [(0, 0), (1, 0), (2, 0)], "food": (3, 0)})] == -0.5


def test_a_loop_that_is_seldom_left_keeps_its_digits():
    model = model_of(3, 2, food_reward=0, win_reward=-1)
    chances = circling(model)
    assert abs(model.policy_values(chances + 1e-12, 1)[0] + 1).max() < 1e-9
    with pytest.raises(ValueError, match="lower discount"):
        model.policy_values(chances + 1e-30, 1)


VIEWS = ["grid", "planes", "window", "features", "flood", "pixels"]
GAMES = [
    *({"observation": view, "actions": actions} for view in VIEWS for actions in ("absolute", "relative", "two-way")),
    {"observation": "window", "actions": "streets", "window": 5},
    {"observation": "window", "actions": "relative", "wrap": True},
    {"observation": "grid", "actions": "relative", "wrap": True, "width": 3, "height": 3},
    {"observation": "grid", "actions": "absolute", "food": [(0, 0), (0, 1), (0, 1), (1, 1)]},
]


@pytest.mark.parametrize("kwargs", GAMES, ids=lambda kwargs: "-".join(map(str, kwargs.values())))
def test_real_games_follow_the_model(kwargs):
    env = gym.make("snake_env/Snake-v1", **{"width": 4, "height": 2, "step_reward": -0.25, **kwargs}).unwrapped
    model, rng = env.exact_model(), np.random.default_rng(0)
    _, q = model.optimal_values(0.9)
    for seed in range(6):
        (observation, _), chances, over = env.reset(seed=seed), model.start, False
        while not over:
            k = model.number(env.position)
            assert chances[k] > 0 and model.number(model.position(k)) == k
            if kwargs["observation"] == "window":
                observation[-3] = 0  # The moves since the last meal.
            assert np.array_equal(model.observations([k])[0], observation)
            action = q[k].argmax() if rng.random() < 0.85 else rng.integers(q.shape[1])
            observation, reward, over, _, _ = env.step(action)
            chances = model.transitions[k * q.shape[1] + action].toarray()[0]
            assert (reward, chances.sum()) == pytest.approx((model.rewards[k, action], 0 if over else 1))


@pytest.mark.parametrize(
    ("name", "kwargs"), [(naive.SNAKE, {"width": 3, "height": 3, "step_reward": -0.1, **naive.PLAIN}), (naive.DICE, {})]
)
def test_values_match_sampled_play(name, kwargs):
    env, rng = gym.make_vec(name, 4000, **kwargs), np.random.default_rng(0)
    model = env.unwrapped.exact_model()
    shown = model.observations(np.arange(len(model.start)))
    numbers = {row.tobytes(): k for k, row in enumerate(shown)}
    chances = 0.9 * np.eye(4)[model.optimal_values(0.9)[1].argmax(axis=1)] + 0.025
    observations, _ = env.reset(seed=0)
    returns, weights = np.zeros(4000), np.ones(4000)
    while weights.any():
        rows = chances[[numbers.get(row.tobytes(), 0) for row in observations]]
        observations, rewards, ended, _, _ = env.step((rows.cumsum(axis=1) > rng.random((4000, 1))).argmax(axis=1))
        returns += weights * rewards
        weights *= 0.95 * ~ended
    exact = model.start @ model.policy_values(chances, 0.95)[0]
    assert abs(returns.mean() - exact) < 4 * returns.std() / np.sqrt(4000)


def test_the_heading_counts_only_where_it_is_used():
    lone = [Position(((1, 1),), (0, 0), heading) for heading in range(4)]
    for view, actions, count in [("planes", "absolute", 1), ("planes", "relative", 4), ("grid", "absolute", 4)]:
        model = model_of(2, 2, observation=view, actions=actions)
        assert len({model.number(position) for position in lone}) == count


@pytest.mark.parametrize("name", [naive.LADDERS, naive.DICE, "snake_env/SnakesAndLaddersDice-v1"])
@pytest.mark.parametrize("discount", [0.9, 1])
def test_ladders_models_agree_with_the_toy_text_table(name, discount):
    env = gym.make(name).unwrapped
    model, actions = env.exact_model(), env.action_space.n
    expected = np.zeros((101, actions, 101))
    for square, action in np.ndindex(101, actions):
        for chance, after, reward, ended in env.P[square][action]:
            expected[square, action, after] = chance * (not ended)
            assert model.rewards[square, action] == reward
    assert np.allclose(model.transitions.toarray(), expected.reshape(-1, 101))
    v, q = model.optimal_values(discount)
    assert np.allclose(q, env.optimal_values(discount)[1], rtol=0, atol=1e-9)
    assert np.allclose(model.policy_values(np.eye(actions)[q.argmax(axis=1)], discount)[0], v, rtol=0, atol=1e-9)


def test_ladders_policies_that_finish_and_that_do_not():
    model = gym.make(naive.LADDERS).unwrapped.exact_model()
    assert model.start @ model.policy_values(uniform(model), 1)[0] == pytest.approx(-39.225122308, abs=1e-9)
    assert (model.position(47), model.number(47), model.observations([47]).tolist()) == (47, 47, [47])
    model = gym.make(naive.LADDERS, board=Board(8)).unwrapped.exact_model()
    v, _ = model.policy_values(np.eye(6)[[1] * 9], 1)
    assert v.tolist() == [-4, -INF, -3, -INF, -2, -INF, -1, -INF, 0]


@pytest.mark.parametrize(
    ("name", "kwargs", "words"),
    [
        (naive.SNAKE, {"width": 7, "height": 3}, "limit is 20 cells"),
        (naive.SNAKE, {"width": 4, "height": 4, "wrap": True}, "12 if wrapped"),
        (naive.RANDOM, {}, "no exact model"),
    ],
)
def test_games_with_no_model_are_refused(name, kwargs, words):
    with pytest.raises(ValueError, match=words):
        gym.make(name, **kwargs).unwrapped.exact_model()


def test_bad_arguments_are_named():
    model = model_of(3, 2)
    even = uniform(model)
    for chances in even * 0.9, even * np.nan, even + np.array([-1, 1, 0, 0]):
        with pytest.raises(ValueError, match="probabilities of state 0 must be at least 0 and add up to 1"):
            model.policy_values(chances, 0.9)
    for chances in even[1:], even[:, 0], None, "even", [[1], [1, 0]]:
        with pytest.raises((TypeError, ValueError), match=r"shape \(states, actions\)"):
            model.policy_values(chances, 0.9)
    with pytest.raises(ValueError, match="discount"):
        model.optimal_values(1.01)
    for call, number in itertools.product((model.position, model.observations), (-1, len(even), 0.5)):
        with pytest.raises((TypeError, ValueError), match="number"):
            call(number)
    for body, food, heading in [
        ([(0, 0), (1, 1)], (1, 2), 0),
        ([(0, 0), (0, 1), (0, 0)], (1, 2), 3),
        ([(0, 0), (0, 1)], (0, 1), 3),
        ([(0, 0), (0, 1)], (1, 2), 1),
    ]:
        with pytest.raises(ValueError, match="no position of this game"):
            model.number(Position(body, food, heading))


def test_solve_tells_how_the_best_policy_plays(cli):
    solve = ("solve", "snake", "--size", "3x3", "--env", "actions=absolute", "--discount")
    assert re.search(r"value at the start +3\.830485\n +win probability +99\.35%", cli(*solve, 0.9))
    hurried = ("--env", "step_reward=-1", "--env", "death_reward=-1e6")
    found = json.loads(cli(*solve, 1, *hurried, "--json"))
    assert (found["win_chance"], found["moves_to_win"], found["score"]) == pytest.approx((1, 17.526538, 1))
    found = json.loads(cli(*solve, 0.9, "--env", "step_reward=1", "--env", "food_reward=-1", "--json"))
    assert (found["win_chance"], found["moves_to_win"], found["score"]) == (0, None, 0)
    assert (found["endless_chance"], found["value"]) == pytest.approx((1, 10))
    assert json.loads(cli(*solve, 1, "--env", "step_reward=1", "--json"))["value"] is None
    assert json.loads(cli(*solve, 0.9, "--env", "food=[[2, 2]]", "--json"))["score"] is None


@pytest.mark.slow
def test_the_critic_of_the_example_nears_the_exact_values(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["critic_error", "3000", str(tmp_path / "critic.png")])
    runpy.run_path(str(ROOT / "examples" / "critic_error.py"), run_name="__main__")
    said = capsys.readouterr().out
    errors = [float(each) for each in re.findall(r"error (\d+\.\d+)", said)]
    assert np.mean([float(each) for each in re.findall(r"(\S+) as met", said)]) > 0.2
    assert errors[-1] < 0.75 * errors[0]
    assert Image.open(tmp_path / "critic.png").width > 500


@pytest.mark.parametrize(
    "settings",
    [
        {"width": 3, "height": 3},
        {"width": 2, "height": 3, "wrap": True, "observation": "grid", "actions": "absolute"},
        {"walls": ["....", ".#..", "...#"], "observation": "planes", "actions": "absolute"},
        {"width": 3, "height": 2, "food": [(0, 1), (0, 1), (1, 1)]},
    ],
)
def test_a_batch_is_numbered_as_each_of_its_positions_is(settings):
    envs, rng = gym.make_vec("snake_env/Snake-v1", 16, **settings), np.random.default_rng(0)
    model = envs.unwrapped.exact_model()
    envs.reset(seed=0)
    for _ in range(40):
        masks = envs.unwrapped.action_masks()
        envs.step((rng.random(masks.shape) + masks).argmax(axis=1))
        one_by_one = [-1 if each.food is None else model.number(each) for each in envs.unwrapped.position]
        assert model.numbers(envs).tolist() == one_by_one


def test_only_a_native_batch_of_the_same_board_is_numbered():
    envs = gym.make_vec("snake_env/SnakesAndLadders-v1", 3)
    model, (squares, _) = envs.unwrapped.exact_model(), envs.reset(seed=0)
    assert model.numbers(envs).tolist() == squares.tolist()
    other = gym.make_vec("snake_env/Snake-4x4-v1", 3)
    other.reset(seed=0)
    with pytest.raises(ValueError, match="another board"):
        model.numbers(other)
    with pytest.raises(TypeError, match="make_vec"):
        model.numbers(gym.make_vec("snake_env/SnakesAndLadders-v1", 3, vectorization_mode="sync"))


@pytest.mark.parametrize("discount", [0, 0.9, 1])
@pytest.mark.parametrize(
    ("game", "settings"), [("Snake-v1", {"width": 3, "height": 2}), ("SnakesAndLaddersDice-v1", {})]
)
def test_visits_are_the_sum_of_the_chances_move_by_move(game, settings, discount):
    model = gym.make(f"snake_env/{game}", **settings).unwrapped.exact_model()
    states, actions = model.rewards.shape
    chances, now, expected = np.random.default_rng(0).dirichlet(np.ones(actions), states), model.start, 0
    for _ in range(1500):
        expected, now = expected + now, discount * ((now[:, None] * chances).ravel() @ model.transitions)
    assert model.visits(chances, discount) == pytest.approx(expected, abs=1e-9)


def test_a_loop_that_is_never_left_is_visited_without_end():
    model = gym.make("snake_env/Snake-v1", width=3, height=3).unwrapped.exact_model()
    always_right = np.eye(3)[np.ones(len(model.start), int)]
    model_on_torus = gym.make("snake_env/Snake-v1", width=3, height=3, wrap=True).unwrapped.exact_model()
    endless = model_on_torus.visits(np.eye(3)[np.zeros(len(model_on_torus.start), int)])
    assert np.isfinite(model.visits(always_right)).all()
    assert np.isinf(endless).any()
    assert not np.isnan(endless).any()


def test_a_state_is_found_by_a_length_of_32_bits():
    """That is NumPy 1's usual integer on Windows, where the keys of 4 x 4 then overflowed."""
    spec = spec_for("snake", {"width": 4, "height": 4})
    states = NumberedStates(spec.sample, Floor.at(spec.sample.site))
    narrow = states.snakes._replace(lengths=states.snakes.lengths.astype(np.int32))
    assert (states.find(narrow) == np.arange(len(states.keys))).all()
