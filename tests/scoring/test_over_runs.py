"""Intervals and leads over training runs, against simulated learners whose true means are known."""

from dataclasses import replace

import numpy as np
import pytest
from places import RELEASED

from snake_agents import Scorecard, SuiteResults, compare
from snake_agents.games.catalogue import spec_for
from snake_agents.report.side_by_side import findings
from snake_agents.scoring.card import spec_of
from snake_agents.scoring.over_runs import leads_beyond_luck, over_runs
from snake_agents.scoring.standings import Estimate, gap, is_above_zero
from snake_agents.suite.summary import standings

STORED = Scorecard.load(RELEASED / "0.2.0" / "suite" / "cards" / "snake-4x4-seed-0.json")
SPEC, MOST_FOOD = spec_of(STORED), 15
PLANNERS_BOARD = spec_for("snake", {})
TRIALS, LEAST_HELD, MOST_FALSE = 1000, 0.92, 0.07
SURE = "more than luck explains"


def two_peaks(share, low=0.05, high=0.85, spread=0.01):
    def draw(rng, size):
        return np.where(rng.random(size) < share, high, low) + rng.normal(0, spread, size)

    return draw, share * high + (1 - share) * low


LEARNERS = {
    "normal": (lambda rng, size: rng.normal(0.5, 0.1, size), 0.5),
    "above the oracle": (lambda rng, size: rng.normal(1.05, 0.05, size), 1.05),
    "skewed": (lambda rng, size: rng.exponential(0.15, size), 0.15),
    "bounded": (lambda rng, size: rng.beta(8, 2, size), 0.8),
    "mostly fails": two_peaks(0.2),
    "fails half the time": two_peaks(0.5),
    "seldom fails": two_peaks(0.9),
    "all or nothing": two_peaks(0.4, 0, 1, spread=0),
}
ONE_PEAK = ["normal", "above the oracle", "skewed", "bounded"]


def samples(learner, runs, seed=0):
    draw, _ = LEARNERS[learner]
    return draw(np.random.default_rng([seed, runs]), (TRIALS, runs)).tolist()


def share_with_a_lead(firsts, seconds):
    pairs = zip(firsts, seconds, strict=True)
    return np.mean([leads_beyond_luck(one, other) or leads_beyond_luck(other, one) for one, other in pairs])


def cards(*scores, reach=0.02):
    return [
        replace(STORED, score=score, intervals={**STORED.intervals, "score": [score - reach, score + reach]})
        for score in scores
    ]


@pytest.mark.parametrize("learner", ONE_PEAK)
def test_the_interval_holds_the_true_mean(learner):
    _, truth = LEARNERS[learner]
    for runs in range(2, 11):
        lows, highs = np.transpose(
            [over_runs(PLANNERS_BOARD, "score", each).interval for each in samples(learner, runs)]
        )
        assert np.mean((lows <= truth) & (truth <= highs)) >= LEAST_HELD, runs


@pytest.mark.parametrize("runs", [2, 3, 5, 10])
def test_the_interval_of_food_holds_the_true_mean_and_stays_on_the_board(runs):
    truth = MOST_FOOD * LEARNERS["skewed"][1]
    foods = (MOST_FOOD * np.minimum(1, samples("skewed", runs))).tolist()
    lows, highs = np.transpose([over_runs(SPEC, "mean_food", each).interval for each in foods])
    assert np.mean((lows <= truth) & (truth <= highs)) >= LEAST_HELD
    assert 0 <= lows.min() < highs.max() <= MOST_FOOD


@pytest.mark.parametrize("learner", LEARNERS)
def test_learners_that_are_alike_seldom_have_a_lead(learner):
    for runs, other_runs in (2, 2), (2, 3), (3, 3), (2, 10), (3, 7), (5, 5), (10, 10):
        assert share_with_a_lead(samples(learner, runs), samples(learner, other_runs, seed=1)) <= MOST_FALSE


