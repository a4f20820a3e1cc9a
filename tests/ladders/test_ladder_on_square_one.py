"""A ladder on square 1 makes two games, one for each start."""

import json
import pickle
from dataclasses import replace

import gymnasium as gym
import pytest
from gymnasium.envs.registration import EnvSpec
from places import RELEASED

import snake_agents
from snake_env import Board, LaddersEnv, expected_rolls, fewest_rolls, snakes_and_ladders

LADDERS, DICE = "snake_env/SnakesAndLadders-v1", "snake_env/SnakesAndLaddersDice-v1"
CLASSIC = Board.classic()
BOTH_READINGS = r"1 → 38.*With 0.*classic.*With 1.*LeetCode"
JSON_FORMS = [
    {"ladders": {"1": 38}},
    {"ladders": [[1, 38]], "start": None},
    {"1": 38, "16": 6},
    [[1, 38], [16, 6]],
    [{"bottom": 1, "top": 38}],
    {"size": 100, "jumps": [["1.0", 38]]},
]
TABLES = ["1,38\n16,6", "to;from\n38,0;1,0", "Ladders\n1 -> 38", "start,end\n1,38"]
STORED_FILES = RELEASED / "1b160e7-boards"
STORED = Board(12, {11: 2}, {1: 10, 3: 6}, start=1)


def test_a_board_with_that_ladder_needs_its_start():
    with pytest.raises(ValueError, match=BOTH_READINGS):
        Board(100, CLASSIC.snakes, CLASSIC.ladders)
    rolls = [expected_rolls(Board(100, CLASSIC.snakes, CLASSIC.ladders, start)) for start in (0, 1)]
    assert rolls == pytest.approx([39.225, 39.878], abs=0.001)


def test_any_other_board_starts_on_square_1():
    assert Board(9, {5: 1}, {2: 7}).start == Board(9, ladders={1: 1}).start == 1
    assert replace(STORED, finish="bounce").start == 1


@pytest.mark.parametrize("value", JSON_FORMS, ids=str)
@pytest.mark.parametrize(
    "use",
    [
        lambda board: gym.make(LADDERS, board=board),
        lambda board: gym.make_vec(DICE, 2, board=board),
        lambda board: LaddersEnv(board=board),
        fewest_rolls,
        expected_rolls,
    ],
)
def test_it_is_refused_wherever_a_board_is_taken(use, value):
    with pytest.raises(ValueError, match=BOTH_READINGS):
        use(value)


@pytest.mark.parametrize("text", [*map(json.dumps, JSON_FORMS), *TABLES])
def test_it_is_refused_in_every_form_of_file(text, tmp_path):
    (tmp_path / "board").write_text(text)
    with pytest.raises(ValueError, match=BOTH_READINGS):
        Board.load(tmp_path / "board")


@pytest.mark.parametrize("given", [("--board", "board.csv"), ("--env", "board=board.csv"), ("--env", "board=[[1,38]]")])
@pytest.mark.parametrize("command", [("solve", "ladders"), ("evaluate", "optimal", "--game", "ladders")])
def test_it_is_refused_in_the_shell(command, given, cli, tmp_path):
    (tmp_path / "board.csv").write_text("1,38")
    assert "start,0" in cli(*command, *given, fails=True)


def test_leetcodes_own_forms_keep_its_rule():
    assert snakes_and_ladders({}, {1: 38}, 38) == 7
    matrix = [[-1, -1, -1], [-1, -1, -1], [9, -1, -1]]
    assert gym.make(LADDERS, board=matrix).unwrapped.board == Board(9, ladders={1: 9}, start=1)
    assert fewest_rolls(matrix) == 2


def test_a_stored_board_keeps_the_start_that_it_had():
    assert (
        Board.load(STORED_FILES / "board.json") == pickle.loads((STORED_FILES / "board.pickle").read_bytes()) == STORED
    )


@pytest.mark.parametrize("line", range(4), ids=["a Board", "a dict", "a dict and dice", "a file"])
def test_a_stored_spec_keeps_the_start_that_it_had(line, monkeypatch):
    monkeypatch.chdir(STORED_FILES)
    spec = EnvSpec.from_json((STORED_FILES / "specs.jsonl").read_text().splitlines()[line])
    env = gym.make(spec)
    assert env.unwrapped.board == gym.make(EnvSpec.from_json(env.spec.to_json())).unwrapped.board == STORED
    assert gym.make_vec(spec, 2).unwrapped.board == (STORED, STORED)
    assert gym.make(spec, render_mode="ansi_list").render_mode == "ansi_list"
    assert snake_agents.evaluate("optimal", env, 2, baselines=[]).env_kwargs["board"] == STORED.to_dict()


def test_a_stored_card_and_run_keep_the_start_that_they_had():
    card = snake_agents.Scorecard.load(STORED_FILES / "card.json")
    assert gym.make(card.env_id, **card.env_kwargs).unwrapped.board == STORED
    assert snake_agents.load(STORED_FILES / "run").env.unwrapped.board == STORED
