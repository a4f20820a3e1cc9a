import json

import gymnasium as gym
import naive
import numpy as np
import pytest

from snake_agents import Scorecard, compare, evaluate, game_seeds, load
from snake_env import Board, expected_rolls, fewest_rolls, solve_snake


def test_the_card_matches_a_hand_written_loop():
    env = naive.snake(3, 4)
    agent = load("bfs", env)
    games = [naive.play(env, lambda seen: agent.predict(seen)[0], seed) for seed in game_seeds(3, 60)]
    won = [moves for moves, info in games if info["is_success"]]
    card = evaluate(agent, env, 60, 3)
    assert 0 < card.win_rate == len(won) / 60 < 1
    assert card.mean_moves == pytest.approx(np.mean(won))
    assert card.mean_food == pytest.approx(np.mean([info["food_eaten"] for _, info in games]))
    assert card.score == pytest.approx(card.win_rate * solve_snake(3, 4).expected_moves / card.mean_moves)
    assert card.baselines["bfs"]["score"] == card.score
    assert card.intervals["score"][0] < card.score < card.intervals["score"][1]
    assert sum(card.endings.values()) == 60


def test_the_oracle_plays_the_very_boards_that_the_agent_won():
    card = evaluate("random", gym.make(naive.RANDOM, size=30), 40)
    boards = [Board.random(seed, 30) for seed in game_seeds(0, 40)]
    env = gym.make(naive.RANDOM, size=30, max_episode_steps=6)
    games = [naive.play(env, lambda seen: 4, seed) for seed in game_seeds(0, 40)]
    best = [fewest_rolls(board) for board, (_, info) in zip(boards, games, strict=True) if info["is_success"]]
    assert card.baselines["bfs"]["mean_moves"] == pytest.approx(np.mean([fewest_rolls(board) for board in boards]))
    assert evaluate(lambda seen: 4, env, 40).oracle["mean_moves"] == pytest.approx(np.mean(best))


@pytest.mark.parametrize("env_id", naive.IDS)
def test_a_card_is_plain_json_repeats_itself_and_rebuilds_its_environment(env_id, tmp_path):
    card = evaluate("random", gym.make(env_id, **({"width": 4, "height": 3} if env_id == naive.SNAKE else {})), 20, 1)
    found = json.loads(json.dumps(card.to_dict(), allow_nan=False))
    again = gym.make(found["env_id"], **found["env_kwargs"])
    assert evaluate("random", again, 20, 1).to_dict() == found
    assert evaluate("random", again, 20, 2).to_dict() != found
    card.save(tmp_path / "card.json")
    assert Scorecard.load(tmp_path / "card.json") == card
    assert "<pre" in card._repr_html_()


def test_no_two_seeds_share_a_game():
    assert len({*game_seeds(0, 1000), *game_seeds(1, 1000)}) == 2000
    assert game_seeds(0, 10) == game_seeds(0, 20)[:10]


def test_a_function_may_read_the_position_of_its_own_environment():
    env = naive.snake(4, 4)
    agent = load("cycle", env)
    assert evaluate(lambda seen: agent.predict(seen)[0], env, 20).score == evaluate("cycle", env, 20).score > 0.5


def test_an_outside_cap_is_reported_and_spares_the_baselines():
    card = evaluate("cycle", naive.snake(8, 8, max_episode_steps=200), 10)
    assert (card.endings, card.score, card.mean_moves) == ({"cut off": 10}, 0, None)
    assert "step limit" in card.warnings[0]
    assert card.baselines["cycle"]["mean_food"] == 63
    assert str(card).splitlines()[2].split()[-1] == "food"
    assert "optimal" not in json.dumps(card.to_dict()).lower() + str(card).lower()
    assert "patience of 5" in evaluate("cycle", naive.snake(4, 4, patience=5), 10).warnings[0]


def test_regret_adds_up_to_the_moves_lost():
    card = evaluate("furthest", gym.make(naive.RANDOM), 200)
    lost = (card.mean_moves - card.oracle["mean_moves"]) * 200
    assert card.regret["mean_regret"] * card.regret["moves_judged"] == pytest.approx(lost)


