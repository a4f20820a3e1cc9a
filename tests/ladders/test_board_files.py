import json

import gymnasium as gym
import naive
import pytest
from hypothesis import given
from hypothesis import strategies as st
from strategies import boards

import snake_env
from snake_env import Board
from snake_env.core.files import MAX_JSON_BYTES
from snake_env.ladders.board import MAX_SIZE

CLEAN = '{\n"size": 30,\n"snakes": {"27": 1},\n"ladders": [[3, 22]]\n}\n'


@pytest.mark.parametrize(
    "data",
    [
        *(CLEAN.encode(encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32")),
        CLEAN.replace("\n", "\r\n").encode(),
        *(CLEAN.replace("22", spelt).encode() for spelt in ("22.0", '"22"', '" 22.0 "', "2.2e1")),
        CLEAN.replace('"27"', '"27.0"').encode(),
    ],
)
def test_a_board_reads_alike_however_it_was_saved(data, tmp_path):
    (tmp_path / "board.json").write_bytes(data)
    assert Board.load(tmp_path / "board.json") == Board(30, {27: 1}, {3: 22})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        (" \n", "empty"),
        ("{}", "a matrix or an object"),
        ("[]", "rows"),
        ('{"size": 30,}', "not valid JSON"),
        ("[[-1, -1], [-1]]", "row 2"),
        ("[[-1, 0], [-1, -1]]", "written -1"),
        ('{"ladders": {"80": 104}}', "80 → 104"),
        ('{"ladders": {"8": 22.5}}', "22.5"),
        ('{"size": "1.000"}', "1.000"),
        ('{"size": true}', "True"),
        ('{"size": NaN}', "nan"),
        ('{"size": 1e300}', "10,000,000"),
        ('{"snakes": {"16": 6, "16": 7}}', "'16' is given twice"),
        ('{"snakes": {"16": 6, "16.0": 7}}', "16 is given twice"),
        ('{"snakes": [[16, 6]], "ladders": [[16, 30]]}', "both a snake and a ladder"),
        ('{"snaks": {}}', 'did you mean "snakes"'),
        ('{"format": 2, "portals": {}}', "newer"),
        pytest.param("[" * 100_000, "nested too deeply", id="deep"),
    ],
)
def test_a_bad_file_gets_one_line_with_its_name_and_the_cause(text, cause, cli, tmp_path):
    (tmp_path / "mine.json").write_text(text)
    error = cli("solve", "ladders", "--board", "mine.json", fails=True)
    assert "mine.json" in error
    assert cause in error


def test_a_file_past_the_limit_is_refused(cli, tmp_path):
    with (tmp_path / "huge.json").open("wb") as file:
        file.truncate(MAX_JSON_BYTES + 1)
    assert "huge.json: the file is larger than the limit of 256 MB" in cli(
        "solve", "ladders", "--board", "huge.json", fails=True
    )


def test_the_limit_has_room_for_any_saved_board(tmp_path):
    jumps = 1000
    Board(MAX_SIZE, {MAX_SIZE - k: MAX_SIZE - k - 1 for k in range(jumps)}).save(tmp_path / "board.json")
    assert (tmp_path / "board.json").stat().st_size / jumps * MAX_SIZE < MAX_JSON_BYTES


@given(board=boards())
def test_a_saved_board_loads_as_itself(board, tmp_path_factory):
    path = tmp_path_factory.getbasetemp() / "saved.json"
    board.save(path)
    assert Board.load(path) == board


KEYS = st.sampled_from(["size", "snakes", "ladders", "start", "finish", "format", "3", "x"])
JSON = st.recursive(
    st.none() | st.booleans() | st.integers(-2, 9) | st.floats() | KEYS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
)


@given(value=JSON)
def test_any_json_is_a_board_or_a_value_error_that_names_the_file(value, tmp_path_factory):
    path = tmp_path_factory.getbasetemp() / "fuzzed.json"
    path.write_text(json.dumps(value))
    try:
        assert Board.load(path).size >= 1
    except ValueError as error:
        assert str(error).startswith(str(path))


HUNDRED, FORTY = Board(100, {71: 12}, {8: 64}), Board(40, {31: 2}, {6: 25})


