"""A page agrees with itself, and a comparison's page is about all of its groups."""

import io
import re
from dataclasses import replace
from types import SimpleNamespace

import gymnasium as gym
import naive
import numpy as np
import pytest
from matplotlib.figure import Figure
from rich.console import Console

from snake_agents import compare, evaluate, load
from snake_agents.report import curves, length_charts
from snake_agents.report.page import page
from snake_agents.report.text import renderable


def words_of(html):
    return " ".join(re.sub(r"<(script|style)>.*?</\1>|<wbr>|</?a\b[^>]*>", "", html, flags=re.S).split())


@pytest.fixture(scope="module")
def groups():
    """The weakest first. Every run has the same name, as those of one algorithm have."""
    found = {}
    for name, agent in {"rays": "random", "nearing": "random", "features": "bfs", "window": "cycle"}.items():
        card = evaluate(agent, naive.snake(6, 6), 10)
        curve = [{**card.records()[0], "steps": steps} for steps in (1, 2)]
        found[name] = [replace(card, agent="PPO", learning_curve=curve, pace=None) for _ in range(3)]
    return found


def test_a_page_of_groups_opens_with_the_ranking_and_names_every_run_by_its_group(groups):
    shown = words_of(page(groups))
    assert "PPO" not in shown and "nearing, run 3" in shown
    assert shown.index("Which is better?") < shown.index("of the best group, &#34;window, run 1&#34;")
    assert "fills all 36 open cells" in shown
    findings = re.findall(r'<p class="finding"[^>]*>(.*?)</p>', shown)
    assert len(findings) == 5 and all(name in finding for finding in findings for name in groups)


def test_a_group_that_never_won_has_a_score_with_no_interval(groups):
    comparison = compare(groups)
    assert re.search(r"rays +3 +3 +0.000 +0.0%", str(comparison))
    assert "| rays | 3 | 0.000 |" in comparison.to_markdown()


def test_the_figure_has_a_line_for_the_best_baseline(groups):
    (axes,) = compare({"features": groups["features"]}).plot().axes
    (line,) = (each for each in axes.lines if each.get_linestyle() == ":")
    assert set(line.get_ydata()) == {35}


@pytest.mark.parametrize("points", [5, 6, 12, 30])
def test_a_flat_curve_with_noise_is_seldom_said_to_rise_or_fall(points):
    rng, steps = np.random.default_rng(points), np.arange(1.0, points + 1)
    said = [curves._trend(steps, rng.normal(10, 3, points)) for _ in range(400)]
    assert sum("rising" in each or "fell" in each for each in said) <= 0.05 * len(said)


def test_the_chart_of_lost_moves_ends_where_the_pace_says():
    card = evaluate("greedy", naive.snake(16, 16, observation="flood"), 60, baselines=[])
    lag = length_charts.lag_of(card, card)
    shares = length_charts.shares_that_reached(card, len(lag))[1:]
    own_moves = np.dot(shares, card.moves_per_food["agent"])
    assert 1 - lag[-1] / own_moves == pytest.approx(card.pace, abs=0.001)
    finding = length_charts.moves_lost(Figure().subplots(), {"mine": [card]}).finding
    assert card.pace < 0.99 and "moves more than" in finding


def test_a_ladders_page_counts_rolls_and_never_moves():
    for env_id in "snake_env/SnakesAndLadders-v1", naive.DICE:
        card = evaluate("random", gym.make(env_id), 5)
        assert not re.search(r"\bmoves?\b", words_of(page({"random": [card]})) + str(card), re.I)


def test_a_long_name_breaks_between_its_words():
    card = replace(evaluate("random", gym.make(naive.DICE), 5), agent="runs/demo-20270102-120000/ladders")
    console = Console(file=io.StringIO(), width=66)
    console.print(renderable(card))
    printed = console.file.getvalue()
    assert card.agent not in printed and all(word in printed for word in ("demo-", "20270102-", "120000/", "ladders"))
    assert "runs/<wbr>demo-<wbr>20270102-" in page({card.agent: [card]})


def test_the_window_is_not_advised_to_an_agent_that_has_it_under_a_wrapper():
    env = gym.Wrapper(gym.make("snake_env/Snake-6x6-v1"))
    bfs = load("bfs", env)
    advice = " ".join(evaluate(lambda seen: bfs.predict(None)[0], env, 10, baselines=[]).advice)
    assert "streets" in advice and "window" not in advice


def test_runs_that_were_tested_at_other_steps_make_no_trend_from_noise(groups):
    rng, card, said = np.random.default_rng(0), groups["rays"][0], []
    for _ in range(200):
        noise = [[{"steps": every * k, "mean_food": rng.normal(10, 2)} for k in range(1, 11)] for every in (1000, 1024)]
        runs = [SimpleNamespace(learning_curve=points) for points in noise]
        said.append(curves._progress(card.agent, curves.curves_of(runs, "mean_food"), "mean_food"))
    assert sum("rising" in each or "fell" in each for each in said) <= 10


def test_an_agent_that_has_no_pace_is_not_called_quick():
    card = evaluate(lambda seen: 1, gym.make("snake_env/Snake-4x4-v1"), 200)
    assert card.pace is None
    assert "too few meals" in length_charts.moves_lost(Figure().subplots(), {"mine": [card]}).finding
