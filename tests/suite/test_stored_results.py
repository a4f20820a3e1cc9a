"""What each release's suite stored opens whole."""

import csv
import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest
from places import RELEASED

from snake_agents import Scorecard, SuiteResults, run_suite
from snake_agents.suite import tasks

FULL = RELEASED / "1b160e7" / "suite"
SUITE_OF_FILE = {
    "suite-v1.json": 1,
    "0.2.0/suite/suite.json": "1-quick",
    "0.3.0/suite.json": "1-quick",
    "1b160e7/suite/suite.json": 1,
    "a3dbe86/suite/suite.json": 2,
}


def train(env_id, steps, seed):
    assert seed, "a stored run was trained again"
    return lambda observation: 0


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(("file", "suite"), SUITE_OF_FILE.items())
def test_stored_results_open_whole_and_are_shown(file, suite, tmp_path):
    stored, results = json.loads((RELEASED / file).read_text()), SuiteResults.load(RELEASED / file)
    assert (results.name, results.suite, results.settings) == (stored["name"], suite, stored.get("settings"))
    assert (results.runs, results.versions) == (stored["runs"], stored["versions"])
    results.save(tmp_path / "again.json")
    assert SuiteResults.load(tmp_path / "again.json").to_dict() == results.to_dict()
    results.write_html(tmp_path / "page.html")
    scores = pd.DataFrame(stored["runs"]).groupby("task")["score"].mean()
    for shown in str(results), results.to_markdown(), (tmp_path / "page.html").read_text(encoding="utf-8"):
        assert all(task in shown and f"{score:.3f}" in shown for task, score in scores.items())
        assert ("(reference)" in shown) == (suite != "1-quick")


@pytest.mark.parametrize("folder", [RELEASED / "0.2.0" / "suite", FULL])
def test_the_records_are_those_of_the_stored_sheet_and_cards(folder):
    with (folder / "results.csv").open(encoding="utf-8-sig") as sheet:
        rows = list(csv.DictReader(sheet))
    for row, record in zip(rows, SuiteResults.load(folder).records(), strict=True):
        for key in "task", "env_id", "budget", "games", "oracle", "oracle_version":
            assert str(record[key]) == row[key]
        assert Scorecard.load(folder / "cards" / f"{row['task']}-seed-0.json").score == record["score"]


def test_a_folder_resumes_once_it_is_vouched_for_and_loses_no_field(tmp_path, monkeypatch):
    monkeypatch.setitem(tasks.SUITES, tasks.VERSION, tuple(task._replace(games=2) for task in tasks.FULL))
    folder = shutil.copytree(FULL, tmp_path / "suite")
    before = json.loads((folder / "suite.json").read_text()) | {"added_later": 1, "suite": tasks.VERSION}
    before["settings"] = "0123abcd"
    before["runs"][0]["added_later"] = 2
    (folder / "suite.json").write_text(json.dumps(before))
    with ThreadPoolExecutor(1) as executor:
        with pytest.raises(ValueError, match="resume=True"):
            run_suite(train, folder, [0, 1], executor=executor)
        assert len(run_suite(train, folder, [0, 1], resume=True, executor=executor).runs) == 12
    after = json.loads((folder / "suite.json").read_text())
    assert after | {"runs": after["runs"][:6], "format": 1} == before
    assert len(SuiteResults.load(folder).runs) == 12


def test_a_folder_of_the_quick_check_takes_no_more_runs_and_is_left_as_it_is(tmp_path):
    folder = shutil.copytree(RELEASED / "0.2.0" / "suite", tmp_path / "suite")
    before = contents(folder)
    with pytest.raises(ValueError, match="results of suite 1-quick, not 2; choose another folder"):
        run_suite(train, folder, name=SuiteResults.load(folder).name)
    assert contents(folder) == before
