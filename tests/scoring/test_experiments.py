"""What a course project needs: curves on cards, a comparison's figure and table, and cards with any seed."""

import json
from dataclasses import replace

import gymnasium as gym
import naive
import numpy as np
import pytest

from snake_agents import BatchVecEnv, compare, evaluate, train
from snake_agents.playing import baselines
from snake_agents.report.page import page


@pytest.fixture(scope="module")
def loser():
    return evaluate("bfs", naive.snake(6, 6), 10, baselines=["random"])


def curve(foods, every=100):
    point = {"win_rate": 0.0, "mean_moves": None, "score": 0.0, "oracle_version": 1}
    return [{**point, "steps": every * (k + 1), "mean_food": food} for k, food in enumerate(foods)]


@pytest.mark.parametrize("env_id", [naive.SNAKE, naive.MAZE])
def test_the_board_tells_its_size_singly_and_in_a_batch(env_id):
    for env in gym.make(env_id, width=6, height=4), gym.make_vec(env_id, 2, width=6, height=4):
        assert (env.unwrapped.width, env.unwrapped.height, env.unwrapped.wrap) == (6, 4, False)
    assert BatchVecEnv(env_id, 2, width=6, height=4).get_attr("height") == [4, 4]


def test_a_card_carries_the_curve_that_it_is_given():
    assert evaluate("bfs", naive.snake(3, 2), 2, curve=curve([1, 2])).learning_curve == curve([1, 2])
    for bad, error in (object(), TypeError), ([{"steps": 1}], ValueError):
        with pytest.raises(error, match="curve"):
            evaluate(lambda seen: 1 / 0, naive.snake(3, 2), 2, curve=bad)


def test_the_figure_has_each_groups_mean_and_band_in_food_where_nobody_wins(loser, tmp_path):
    runs = [replace(loser, learning_curve=each) for each in (curve([0, 2, 4, 6, 8]), curve([4, 10], every=200))]
    comparison = compare({"mine": runs, "untrained": [loser]})
    with pytest.warns(UserWarning, match='0 of the 1 runs of "untrained"'):
        (axes,) = comparison.plot().axes
    (line, _baseline), (band,) = axes.lines, axes.collections
    assert axes.get_ylabel() == "food"
    assert line.get_xydata().tolist() == [[200, 3], [300, 5.5], [400, 8]]
    assert {(400, 6), (400, 10)} <= set(map(tuple, band.get_paths()[0].vertices))
    comparison.write_html(tmp_path / "both.html")
    assert "Learning curve" in (tmp_path / "both.html").read_text(encoding="utf-8")
    with pytest.raises(ValueError, match=r"curve=callback\.curve"):
        compare({"untrained": [loser]}).plot()


@pytest.mark.parametrize(
    ("foods", "words"),
    [([1, 9, *[10] * 5], "levelled off"), ([1, 2, 3, 4, 5, 6], "still rising"), ([9, 8, 7, 6, 5], "It fell")],
)
def test_the_report_says_whether_training_had_levelled_off(foods, words, loser):
    assert words in page({"mine": [replace(loser, learning_curve=curve(foods))]})


def test_the_markdown_has_words_rounded_intervals_and_no_column_of_zeros(loser):
    runs = [replace(loser, mean_food=food) for food in (11.04, 12.04, 13.04)]
    assert compare({"mine": runs}).to_markdown().splitlines() == [
        "| Agent | Runs | Mean food (95% interval) |",
        "| --- | --- | --- |",
        "| mine | 3 | 12.0 (8.3 to 15.8) |",
    ]
    assert "| random (safe moves) |" in loser.to_markdown()


def test_a_folder_of_saved_cards_is_a_group(loser, cli, tmp_path):
    for name, foods in {"rays": (5, 6, 7), "window": (20, 21)}.items():
        (tmp_path / name).mkdir()
        for seed, food in enumerate(foods):
            replace(loser, mean_food=food).save(tmp_path / name / f"seed-{seed}.json")
    groups = json.loads(cli("evaluate", "rays", "window", "--json"))["groups"]
    assert [(name, group["runs"], group["food_mean"]) for name, group in groups.items()] == [
        ("window", 2, 20.5),
        ("rays", 3, 6),
    ]