@pytest.mark.parametrize(
    ("value", "board"),
    [
        ({"8": 64, "71": 12}, HUNDRED),
        ([[8, 64], [71, 12]], HUNDRED),
        ([[8, 64]], Board(ladders={8: 64})),
        ([[4, 2], [1, 3]], Board(4, {4: 4, 3: 2}, {2: 3})),
        ([{"To": 64, "FROM": 8}, {"start": "71", "end": "12", "id": 2}], HUNDRED),
        ([{"top": 64, "bottom": 8}, {"tail": 12, "head": 71}], HUNDRED),
        ([{"type": "Snake", "bottom": 12, "top": 71}, {"type": "ladder", "head": 64, "tail": 8}], HUNDRED),
        ({"Size": 40, "Chutes": [{"bottom": 2, "top": 31}], "LADDERS": [{"bottom": 6, "top": 25}]}, FORTY),
        ({"boardSize": 40, "jumps": {"31": 2, "6": 25}}, FORTY),
    ],
)
def test_each_json_form_is_read_from_a_file_and_by_an_environment(value, board, tmp_path):
    (tmp_path / "board.json").write_text(json.dumps(value))
    assert Board.load(tmp_path / "board.json") == board
    assert gym.make(naive.LADDERS, board=value).unwrapped.board == board


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    ("text", "board"),
    [
        ("8,64\n71,12", HUNDRED),
        ('sep=;\r\nZoë\'s board, 2024;\r\n;\r\n"von";"nach"\r\n8,0;64,0;\r\n"71";"12"\r\n', HUNDRED),
        ("Snakes and Ladders\r\rEnd square\tStart square\r64\t8\r12\t71\r", HUNDRED),
        ("destination,square\n64,8\n12,71", HUNDRED),
        ("How to start\n8 -> 64  # the long one\n# 9 50\n71 to 12", HUNDRED),
        ("type,bottom,top\nladder,8,64\nsnake,12,71", HUNDRED),
        ("8,64,the long one; steep\n#snake,50,9\n71,12,from 71 to 12", HUNDRED),
        ('Notes,To,From,id\n"long, and\nsteep",64,8,1\nsee #1,12,71,2\n# old,9,50,3', HUNDRED),
        ("destination;square;notes\n64;8;long, steep\n12;71;", HUNDRED),
        ("Snakes and Ladders 2024\n| from | to |\n|---|---|\n| 8 | 64 |\n| 71 | 12 |", HUNDRED),
        ("# to from\n6.40e+01 8.00e+00\n1.20e+01 7.10e+01", HUNDRED),
        (",from,to\n0,8,64\n1,71,12", HUNDRED),
        ('"8,64"\n\t71 12', HUNDRED),
        ("40\n\n6 25\n31 2", FORTY),
        ("Size,40\nSnakes:\ntail,head\n2,31\nLadders:\nbottom,top\n6,25", FORTY),
    ],
)
def test_two_columns_are_read_as_people_save_them(text, board, encoding, tmp_path):
    (tmp_path / "board.csv").write_bytes(text.encode(encoding))
    assert Board.load(tmp_path / "board.csv") == board


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[-1, -1, 7, -1, -1, -1, -1, -1]", "count from 0 or from 1"),
        ('{"1": 1, "2": 3, "3": 3, "4": 4}', "no size is given"),
        ('{"size": 30, "Size": 40}', "given twice"),
        ('[{"from": 8, "to": 64, "used": false}]', "'used'"),
        ('[{"head": 8, "tail": 64}]', "goes up"),
        ('[{"from": 8, "top": 64}]', "which way"),
        ("1\n8 64\n1\n71 12", "counts"),
        ("2\n8 64\n71 12", "count"),
        ("1 2\n8 64\n71 12\n90 3", "counts"),
        ("ladders:\n  8: 64", "line 2"),
        ("#DIV/0!,64\n71,12", "line 1"),
        ("snake;71;12\nladder;#N/A;#N/A", "line 2"),
        ("71\t12\n###\t64", "line 2"),
        ('// mine\n{\n"8": 64\n}', "line 3"),
        ("8,6A\n71,12", "line 1"),
        ("B,64\n71,12", "line 1"),
        ("80,\n71,12", "line 1"),
        ("8,64\n71,12,3", "line 2"),
        ("8,64\n8,65", "given twice"),
        ("Our board, 2024\n8,64", "put # before"),
        ("sise,40\nfrom,to\n6,25", "line 1"),
        ("about 8,64\n71,12", "line 1"),
        ("8,64\nn/a,n/a", "line 2"),
        ("type,from,to,id\nladder,#REF!,64,1\nsnake,71,12,2", "line 2"),
        ("from,to,id\n#N/A,#N/A,1\n71,12,2", "line 2"),
        ("1,8,64\n2,71,12", "line 1"),
        ("from,to,notes\n8,,64", "line 2"),
        ("name,from,to\na,8,64\nTotal,8,64", "line 3"),
        ("id,from,to\n#1,8,64\n2,71,12", "line 2"),
        ("type,bottom,top,notes\nsnak,12,71,long", "line 2"),
        ("size,from,to\n40,6,25", "line 1"),
        ("snake head,snake tail,ladder bottom,ladder top\n71,12,8,64", "line 1"),
        ('8,64,"long\n71,12', "never closed"),
        ("My 9x9 board\n8,64", "81 squares"),
        ("finish,bounce\n8,64", "finish"),
        ("snakes,ladders\n71,8", "columns"),
        ("8,164", "past the last square"),
        ("just words", "no line"),
    ],
)
def test_a_doubtful_file_is_refused_with_a_form_that_is_read(text, cause, tmp_path):
    path = tmp_path / "board"
    path.write_text(text)
    with pytest.raises(ValueError, match=cause) as refusal:
        Board.load(path)
    path.write_text(str(refusal.value)[str(refusal.value).rindex('{"size"') :])
    assert Board.load(path) == Board(40, {33: 4}, {5: 29})


@pytest.mark.parametrize(("line", "start"), [("start,0", 0), ("Start;0,0;", 0), ("start 0 # off", 0), ("start,1", 1)])
def test_a_table_may_set_its_start(line, start, tmp_path):
    (tmp_path / "board.csv").write_text(f"size,12\n{line}\nstart,end\n1,10")
    assert Board.load(tmp_path / "board.csv") == Board(12, ladders={1: 10}, start=start)


def test_a_snake_may_lead_off_the_board_only_where_games_start_there(tmp_path):
    board = Board(size=8, start=0, snakes={5: 0})
    (tmp_path / "board.csv").write_text("size,8\nstart,0\n5,0")
    board.save(tmp_path / "board.json")
    assert Board.load(tmp_path / "board.csv") == Board.load(tmp_path / "board.json") == board
    env = gym.make("snake_env/SnakesAndLadders-v1", board=board, render_mode="rgb_array")
    env.reset()
    assert env.step(4)[0] == env.unwrapped.set_state(env.unwrapped.get_state()) == 0
    assert env.render().any()
    assert snake_env.expected_rolls(board, [[5, 4]]) == 4
    with pytest.raises(ValueError, match=r'5 → 0 leads off the board.*"start" to 0'):
        Board(size=8, snakes={5: 0})