def test_blunders_tell_wasted_moves_from_a_win_given_up():
    card, solution = evaluate("bfs", naive.snake(4, 4), 50), solve_snake(4, 4)
    assert {each["kind"] for each in card.regret["blunders"]} == {"wasted moves", "gave up a sure win"}
    assert card.turning_points
    for each in card.regret["blunders"] + card.turning_points:
        values = solution.action_values(each["position"]["body"], each["position"]["food"])
        played, best = (values[["up", "right", "down", "left"].index(each[key])] for key in ("played", "best"))
        assert best == values.min() < np.inf
        assert played - best == (np.inf if each["cost"] is None else pytest.approx(each["cost"]))


def test_on_a_large_board_the_turning_point_is_marked_as_not_exact():
    card = evaluate("bfs", naive.snake(7, 6), 5)
    assert (card.regret, card.oracle["name"], card.oracle["exact"]) == (None, "planner", False)
    assert len(card.turning_points) == 5 - card.endings.get("win", 0) > 0
    assert all(not each["exact"] and each["played"] != each["best"] for each in card.turning_points)


def test_tables_are_scored_exactly():
    env = gym.make(naive.DICE)
    q = env.unwrapped.optimal_values()[1]
    for table in q, q.argmax(axis=1).tolist():
        card = evaluate(table, env, seed=len(table))
        assert (card.score, card.regret["optimal_share"], card.episodes) == (pytest.approx(1), 1, None)
    dice = [[1, 2, 3], [1, 2, 3, 4, 5, 6]]
    card = evaluate(np.ones(101, int), gym.make(naive.DICE, dice=dice))
    assert card.score == pytest.approx(expected_rolls(Board.classic(), dice) / 39.225122308)
    assert evaluate([5] * 101, gym.make(naive.LADDERS)).endings == {"stalled": 1}


def test_a_table_under_a_cap_agrees_with_sampling():
    env = gym.make(naive.DICE, max_episode_steps=30)
    exact, sampled = evaluate([3] * 101, env), evaluate(lambda square: 3, env, 2000)
    for key in "win_rate", "mean_moves", "score":
        low, high = sampled.intervals[key]
        assert getattr(exact, key) == pytest.approx(getattr(sampled, key), abs=high - low)


@pytest.mark.parametrize(
    ("agent", "env", "cause"),
    [
        (np.zeros(100), lambda: gym.make(naive.DICE), r"\(101, 4\)"),
        (np.full(101, 4), lambda: gym.make(naive.DICE), "square 0"),
        (np.full((101, 4), np.nan), lambda: gym.make(naive.DICE), "nan"),
        (np.zeros(101), lambda: gym.make(naive.RANDOM), "only ladders"),
        (5, lambda: gym.make(naive.DICE), "an agent is"),
        ("random", lambda: gym.make(naive.DICE, dice=[[0]]), "nothing to score"),
        ("random", lambda: naive.snake(65, 64), "no oracle"),
        ("random", lambda: naive.SNAKE, "env must be"),
    ],
)
def test_what_cannot_be_scored_is_refused(agent, env, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        evaluate(agent, env(), 2)


def test_compare_gives_the_mean_and_its_interval_and_refuses_unlike_cards():
    card = evaluate("cycle", naive.snake(2, 4), 5)
    cards = [{**card.to_dict(), "score": score} for score in (0.0, 0.1, 0.4, 0.5, 0.6, 0.7, 0.8, 9.0)]
    found = compare({"many": cards, "one": [evaluate("cycle", naive.snake(2, 4, actions="streets"), 5)]})
    assert found["many"]["mean"] == pytest.approx(12.1 / 8)
    assert found["many"]["interval"][0] < 12.1 / 8 < found["many"]["interval"][1]
    assert (found["one"]["mean"], found["one"]["interval"]) == (card.score, None)
    for env, seed, key in (naive.snake(2, 4), 1, "seed"), (naive.snake(2, 3), 0, "height"):
        with pytest.raises(ValueError, match=key):
            compare({"a": [card], "b": [evaluate("cycle", env, 5, seed)]})
    with pytest.raises(ValueError, match="max_episode_steps"):
        compare({"a": [card, evaluate("cycle", naive.snake(2, 4, max_episode_steps=99), 5)]})
    with pytest.raises(ValueError, match="newer"):
        compare({"a": [{**cards[0], "format": 99}]})
