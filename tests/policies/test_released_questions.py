"""Files of questions that a release wrote still open, and grade as they did."""

import json
import shutil
from pathlib import Path

import pytest

from snake_agents import grade

RELEASED = Path(__file__).parents[1] / "released" / "a3dbe86"


@pytest.mark.parametrize("game", ["snake", "dice"])
def test_released_questions_grade_as_they_did(game):
    asked = [json.loads(line) for line in (RELEASED / f"{game}-questions.jsonl").read_text().splitlines()]
    assert len(asked) == 4
    for question in asked:
        for form in "Answer: {}", "The answer is {}.", "<answer>{}</answer>", "\\boxed{{{}}}", "Let me see.\n{}":
            grades = {move: grade(question, form.format(move)) for move in question["moves"]}
            assert grades == {move: float(regret == 0) for move, regret in question["regrets"].items()}
        assert grade(question, "Sorry.") == 0


def test_a_released_file_is_still_known_as_questions(cli, tmp_path):
    shutil.copy(RELEASED / "dice-questions.jsonl", tmp_path / "asked.jsonl")
    assert "2 questions" in cli("questions", "--game", "ladders-dice", "--count", 2, "--out", "asked.jsonl")
