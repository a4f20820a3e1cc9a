"""Flat records of cards and comparisons, and their CSV and Markdown."""

import csv
from dataclasses import replace

import gymnasium as gym
import markdown
import pandas as pd
import pytest
from markupsafe import Markup

from snake_agents import compare, evaluate

NAMES = ["=1+1", "@SUM(A1)", "007", "a|b", "<b>x</b> &amp;", "*x* _y_ `z`", "[x](y)", 'say "é", \\ 蛇']


@pytest.fixture(scope="module")
def card():
    return evaluate("bfs", gym.make("snake_env/Snake-4x4-v1"), 20, baselines=["random", "cycle"])


def read_csv(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_a_card_has_a_row_for_the_agent_and_for_each_baseline(card):
    frame = pd.DataFrame(card.records()).set_index("name")
    assert frame["kind"].to_dict() == {"bfs": "agent", "random": "baseline", "cycle": "baseline"}
    assert frame.loc["bfs", ["score", "score_low", "score_high"]].tolist() == [card.score, *card.intervals["score"]]
    assert frame.loc["cycle", "mean_moves"] == card.baselines["cycle"]["mean_moves"]
    assert all(isinstance(value, str | int | float | None) for each in card.records() for value in each.values())


def test_a_comparison_is_still_a_dict_and_has_a_row_for_each_group(card):
    found = compare({"one": [card], "two": [replace(card, score=0.8), replace(card, score=0.6)]})
    assert found == dict(found)
    better, worse = found.records()
    assert (better["name"], better["rank"], better["runs"], better["score"]) == ("two", 1, 2, pytest.approx(0.7))
    assert [better["score_low"], better["score_high"]] == found["two"]["interval"]
    assert (worse["score"], worse["score_low"], worse["mean_food"]) == (card.score, None, card.mean_food)


def test_a_comparisons_rows_keep_the_warnings_and_equal_food_is_level(card):
    assert compare({"one": [replace(card, warnings=["Games repeat."])]}).records()[0]["warnings"] == "Games repeat."
    level = compare({"a": [replace(card, mean_food=0.1 + 0.2)], "b": [replace(card, mean_food=0.3)]})
    assert [each["rank"] for each in level.records()] == [1, 1]


@pytest.mark.parametrize("name", NAMES)
def test_a_name_stays_text(name, card, tmp_path):
    named = replace(card, agent=name)
    named.write_csv(tmp_path / "card.csv")
    assert read_csv(tmp_path / "card.csv")[0]["name"] == ("'" + name if name[0] in "=@" else name)
    page = markdown.markdown(named.to_markdown(), extensions=["tables"])
    first_cell = page.partition("<td>")[2].partition("</td>")[0]
    assert "<" not in first_cell
    assert Markup(first_cell).unescape() == name


def test_markdown_keeps_its_rows_and_does_not_round_a_loss_away(card):
    table = replace(card, agent="two\nlines", win_rate=0.99999).to_markdown()
    assert len(table.splitlines()) == 5
    assert "| 99.99% (" in table


def test_the_command_line_writes_both(cli, tmp_path):
    game = "--game", "ladders", "--episodes", 2
    cli("evaluate", "bfs", "furthest", *game, "--csv", "both.csv", "--markdown", "both.md")
    assert [row["name"] for row in read_csv(tmp_path / "both.csv")] == ["bfs", "furthest"]
    assert "| bfs | 1 | 1.000 (" in (tmp_path / "both.md").read_text()
    assert "must end in .md" in cli("evaluate", "bfs", *game, "--markdown", "both.csv", fails=True)
