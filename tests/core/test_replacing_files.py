"""What a write keeps of the file that was there."""

import errno
import os
import shutil
import stat
import sys

import pytest
from places import RELEASED

from snake_agents import Scorecard, SuiteResults
from snake_agents.runs.run import Run
from snake_env import Board
from snake_env.core import replacing

on_unix = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such modes, and few may make links")


def write(path, data=b"new"):
    with replacing(path) as file:
        file.write(data)


def mode_of(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.fixture
def old(tmp_path):
    (tmp_path / "old").write_bytes(b"old and longer")
    return tmp_path / "old"


@on_unix
@pytest.mark.parametrize("mode", [0o600, 0o640, 0o666])
def test_a_file_keeps_its_mode_even_while_it_is_written(mode, old):
    old.chmod(mode)
    with replacing(old) as file:
        file.write(b"new")
        assert [mode_of(path) for path in old.parent.iterdir()] == [mode, mode]
    assert (old.read_bytes(), mode_of(old)) == (b"new", mode)


@on_unix
@pytest.mark.parametrize(("umask", "mode"), [(0o077, 0o600), (0o002, 0o664)])
def test_a_new_file_follows_the_umask(umask, mode, tmp_path):
    before = os.umask(umask)
    try:
        write(tmp_path / "new")
    finally:
        os.umask(before)
    assert mode_of(tmp_path / "new") == mode


@on_unix
@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_a_link_stays_a_link(link, old, tmp_path):
    link(old, tmp_path / "link")
    write(tmp_path / "link")
    assert old.read_bytes() == b"new" and old.samefile(tmp_path / "link")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["link", "old"]


@on_unix
def test_a_link_to_nothing_gets_its_file(tmp_path):
    (tmp_path / "link").symlink_to("later")
    write(tmp_path / "link")
    assert (tmp_path / "later").read_bytes() == b"new"


def test_a_read_only_file_is_refused(old):
    old.chmod(0o444)
    with pytest.raises(PermissionError, match="read-only"):
        write(old)
    assert old.read_bytes() == b"old and longer"


@on_unix
def test_a_pipe_is_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(OSError, match="ordinary file"):
        write(tmp_path / "pipe")
    assert (tmp_path / "pipe").is_fifo()


@pytest.mark.parametrize("failing_sync", [1, 2])
def test_a_full_disk_loses_nothing_of_a_file_with_two_names(failing_sync, old, tmp_path, monkeypatch):
    os.link(old, tmp_path / "link")
    syncs = []

    def sync(descriptor):
        syncs.append(descriptor)
        if len(syncs) == failing_sync:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", sync)
    with pytest.raises(OSError, match="No space"):
        write(old)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old and longer"] * 2


@on_unix
@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_a_linked_copy_of_a_run_stays_whole_when_the_other_goes_on(link, tmp_path):
    shutil.copytree(RELEASED / "run-v1", tmp_path / "backup")
    shutil.copytree(tmp_path / "backup", tmp_path / "run", copy_function=link)
    run = Run.load(tmp_path / "run")
    run.steps += 1
    run.save(tmp_path / "run")
    assert Run.load(tmp_path / "backup").steps == Run.load(tmp_path / "run").steps - 1


@pytest.fixture(scope="module")
def writers():
    card, results = Scorecard.load(RELEASED / "scorecard-v1.json"), SuiteResults.load(RELEASED / "suite-v1.json")
    return {
        "card.json": card.save,
        "suite.json": results.save,
        "board.json": Board.classic().save,
        "card.csv": card.write_csv,
        "page.html": results.write_html,
    }


WRITERS = ["card.json", "suite.json", "board.json", "card.csv", "page.html"]


@pytest.mark.parametrize("writer", WRITERS)
def test_a_writer_replaces_only_a_file_with_its_own_suffix(writer, writers, tmp_path):
    write_one, suffix = writers[writer], os.path.splitext(writer)[1]
    kept = {"model.zip", "train.py", "notes", "run.json", "suite.json", "a.md"} - {writer}
    kept |= {f"a{other}" for other in (".json", ".csv", ".html") if other != suffix}
    for name in kept:
        (tmp_path / name).write_text("mine")
        with pytest.raises(ValueError, match=f"would replace {name}.*choose another name"):
            write_one(tmp_path / name)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == dict.fromkeys(kept, "mine")
    (tmp_path / "empty").touch()
    for name in writer, f"OLD{suffix.upper()}":
        (tmp_path / name).write_text("old")
    for name in writer, f"OLD{suffix.upper()}", "any new name", "empty":
        write_one(tmp_path / name)
        assert (tmp_path / name).read_bytes() == (tmp_path / writer).read_bytes() != b"old"


@on_unix
@pytest.mark.parametrize("link", [os.symlink, os.link])
@pytest.mark.parametrize("name", ["model.zip", "run.json"])
def test_a_link_does_not_lead_a_writer_to_another_kind_of_file(link, name, writers, tmp_path):
    (tmp_path / name).write_text("mine")
    link(tmp_path / name, tmp_path / "card.json")
    with pytest.raises(ValueError, match=f"would replace {name}"):
        writers["card.json"](tmp_path / "card.json")
    assert (tmp_path / name).read_text() == "mine"


def test_a_sheet_of_grades_is_replaced(writers, tmp_path):
    (tmp_path / "grades.csv").write_text("name,score\nada,0.5\n")
    writers["card.csv"](tmp_path / "grades.csv")
    assert b"win_rate" in (tmp_path / "grades.csv").read_bytes()
