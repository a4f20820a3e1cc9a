"""Outputs that would destroy a file, options that would do nothing, and folders that are not one group."""

import json
import os
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from places import RELEASED

from snake_agents.cli import main
from snake_agents.runs.run import Run

WORK = (
    "scoring.making.record_episodes",
    "scoring.making.Tables",
    "scoring.many_tables.score_tables",
    "report.film.watch",
)


@pytest.fixture
def refused(cli, monkeypatch):
    """Runs a command among a user's files, and returns its complaint. It may do no work, and change no file."""
    for work in WORK:
        monkeypatch.setattr(f"snake_agents.{work}", None)
    for name in "a.zip", "b.zip":
        Path(name).write_bytes(b"PK\x03\x04")
    Path("map.csv").write_text("0,0,0,0\n0,0,0,0\n")
    Path("map.md").write_text("....\n....\n")
    Path("board.csv").write_text("size,30\n3,22\n")
    Path("board.png").write_text("size,30\n3,22\n")
    Path("table.py").write_text("q = [0] * 101\n")
    Path("locked.md").write_text("Marks")
    Path("locked.md").chmod(0o444)
    Path("empty.md").touch()
    os.link("empty.md", "empty.csv")
    os.link("a.zip", "a.html")
    np.save("q.npy", np.zeros((101, 6)))
    shutil.copy(RELEASED / "scorecard-v1.json", "card.json")
    shutil.copytree(RELEASED / "run-v1", "run")

    def files():
        return {
            path: path.is_file() and path.read_bytes() for path in Path().rglob("*") if "__pycache__" not in path.parts
        }

    def run(command):
        before = files()
        complaint = cli(*command.split(), fails=True)
        assert files() == before
        return complaint

    return run


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("evaluate --html a.zip b.zip --game snake", "must end in .html"),
        ("evaluate --csv a.zip b.zip --game snake", "must end in .csv"),
        ("evaluate --markdown a.zip b.zip --game snake", "must end in .md"),
        ("evaluate bfs --html card.json", "must end in .html"),
        ("evaluate bfs --html a.html", "would replace a.zip"),
        ("evaluate bfs --walls map.csv --csv map.csv", "also reads"),
        ("evaluate q.npy --game ladders --board board.csv --csv board.csv", "also reads"),
        ("evaluate bfs --walls map.md --markdown ./map.md", "also reads"),
        ("evaluate bfs --csv empty.csv --markdown empty.md", "also writes"),
        ("evaluate bfs --markdown locked.md", "read-only"),
        ("watch --out a.zip b.zip --game snake", "must end in .gif"),
        ("solve ladders --out board.csv", "must end in .png"),
        ("solve ladders --board board.png --out board.png", "also reads"),
        ("solve ladders --env board=board.png --out board.png", "also reads"),
        ("train ladders --out a.zip", "exists already"),
        ("train ladders --out .", "exists already"),
        ("train ladders --out a.zip --seeds 0-1", "a.zip"),
        ("train ladders --out run --seeds 0-1", "single run"),
        ("suite --algorithm ppo --out a.zip", "exists already"),
        ("suite --algorithm ppo --out run", "exists already"),
    ],
)
def test_no_output_replaces_a_file_of_another_kind(command, cause, refused):
    assert cause in refused(command)


