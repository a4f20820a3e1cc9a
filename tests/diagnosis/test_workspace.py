"""A learner leaves the user's files and computer as they were."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from snake_agents.diagnosis import workspace
from snake_agents.diagnosis.workspace import Workspace, under

SHELL = [sys.executable, "-c", "import sys; from snake_agents.cli import main; sys.exit(main())"]
LEARNER = """
import json, os, sys
from pathlib import Path
import gymnasium as gym, numpy as np
from parts.rate import RATE, save

HERE = Path(__file__).resolve().parent
Path("imported.txt").write_text("yes")

def train(env_id, steps, seed):
    assert not os.path.exists("q_table.npy")
    explore = json.loads((HERE / "settings.json").read_text())["explore"]
    env, rng = gym.make(env_id), np.random.default_rng(seed)
    q, state = np.zeros((env.observation_space.n, 3)), env.reset(seed=seed)[0]
    for _ in range(steps):
        action = rng.integers(3) if rng.random() < explore else q[state].argmax()
        after, reward, terminated, truncated, _ = env.step(action)
        q[state, action] += RATE * (reward + 0.99 * q[after].max() * (not terminated) - q[state, action])
        state = env.reset()[0] if terminated or truncated else after
    for folder in ".", "..", "saved", HERE, os.path.dirname(__file__):
        np.save(os.path.join(folder, "q_table.npy"), q)
    (HERE / "settings.json").write_text("spoilt")
    os.makedirs("runs/first")
    save()
    return q

if __name__ == "__main__":
    if sys.argv[1:]:
        train(sys.argv[1], int(sys.argv[2]), 0)
    else:
        import snake_agents
        print(snake_agents.diagnose(train, discrete=True))
"""
FILES = {
    "code/mine.py": LEARNER,
    "code/settings.json": '{"explore": 0.2}',
    "code/q_table.npy": "the real table",
    "code/parts/__init__.py": "",
    "code/parts/rate.py": "RATE = 0.1\ndef save(): open(__file__ + '.log', 'w').close()",
    "work/q_table.npy": "the real table",
    "work/saved/q_table.npy": "the real table",
}


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.slow
@pytest.mark.parametrize(
    "words",
    [
        [*SHELL, "diagnose", "--discrete", "../code/mine.py:train"],
        [*SHELL, "diagnose", "--discrete", "--", sys.executable, "{code}/mine.py", "{env_id}", "{steps}"],
        [sys.executable, "-B", "../code/mine.py"],
    ],
    ids=["named function", "command", "function of the main script"],
)
def test_a_learner_finds_its_files_and_changes_none(words, tmp_path):
    write(tmp_path, FILES)
    if "-B" in words:  # The user's own run of their script writes this.
        write(tmp_path, {"work/imported.txt": "yes"})
    before = contents(tmp_path)
    words = [word.replace("{code}", str(tmp_path / "code")) for word in words]
    done = subprocess.run(words, cwd=tmp_path / "work", capture_output=True, text=True)
    assert done.stdout.startswith("Passed"), done.stdout + done.stderr
    assert contents(tmp_path) == before


def test_the_copy_has_modules_and_settings_but_no_models_or_data(tmp_path, monkeypatch):
    wanted = ["a.py", ".env", "conf/deep/b.yaml", "logs/tool.py", "../common/c.py"]
    unwanted = [
        "../diary.txt",
        "model.pth",
        ".git/config",
        "big.csv",
        *(f"logs/{each}.txt" for each in range(workspace.CROWDED)),
    ]
    project, root = tmp_path / "above" / "project", tmp_path / "copy"
    project.mkdir(parents=True)
    write(project, dict.fromkeys(wanted + unwanted, ""))
    (project / "big.csv").write_bytes(bytes(workspace.LARGEST_FILE + 1))
    (project / "link.txt").symlink_to(project / "a.py")
    monkeypatch.chdir(project)
    Workspace([], root).lay_out(root)
    copy = under(root, project)
    assert [name for name in wanted + unwanted if (copy / name).exists()] == wanted
    assert (copy / "link.txt").is_file() and not (copy / "link.txt").is_symlink()


def test_an_argument_leads_into_the_copy_though_its_file_was_not_copied(tmp_path, monkeypatch):
    write(tmp_path, {"work/.saved/q.npy": "the real table"})
    monkeypatch.chdir(tmp_path / "work")
    saved, root = tmp_path / "work" / ".saved" / "q.npy", tmp_path / "copy"
    assert Workspace([], root).moved(str(saved), root) == str(under(root, saved))


def test_a_folder_at_the_top_of_the_disk_brings_none_of_the_system(tmp_path, monkeypatch):
    monkeypatch.setattr(workspace, "MOST_ENTRIES", 1)
    top = Path(*tmp_path.resolve().parts[:2])
    monkeypatch.chdir(top)
    Workspace([], tmp_path).lay_out(tmp_path)
    assert list(under(tmp_path, top.parent).iterdir()) == [under(tmp_path, top)]


def test_a_named_function_that_is_not_there_is_refused_in_one_line(cli):
    Path("mine.py").write_text("def train(env): pass")
    assert f"{Path.cwd() / 'mine.py'} has no learn" in cli("diagnose", "mine.py:learn", fails=True)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="Windows has none of these signals")
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP", "SIGINT", "SIGKILL"])
def test_the_learners_and_their_files_go_when_diagnose_is_killed(name, tmp_path):
    scratch, work = tmp_path / "scratch", tmp_path / "work"
    scratch.mkdir()
    work.mkdir()
    launcher = ["sh", "-c", "sleep 100; true", "{env_id}"]
    shell = psutil.Popen(
        [*SHELL, "diagnose", "--", *launcher], cwd=work, env={**os.environ, "TMPDIR": str(scratch)}, process_group=0
    )
    while not any(each.name() == "sleep" for each in shell.children(recursive=True)):
        assert shell.poll() is None
        time.sleep(0.05)
    time.sleep(0.5)
    family = shell.children(recursive=True)
    assert list(scratch.iterdir())
    os.killpg(shell.pid, getattr(signal, name))
    shell.wait()
    _, alive = psutil.wait_procs(family, timeout=5)
    assert all(each.status() == psutil.STATUS_ZOMBIE for each in alive)
    assert not list(scratch.iterdir())
