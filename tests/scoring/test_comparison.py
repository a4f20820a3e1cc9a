"""Which of several agents is better, in words."""

import dataclasses

import pytest
from places import RELEASED

from snake_agents import Scorecard
from snake_agents.report.side_by_side import findings, groups_table, one_group_each
from snake_agents.report.text import baseline_rows
from snake_agents.scoring.standings import Estimate, gap

STORED = Scorecard.load(RELEASED / "scorecard-v1.json")


def card(name, score, food=10.0):
    intervals = {"score": [max(0.0, score - 0.03), score + 0.04], "mean_food": [food - 0.3, food + 0.4]}
    return dataclasses.replace(STORED, agent=name, score=score, mean_food=food, intervals=intervals)


def test_a_gaps_interval_joins_the_sides_that_face_each_other():
    assert gap(Estimate(20, [17, 25]), Estimate(5, [-7, 9])) == (15, [10, 28])


@pytest.mark.parametrize(
    ("cards", "expected"),
    [
        ([card("a", 0.5), card("b", 0.7)], '"b" is better than "a" by 0.200 in score (95% interval 0.150 to 0.250)'),
        ([card("a", 0.52), card("b", 0.5)], '"a" is ahead of "b" by 0.020 in score (95% interval -0.030 to 0.070), wh'),
        (
            [card("a", 0.0, 3.0), card("b", 0.0, 9.0)],
            '"b" is better than "a" by 6.0 meals per episode (95%',
        ),
        ([card("a", 0.5), card("a", 0.5)], '"a" and "a (2)" are level.'),
        ([dataclasses.replace(STORED, agent="a", score=None), card("b", 0.5)], '"a" has no score'),
    ],
)
def test_findings(cards, expected):
    (finding,) = findings(one_group_each(cards))
    assert finding.startswith(expected)


def test_groups_are_ranked_by_their_runs_and_few_runs_are_called_few():
    groups = {"low": [card("l", 0.1), card("l", 0.2)], "high": [card("h", 0.7), card("h", 0.9)]}
    rows = [" ".join(row.cells).split()[:4] for row in groups_table(groups).sections[0]]
    assert rows == [["high", "1", "2", "0.800"], ["low", "2", "2", "0.150"]]
    assert "Fewer than 3 runs" in findings(groups)[-1]


def test_a_baseline_keeps_its_row_unless_it_is_the_agent():
    assert "cycle (baseline)" in baseline_rows([card("cycle", 0.1)])
    itself = dataclasses.replace(STORED, agent="cycle", **STORED.baselines["cycle"])
    assert list(baseline_rows([itself])) == ["random (safe moves)", "bfs", "planner", "optimal"]