OF_A_GAME = ["--game snake", "--size 4x4", "--wrap", "--walls map.md", "--board board.csv", "--env patience=9"]
NORMALIZE = "--normalize a.zip"
OF_A_BOARD = ["--within 50", "--seed 0", "--out x.png", "--picture route"]
OF_THE_VIEW = ["--env observation=features", "--env window=5", "--env patience=9"]
IDLE_OPTIONS = {
    "solve snake --size 2x2": [*OF_A_BOARD, *OF_THE_VIEW, "--env actions=relative", "--env death_reward=-5"],
    "solve snake --size 2x2 --discount 0.95": [*OF_A_BOARD, *OF_THE_VIEW, "--large", "--env width=3"],
    "solve ladders": ["--seed 0", "--large", "--discount 1", "--env patience=9", "--picture route", "--wrap"],
    "solve ladders-dice --board board.csv": ["--seed 1", "--large", "--env board=board.png", "--size 4x4"],
    "solve ladders-random": ["--large", "--env patience=9", "--board board.csv"],
    "evaluate card.json": [*OF_A_GAME, NORMALIZE, "--episodes 1000", "--seed 0", "--baselines none", "--discount 1"],
    "evaluate q.npy --game ladders": [NORMALIZE, "--episodes 5", "--seed 1"],
    "evaluate table.py:q --game ladders": ["--episodes 5", "--seed 1"],
    "evaluate bfs --size 4x4": [NORMALIZE, "--discount 0.9", "--env height=5", "bfs"],
    "evaluate bfs cycle --env patience=50": ["--baselines random", "--env patience=60"],
    "watch card.json --out x.gif": [*OF_A_GAME, NORMALIZE, "--seed 0"],
    "watch bfs --wrap --out x.gif": [NORMALIZE, "--env wrap=false"],
    "play ladders": ["--fps 3", "--wrap"],
    "play snake --size 4x4": ["--env width=5"],
    "train snake --size 4x4 --out x --steps 9 --algorithm ppo": [
        *("--set steps=5", "--set algorithm=dqn", "--env width=5", "--scheduler nowhere"),
        *("--set replay=9", "--set muon_factor=1", "--set imitation_rate=0.1", "--set caution=2"),
    ],
    "train snake --size 4x4 --out x --env observation=grid": ["--env window=5"],
    "train ladders --out x --algorithm dqn": ["--set clip=0.1", "--set entropy=0"],
    "train ladders --out x --algorithm imitate": ["--set learning_rate=0.1", "--set epochs=2"],
    "train ladders --out x --set network=table": ["--set layers=[8]"],
    "train ladders --out x --set check_games=0": ["--tensorboard"],
    "train ladders --out x --seeds 0-1": ["--set bfloat16=false", "--resume", "--seed 1"],
    "train snake --out run --resume": ["--recipe snake-6x6", "--start-from snake-6x6"],
    "diagnose --algorithm ppo --set gamma=0.9": ["--set gamma=0.5"],
    "suite --algorithm ppo --out x --set gamma=0.9": ["--set gamma=0.5"],
}


@pytest.mark.parametrize("command", IDLE_OPTIONS)
def test_an_option_that_has_no_effect_is_refused_by_its_name(command, refused):
    for option in IDLE_OPTIONS[command]:
        flag, _, value = option.partition(" ")
        complaint = refused(f"{command} {option}")
        assert "No such option" not in complaint
        assert flag.removeprefix("--") in complaint or ("=" in value and value.partition("=")[0] in complaint), option


def test_trust_is_refused_where_there_is_no_code_to_trust(refused):
    for command in (
        "evaluate card.json",
        "evaluate q.npy --game ladders",
        "evaluate bfs",
        "watch run",
        "watch card.json",
    ):
        assert "--trust has no effect" in refused(f"{command} --trust")


@pytest.mark.parametrize(
    ("agent", "argument", "is_idle"),
    [
        ("random", "death_reward=-5", True),
        ("random", "observation=features", True),
        ("mine.py:policy", "window=5 --env observation=grid", True),
        ("mine.py:policy", "window=5", False),
        ("mine.py:policy", "observation=features", False),
        ("random", "patience=20", False),
    ],
)
def test_an_argument_that_cannot_change_the_play_gets_a_warning(agent, argument, is_idle, cli, capsys):
    pytest.importorskip("PIL")
    Path("mine.py").write_text("def policy(seen):\n    return 1\n")
    assert main(f"watch {agent} --game snake --size 4 --env {argument} --out x.gif".split()) == 0
    assert ("has no effect" in capsys.readouterr().err) == is_idle


def save_run(folder, seed, is_finished=True, **changes):
    run = Run.load(RELEASED / "run-v1")
    steps = {"steps": run.steps + 1, "imitation_steps": 0}
    Path(folder).mkdir(parents=True)
    recipe = run.recipe.changed({**steps, **changes})
    replace(run, seed=seed, recipe=recipe, steps=run.steps + is_finished).save(Path(folder))


@pytest.mark.parametrize(
    ("folder", "second", "cause"),
    [
        ("runs/b", {"seed": 1, "learning_rate": 0.25}, "has 0.25"),
        ("runs/b", {"seed": 1, "is_finished": False}, "--resume"),
        ("runs/b", {"seed": 0}, "both have the seed 0"),
        ("runs/dqn/seed-1", {"seed": 1}, "a folder of runs itself"),
    ],
)
def test_a_folder_is_one_group_only_of_finished_runs_that_differ_in_their_seed(folder, second, cause, refused):
    save_run("runs/a", seed=0)
    save_run(folder, **second)
    complaint = refused("evaluate runs")
    assert cause in complaint and "evaluate runs/*/" in complaint


def test_runs_of_two_recipes_are_scored_when_each_is_named(cli):
    save_run("runs/a", seed=0)
    save_run("runs/b", seed=1)
    save_run("other", seed=0, is_finished=False, learning_rate=0.25)
    found = json.loads(cli("evaluate", "runs", "other/", "--episodes", 2, "--baselines", "none", "--json"))
    assert (list(found["groups"]), len(found["cards"])) == (["runs", "other/"], 3)
