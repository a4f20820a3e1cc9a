"""A log's file, as we write it and as other programs do."""

import gzip
import json
from dataclasses import replace

import pytest
from own_games import OwnGame

from snake_agents import GameLog
from snake_agents.logs import files


def card_of(log):
    return replace(log.card(baselines=[]), agent="mine")


@pytest.fixture(scope="module")
def log():
    game = OwnGame(head_last=True, growth="invented", rewards=(10, 1, -0.5))
    return game.play(6, GameLog(8, 7, 20, (20, 60), "row-col", "safe"), lambda at: (20 * at[1] + 20, 20 * at[0] + 60))


@pytest.fixture
def text(log, tmp_path):
    log.save(tmp_path / "log.jsonl")
    return (tmp_path / "log.jsonl").read_text()


def loaded(data, tmp_path):
    (tmp_path / "other.jsonl").write_bytes(data)
    return GameLog.load(tmp_path / "other.jsonl")


def test_a_saved_log_gives_the_same_card(log, text, tmp_path):
    log.save(tmp_path / "log.jsonl.gz")
    assert gzip.decompress((tmp_path / "log.jsonl.gz").read_bytes()).decode() == text
    assert card_of(GameLog.load(tmp_path / "log.jsonl.gz")) == card_of(log)
    assert json.loads(text.splitlines()[1])["body"] == [[80, 80], [80, 100], [80, 120]]
    with pytest.raises(ValueError, match="must end in"):
        log.save(tmp_path / "agent.py")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_from_windows_is_the_same_log(encoding, log, text, tmp_path):
    assert card_of(loaded((text + "\n").replace("\n", "\r\n").encode(encoding), tmp_path)) == card_of(log)


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_file_that_was_cut_short_gives_its_whole_episodes(pack, text, tmp_path):
    data = pack(text.encode())
    assert 2 <= card_of(loaded(data[: len(data) * 3 // 4], tmp_path)).episodes < 6


def test_a_game_that_is_started_again_may_add_to_its_file(text, tmp_path):
    crashed = "".join(text.splitlines(keepends=True)[:5])[:-9]
    assert card_of(loaded((crashed + text + text).encode(), tmp_path)).episodes == 12


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ([], "begins with a line"),
        (['{"format": 2, "width": 5, "height": 5}'], "newer"),
        (['{"format": 1, "width": 5, "height": 5}', "score: 3", "{}"], "line 2 is not one JSON object"),
        (['{"format": 1, "width": 5, "height": 5}', '{"snake": []}'], 'line 2: a line needs "body"'),
        (['{"format": 1, "width": 5, "height": 5}', '{"body": [[0, 0]]}'], 'needs "food"'),
        (['{"format": 1, "width": 5, "height": 5}', '{"format": 1, "width": 6, "height": 5}'], "another game"),
    ],
)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(lines, cause, tmp_path):
    with pytest.raises(ValueError, match=f"other.jsonl: .*{cause}"):
        loaded("\n".join(lines).encode(), tmp_path)


@pytest.mark.parametrize(("limit", "filler"), [("MAX_BYTES", b" \n"), ("MAX_LINES", b"\n"), ("MAX_LINE_BYTES", b" ")])
def test_a_file_that_unpacks_to_too_much_is_refused_before_it_is_parsed(limit, filler, monkeypatch, tmp_path):
    monkeypatch.setattr(files, limit, 1000)
    with pytest.raises(ValueError, match="limit"):
        loaded(gzip.compress(b"not JSON\n" + filler * 3000), tmp_path)


def test_a_log_past_the_limit_replaces_no_file(log, text, monkeypatch, tmp_path):
    monkeypatch.setattr(files, "MAX_LINES", 10)
    with pytest.raises(ValueError, match="limit"):
        log.save(tmp_path / "log.jsonl")
    assert (tmp_path / "log.jsonl").read_text() == text


def test_the_shell_scores_and_compares_logs(log, cli, tmp_path):
    log.save(tmp_path / "one.jsonl.gz")
    OwnGame(seed=1).play(9).save(tmp_path / "two.jsonl")
    said = cli("evaluate", "one.jsonl.gz", "--baselines", "none", "--html", "report.html")
    assert "Bug in the game (bad-growth)" in said and "one.jsonl.gz" in (tmp_path / "report.html").read_text("utf-8")
    assert "two.jsonl" in cli("evaluate", "one.jsonl.gz", "two.jsonl", "--baselines", "none")
    assert "its own game" in cli("evaluate", "two.jsonl", "--size", "6x6", fails=True)
    assert "only with other logs" in cli("evaluate", "two.jsonl", "bfs", fails=True)
    assert "is a log, not an agent" in cli("watch", "two.jsonl", "--out", "film.gif", fails=True)
