import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from strategies import boards

from snake_env import Board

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
        pytest.param(" " * (33 * 2**20), "32 MB", id="huge"),
    ],
)
def test_a_bad_file_gets_one_line_with_its_name_and_the_cause(text, cause, cli, tmp_path):
    (tmp_path / "mine.json").write_text(text)
    error = cli("solve", "ladders", "--board", "mine.json", fails=True)
    assert "mine.json" in error
    assert cause in error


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
