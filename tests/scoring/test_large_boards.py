"""Scorecards whose baselines play whole meals at once, and on large boards only some of the games."""

import json

import gymnasium as gym
import naive
import numpy as np
import pytest
from recorded import recorded

from snake_agents import Scorecard, compare, evaluate, game_seeds, load
from snake_agents.games.catalogue import spec_for
from snake_agents.games.oracle import Expert, Oracle
from snake_agents.games.results import Results
from snake_agents.games.workload import Workload
from snake_agents.playing.baselines import play_baseline
from snake_agents.playing.replay import replay
from snake_agents.report.by_hand import HandGame
from snake_agents.report.page import page
from snake_agents.scoring import baselines as baseline_games
from snake_agents.scoring import intervals
from snake_agents.scoring.cautions import about_curve
from snake_agents.scoring.score import _score, _score_interval
from snake_env.core import SELF, WIN
from snake_env.snake.rules import GAME

BOARDS = [
    {"width": 6, "height": 4},
    {"width": 5, "height": 5},
    {"width": 3, "height": 5, "wrap": True},
    {"width": 3, "height": 3, "food": [[1, 2], [0, 1], [2, 0], [2, 0], [1, 1], [2, 0], [1, 0], [2, 0]]},
]


@pytest.mark.parametrize("board", BOARDS)
@pytest.mark.parametrize("name", ["random", "bfs", "cycle", "planner"])
def test_whole_meals_are_the_moves_of_predict_and_both_replays_agree(name, board):
    env, spec = naive.snake(**board), spec_for("snake", naive.PLAIN | board)
    recordings = recorded(name, env, 12)
    by_meal = play_baseline(spec, name, [each.stream for each in recordings])
    for by_move in replay(spec, recordings), replay(spec, recordings, lambda *position: None):
        assert by_move.finals.tolist() == by_meal.finals.tolist()
        assert by_move.meals.tolist() == by_meal.meals.tolist()


@pytest.fixture
def large(monkeypatch):
    """A maze of 48 open cells counts as large, and the oracle can afford five whole games of it."""
    monkeypatch.setattr("snake_agents.games.snake.workload.SMALL_CELLS", 0)
    monkeypatch.setattr(baseline_games, "SCORE", baseline_games.Allowance(5 * 48 * 47, 2))
    monkeypatch.setattr(baseline_games, "ROW", baseline_games.Allowance(0, 3))
    return gym.make(naive.MAZE, width=8, height=8, **naive.PLAIN)


def test_up_to_twelve_by_twelve_no_work_is_counted():
    assert Workload.of(spec_for("snake", {"width": 12, "height": 12})).point_work("planner") == 0
    assert Workload.of(spec_for("snake", {"width": 13, "height": 12})).point_work("planner") > 0


def test_the_oracles_mean_stands_for_the_games_that_it_did_not_play(large):
    card, first = evaluate("cycle", large, 20), evaluate("cycle", large, 5)
    assert {name: row["games"] for name, row in card.baselines.items()} == {
        "random": 3,
        "bfs": 3,
        "cycle": 3,
        "planner": 5,
    }
    assert evaluate("cycle", naive.snake(6, 8), 20).oracle["games"] == 5
    assert card.score == pytest.approx(first.oracle["mean_moves"] / card.mean_moves)
    assert (card.pace, card.baselines["planner"]["score"], card.oracle["games"]) == (first.pace, 1, 5)
    assert "games" not in first.oracle
    for shown in " ".join(str(card).split()), page({"cycle": [card]}):
        assert "planner (5 episodes)" in shown
        assert "It played the first 5 episodes" in shown


def test_beside_an_agent_that_never_wins_the_oracle_plays_only_as_far(large):
    card, whole = evaluate("bfs", large, 5), evaluate("bfs", large, 5, baselines=["planner"])
    assert list(card.baselines) == ["random", "bfs", "cycle"]
    assert list(whole.baselines) == ["planner"]
    assert (card.score, card.pace, card.warnings) == (0, whole.pace, [])
    assert len(card.moves_per_food["planner"]) == len(card.moves_per_food["agent"])
    assert card.moves_per_food["planner"][:3] == whole.moves_per_food["planner"][:3]
    assert "only as far as the agent got" in page({"bfs": [card]})