def test_train_says_what_its_recipe_chose_and_a_run_folder_makes_the_run_again(tmp_path, capsys):
    quick = {"steps": 512, "games": 8, "batch": 64, "checkpoints": 1, "check_games": 0}
    first = train("snake", tmp_path / "first", seed=4, env_kwargs={"width": 4, "height": 6, "food_reward": 3}, **quick)
    said = capsys.readouterr().err
    assert all(each in said for each in ("observation=window", "actions=streets", "food_reward=3", "death_reward=-2"))
    again = train("snake", tmp_path / "again", recipe=first, progress=False)
    assert (again / "run.json").read_text() == (first / "run.json").read_text()
    assert capsys.readouterr().err == ""
    tuned = train("snake", tmp_path / "tuned", start_from=first, env_kwargs={"width": 6, "food_reward": 2}, **quick)
    with pytest.raises(ValueError, match="began with the weights of first"):
        train("snake", tmp_path / "tuned-again", recipe=tuned)
    tuned_again = train("snake", tmp_path / "tuned-again", recipe=tuned, start_from=first)
    assert (tuned_again / "run.json").read_text() == (tuned / "run.json").read_text()
    with pytest.raises(ValueError, match="is for snake, not ladders"):
        train("ladders", tmp_path / "other", recipe=first)


def test_the_planners_level_is_measured_once_for_a_board_and_serves_every_seed(monkeypatch):
    env = naive.snake(8, 4)
    first = evaluate("cycle", env, 30, seed=1)
    play = baselines.play_afresh
    monkeypatch.setattr(
        baselines, "play_afresh", lambda spec, name, *rest: name != "planner" and play(spec, name, *rest)
    )
    second = evaluate("planner", env, 100, seed=2)
    assert first.oracle == second.oracle and first.oracle["is_level"]
    assert first.baselines["planner"]["score"] == pytest.approx(1)
    low, high = second.intervals["score"]
    assert low < 1 < high and second.pace == pytest.approx(second.score, abs=1e-3)


def test_the_score_allows_for_the_error_of_the_level():
    card = evaluate("cycle", naive.snake(14, 14), 1000, seed=3, baselines=[])
    (_, high), (fewest_moves, _) = card.intervals["score"], card.intervals["mean_moves"]
    assert high / card.score > card.mean_moves / fewest_moves + 0.004


def test_a_stored_card_of_paired_games_ties_with_a_new_card_of_the_same_play():
    new = evaluate("cycle", naive.snake(8, 8), 5, baselines=[])
    paired = {"name": "planner", "version": 2, "exact": False, "mean_moves": 0.96 * new.oracle["mean_moves"]}
    groups = compare({"old": [replace(new, oracle=paired, score=0.96 * new.score)], "new": [new]})
    assert groups["old"]["mean"] == pytest.approx(new.score) and groups["old"]["rank"] == groups["new"]["rank"]


def test_mazes_and_listed_food_keep_their_paired_games():
    food = np.random.default_rng(0).integers(6, size=(5, 2)).tolist()
    for env in gym.make(naive.MAZE, width=6, height=6, actions="absolute"), naive.snake(6, 6, food=food):
        card = evaluate("planner", env, 4, seed=5, baselines=[])
        assert (card.score, "is_level" in card.oracle) == (1, False)


def test_a_card_keeps_food_last_lists_a_crash_once_and_has_no_pace_without_meals():
    crashes, wins = (evaluate(agent, gym.make("snake_env/Snake-4x4-v1"), 5) for agent in (lambda seen: 0, "cycle"))
    assert str(crashes).splitlines()[2].split()[-1] == str(wins).splitlines()[2].split()[-1] == "food"
    listed = [line for line in str(crashes).splitlines() if line.startswith("  episode ")]
    assert len(listed) == len(set(listed)) > 0
    assert crashes.pace is None and wins.pace > 0
