"""Runs the examples and the code in the docs."""

import re
import runpy
import shlex
import subprocess
import sys
from itertools import pairwise

import click
import gymnasium as gym
import naive
import nbformat
import numpy as np
import pytest
import torch
from nbclient import NotebookClient
from places import ROOT
from stable_baselines3 import PPO
from stable_baselines3.common.utils import set_random_seed
from stable_baselines3.common.vec_env import VecNormalize

import snake_env
from snake_agents import BatchVecEnv, evaluate
from snake_agents.cli import cli as group

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
NOTEBOOK = ROOT / "docs" / "tutorial.ipynb"
RUN_ELSEWHERE = ("tutorial.md", "README.md")


def code_of(page):
    text, _, _ = page.read_text(encoding="utf-8").partition("\n## Recipes\n")  # `make libraries` runs those.
    return "\n".join(re.findall(r"```python\n(.*?)```", text, re.DOTALL))


PAGES_WITH_CODE = [page for page in PAGES if code_of(page) and page.name not in RUN_ELSEWHERE]


def commands_of(page):
    lines = re.findall(r"^snake-env (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return [tuple(shlex.split(line, comments=True)) for line in lines]


def is_quick(command):
    """It trains nothing, needs no screen, and reads nothing that a training or a class made."""
    if "--large" in command or any(word.startswith(("runs/", "class/", "logs/")) for word in command):
        return False
    return command[0] in ("solve", "evaluate", "questions") or (command[0] == "watch" and "--out" in command)


QUICK_COMMANDS = sorted({command for page in PAGES for command in commands_of(page) if is_quick(command)})


@pytest.fixture
def example(monkeypatch, capsys):
    def run(name, *arguments):
        monkeypatch.setattr(sys, "argv", [name, *map(str, arguments)])
        runpy.run_path(str(ROOT / "examples" / f"{name}.py"), run_name="__main__")
        return capsys.readouterr().out

    return run


@pytest.mark.parametrize(
    ("name", "arguments", "expected"),
    [
        ("random_play", [], r"ending: \w+"),
        ("train_with_sb3", [4096], "PPO"),
        ("score_your_own", [], "gave up a sure win"),
        ("q_learning", [], r"10000 games.*exact score (0\.9|1\.0)"),
        ("tree_search", [5], r"search +0\.[3-9]"),
        ("curriculum", [5000, 1], r"long snakes first: +\d+%"),
        ("one_file_dqn", [20_000], r"dqn +0\.\d"),
        ("cleanrl_style_ppo", [50_000], r"ppo +0\.[3-9]"),
    ],
)
@pytest.mark.slow
def test_example(name, arguments, expected, example):
    assert re.search(expected, example(name, *arguments))


@pytest.mark.slow
def test_the_experiment_writes_all_that_is_handed_in(example, tmp_path, cli):
    assert "rays and nearing" in example("experiment", 1024, tmp_path / "out")
    assert {"curves.png", "table.md", "report.html", "best.gif"} < {path.name for path in (tmp_path / "out").iterdir()}
    assert "out/window" in cli("evaluate", "out/rays", "out/window")


def test_grading_carries_on_past_a_bad_table(example, tmp_path):
    np.save(tmp_path / "=1+1.npy", np.zeros((3, 3)))
    (tmp_path / "empty.npy").touch()
    np.save(tmp_path / "good.npy", gym.make(naive.DICE).unwrapped.optimal_values()[1])
    marks = example("grade_q_tables", tmp_path).splitlines()[-3:]
    assert marks[0].startswith("'=1+1.npy': no mark, because a policy table has the shape (101,)")
    assert marks[1:] == ["'empty.npy': no mark, because the file is empty", "'good.npy': 10.0"]


@pytest.mark.slow
def test_the_readmes_first_agents_score_well(capsys):
    set_random_seed(0)
    exec(code_of(PAGES[0]), {})
    scores = re.findall(r"^ +PPO +([\d.]+)", capsys.readouterr().out, re.MULTILINE)
    assert len(scores) == 2 and min(map(float, scores)) >= 0.7


@pytest.mark.slow
@pytest.mark.parametrize("page", PAGES_WITH_CODE, ids=lambda page: page.name)
def test_a_pages_code_runs_when_it_is_pasted_into_a_new_script(page, tmp_path):
    """The script is imported, so that the whole suite, which stands under a guard, is not trained."""
    (tmp_path / "pasted.py").write_text(code_of(page), encoding="utf-8")
    done = subprocess.run([sys.executable, "-c", "import pasted"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_commands_parse_and_its_links_lead_somewhere(page):
    text = page.read_text(encoding="utf-8")
    for name, *arguments in commands_of(page):
        assert isinstance(group.commands[name].make_context(name, arguments), click.Context)
    for link in re.findall(r'(?:\]\(|src=")([^):#"]+)[)#"]', text):
        assert (page.parent / link).exists(), link


@pytest.mark.slow
@pytest.mark.parametrize("command", QUICK_COMMANDS, ids=" ".join)
def test_a_quick_command_of_the_docs_runs(command, cli, tmp_path):
    (tmp_path / "map.txt").write_text("......\n.##...\n......\n......\n")
    (tmp_path / "my-board.csv").write_text("size,30\n3,22\n27,5\n")
    (tmp_path / "my_agent.py").write_text("def policy(observation):\n    return 1\n")
    if "model.zip" in command:
        games = VecNormalize(BatchVecEnv("snake_env/Snake-6x6-v1"), norm_obs="--normalize" in command)
        PPO("MlpPolicy", games, n_steps=64, n_epochs=1).learn(64).save("model.zip")
        games.save("vecnormalize.pkl")
    if "model/model.pth" in command:
        (tmp_path / "model").mkdir()
        layers = torch.nn.ModuleDict({"linear1": torch.nn.Linear(11, 256), "linear2": torch.nn.Linear(256, 3)})
        torch.save(layers.state_dict(), "model/model.pth")
    if "card.json" in command:
        evaluate("random", gym.make("snake_env/Snake-4x4-v1"), 2).save("card.json")
    fewer_games = ("--episodes", "20") if command[0] == "evaluate" and not command[1].endswith(".json") else ()
    assert cli(*command, *fewer_games).strip() or "--out" in command
    for flag, name in pairwise(command):
        assert flag not in ("--out", "--html", "--csv") or (tmp_path / name).stat().st_size > 0


def test_the_notebook_is_the_tutorial():
    notebook_text = runpy.run_path(str(ROOT / "tools" / "notebook.py"))["notebook_text"]
    assert NOTEBOOK.read_text(encoding="utf-8") == notebook_text(), "run `make notebook`"


TUTORIALS_CLAIMS = """
assert 'actions="streets"' in " ".join(first_card.advice)
assert first_card.win_rate < 0.3 < 0.7 < second_card.win_rate
assert second_card.causes["trapped"] == 0
"""


@pytest.mark.slow
def test_the_notebook_runs_its_advice_helps_and_it_ends_with_a_film(tmp_path):
    notebook = nbformat.read(NOTEBOOK, as_version=4)
    notebook.cells.append(nbformat.v4.new_code_cell(TUTORIALS_CLAIMS))
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    assert "data:image/gif" in notebook.cells[-2].outputs[-1].data["text/html"]
    assert {"report.html", "my-snake.gif"} <= {path.name for path in tmp_path.iterdir()}


def test_the_citation_is_of_this_version():
    assert f"\nversion: {snake_env.__version__}\n" in (ROOT / "CITATION.cff").read_text(encoding="utf-8")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_sentences_fit_an_editor(page):
    lines = page.read_text(encoding="utf-8").splitlines()
    assert [line for line in lines if len(line) > 160 and not line.startswith("|")] == []


def test_the_readme_is_short():
    assert len(PAGES[0].read_text(encoding="utf-8").splitlines()) < 120


@pytest.mark.slow
def test_the_site_finds_its_first_pages_from_disk_and_its_api_links_to_them(browser, tmp_path):
    subprocess.run([sys.executable, "-m", "sphinx", "--quiet", ROOT / "docs", tmp_path], check=True)
    page = browser.new_page()
    first_pages = {"install": "install", "quickstart": "tutorial", "gif": "seeing", "video": "seeing"}
    first_pages |= {"test+my+agent": "scoring", "how+do+I+score+my+agent": "scoring"}
    for words, name in first_pages.items():
        page.goto(f"{(tmp_path / 'search.html').as_uri()}?q={words}")
        assert page.locator("ul.search li a").first.get_attribute("href").startswith(f"{name}.html"), words
    page.goto((tmp_path / "api.html").as_uri())
    assert not re.search(r"docs/\S+\.md|imported on first use", page.inner_text("article"))
    members = page.locator('[id^="snake_agents.TextEnv."]').all()
    assert {each.get_attribute("id").rpartition(".")[2] for each in members} == {"reset", "resume", "step"}
    assert page.locator('article a[href="states.html"]').count() > 0