@pytest.mark.parametrize(("played", "win_rate", "spread"), [(4, 1, 0.01), (4, 0.7, 0.05), (30, 1, 0.02)])
def test_the_interval_allows_for_an_oracle_that_played_few_games(played, win_rate, spread, monkeypatch):
    monkeypatch.setattr(intervals, "RESAMPLES", 100)
    generator, games, trials, covered = np.random.default_rng(0), 200, 200, 0
    for _ in range(trials):
        finals = np.zeros(games, GAME)
        finals["moves"] = generator.normal(1250, 1250 * spread, games).round()
        finals["ending"] = np.where(generator.random(games) < win_rate, WIN, SELF)
        results = Results(finals, np.zeros(0))
        oracle = Oracle(Expert("planner"), generator.normal(1000, 50, played)).standing_for(games)
        low, high = _score_interval(results, oracle, stall_chance=1.0)
        covered += low <= 0.8 * win_rate <= high
        assert low <= _score(results, oracle) <= high
    assert 0.92 <= covered / trials < 1


def test_rows_are_chosen_by_name(cli):
    arguments = "evaluate", "bfs", "--size", "4x4", "--episodes", 5, "--json", "--baselines"
    assert list(json.loads(cli(*arguments, "cycle,random"))["baselines"]) == ["random", "cycle"]
    assert json.loads(cli(*arguments, "none"))["baselines"] == {}
    assert "planner" in cli(*arguments, "plan", fails=True)


def test_a_card_of_an_older_oracle_is_rebased_with_a_note(cli):
    new = evaluate("cycle", naive.snake(6, 8), 5)
    found = new.to_dict()
    found["oracle"] |= {"version": 1, "mean_moves": 1.25 * new.oracle["mean_moves"]}
    found["score"] *= 1.25
    old = Scorecard.from_dict(found)
    groups = compare({"old": [old], "new": [new]})
    assert groups["old"]["mean"] == pytest.approx(new.score)
    assert "notes" not in groups["new"]
    assert compare({"old": [old]})["old"]["mean"] == old.score
    old.save("old.json")
    printed = " ".join(cli("evaluate", "old.json", "cycle", "--size", "6x8", "--episodes", 5).split())
    for shown in groups["old"]["notes"][0], printed, page({"old": [old], "new": [new]}):
        assert "against planner version 1, and is rebased" in shown


def test_a_curve_against_two_oracles_gets_a_warning():
    old, new = {"steps": 10, "score": 0.5, "oracle_version": 1}, {"steps": 20, "score": 0.4, "oracle_version": 2}
    assert "version 1 of the oracle up to step 10" in next(about_curve([old, new]))
    assert not list(about_curve([{**old, "score": 0}, new, new]))


def test_after_a_game_by_hand_the_oracle_plays_only_the_start_of_a_long_one():
    said = []
    game = HandGame(naive.snake(64, 64), 0, said.append)
    game.press("up")
    game.tick()
    assert "The oracle (planner) eats 1 food in" in said[0]


def test_rebasing_needs_no_row_and_uses_the_games_that_the_newer_agent_lost_too():
    env = gym.make(naive.MAZE, width=8, height=8, **naive.PLAIN)
    new = evaluate("cycle", env, 5)
    found = new.to_dict()
    found["oracle"]["version"] = 1
    cycle, first_seed = load("cycle", env), game_seeds(0, 1)[0]

    def wins_once(observation):
        return cycle.predict(observation)[0] if env.np_random_seed == first_seed else 0

    rare = evaluate(wins_once, env, 5, baselines=[])
    assert rare.win_rate == 0.2
    assert rare.oracle["mean_moves"] != pytest.approx(new.oracle["mean_moves"], rel=1e-3)
    assert compare({"old": [found], "new": [rare]})["old"]["mean"] == pytest.approx(new.score, rel=1e-4)