@pytest.mark.parametrize(("runs", "steady_runs"), [(2, 10), (3, 3), (3, 10), (10, 2), (10, 10)])
def test_a_wider_spread_is_no_lead(runs, steady_runs):
    steady = np.random.default_rng(1).normal(0.5, 0.01, (TRIALS, steady_runs)).tolist()
    assert share_with_a_lead(samples("normal", runs), steady) <= MOST_FALSE


@pytest.mark.parametrize("learner", ONE_PEAK)
def test_a_group_seldom_differs_from_a_single_card_at_its_true_mean(learner):
    _, truth = LEARNERS[learner]
    card = Estimate(truth, [truth - 0.01, truth + 0.01])
    for runs in 2, 3, 10:
        groups = [over_runs(PLANNERS_BOARD, "score", each) for each in samples(learner, runs)]
        leads = [is_above_zero(gap(group, card)) or is_above_zero(gap(card, group)) for group in groups]
        assert np.mean(leads) <= MOST_FALSE


@pytest.mark.parametrize(("runs", "lead"), [(3, 0.7), (5, 0.35), (10, 0.25)])
def test_a_real_lead_is_nearly_always_found(runs, lead):
    better = (np.array(samples("normal", runs, seed=1)) + lead).tolist()
    assert share_with_a_lead(better, samples("normal", runs)) > 0.9


def test_runs_that_agree_have_a_narrow_interval():
    assert over_runs(SPEC, "score", [0.79, 0.8, 0.81]).interval == pytest.approx([0.763, 0.837], abs=0.001)


def test_identical_runs_leave_room_for_others():
    assert over_runs(SPEC, "score", [0.8] * 3).interval == pytest.approx([0.29, 0.93], abs=0.005)
    assert over_runs(SPEC, "score", [0.8] * 10).interval == pytest.approx([0.59, 0.85], abs=0.005)
    assert "are level" in findings({"a": cards(0.8, 0.8, 0.8), "b": cards(0.8, 0.8, 0.8)})[0]
    assert SURE not in findings({"a": cards(0.8, 0.8), "b": cards(0.1, 0.1)})[0]


def test_copies_of_a_run_do_not_lessen_the_luck_of_its_games():
    assert SURE in findings({"a": cards(*[0.6] * 5), "b": cards(*[0.5] * 5)})[0]
    assert SURE not in findings({"a": cards(*[0.6] * 5, reach=0.2), "b": cards(*[0.5] * 5, reach=0.2)})[0]


def test_a_group_leads_a_single_card_only_beyond_its_interval():
    assert SURE in findings({"group": cards(0.8, 0.81, 0.82), "one": cards(0.1)})[0]
    assert SURE not in findings({"group": cards(0.8, 0.81, 0.82), "one": cards(0.79)})[0]


def test_a_comparison_and_the_suite_give_the_same_runs_the_same_figures():
    stored = SuiteResults.load(RELEASED / "0.2.0" / "suite")
    run = next(each for each in stored.runs if each["task"] == "snake-4x4")
    figures = [{"score": score, "mean_food": 10 + score} for score in (0.1, 0.5, 0.55, 0.6, 0.62)]
    results = replace(stored, runs=[{**run, **each, "seed": seed} for seed, each in enumerate(figures)])
    (own,) = standings(results)["snake-4x4"]
    group = compare({"own": [replace(STORED, **each) for each in figures]})["own"]
    assert own.figures["score"] == (group["mean"], group["interval"])
    assert own.figures["mean_food"] == (group["food_mean"], group["food_interval"])


def test_a_comparison_prints_as_a_table_with_its_findings():
    shown = str(compare({"[b]low": cards(0.1, 0.11, 0.12), "high": cards(0.7, 0.72, 0.74)}))
    rows = [line.split()[:4] for line in shown.splitlines()]
    assert rows.index(["high", "1", "3", "0.720"]) + 1 == rows.index(["[b]low", "2", "3", "0.110"])
    assert f'"high" is better than "[b]low" by 0.610 in score, which is {SURE}.' in shown
    assert "{" not in shown
