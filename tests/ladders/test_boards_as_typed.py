"""Words and decimal commas in board files."""

import json

import pytest

from snake_env import Board


def load(text, folder):
    (folder / "board").write_text(text)
    return Board.load(folder / "board")


@pytest.mark.parametrize(("typed", "finish"), [("Exact", "exact"), ("BOUNCE.", "bounce"), (" Overshoot ", "overshoot")])
def test_words_may_have_capitals_and_spaces_round_them(typed, finish, tmp_path):
    value = {" Finish": typed, "JUMPS": [{"Type": " Chute ", "From": 9, "TO ": 2}]}
    assert load(json.dumps(value), tmp_path) == Board(snakes={9: 2}, finish=finish)


@pytest.mark.parametrize(
    "text",
    [
        "size;30,0\n3,0;22,0\n27,00;1,00",
        "size\t30,0\n3,0\t22,0\n27,0\t1,0",
        "size,30,0\n3;22\n27,1",
        'size,30\n"3,0","22,0"\n27,1',
    ],
)
def test_decimal_commas_give_the_same_board(text, tmp_path):
    assert load(text, tmp_path) == Board(30, {27: 1}, {3: 22})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("start;0\n30,0\n3,0;22,0", "decimal comma"),
        ("start;0\n3,0;22,0\n27,0", "decimal comma"),
        ("3,0 22,0\n27,0 1,0", "line 1"),
        ("3,5;22,0", "line 1"),
        ("Finish: Bounce back\n3,22", "finish"),
        ("finish,overshoot # for the little ones\n3,22", "finish"),
        ("size,\n3,22", "size must be"),
        ("Size;n/a\n3;22", "size must be"),
        ("Start: off the board\n3,22", "start,0"),
    ],
)
def test_a_line_that_would_give_another_board_is_refused(text, cause, tmp_path):
    with pytest.raises(ValueError, match=cause):
        load(text, tmp_path)
