"""A learner leaves the user's files and computer as they were."""

import ctypes
import os
import signal
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import psutil
import pytest

import snake_agents
from snake_agents.diagnosis.cleanup import scratch_folder
from snake_agents.diagnosis.inside import confine
from snake_agents.diagnosis.learners import learner_for
from snake_agents.diagnosis.runner import Runner, write_startup_files
from snake_env.puzzles import Form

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


PLAY = """
import gymnasium as gym
env = gym.make("CartPole-v1")
env.reset()
env.step(0)
"""
PLAYED = "it played too little to judge: 1 steps"
USERS_FILES = {
    "home/model.pth": "trained",
    "home/model.safetensors": "trained",
    "home/notes.txt": "notes",
    "home/old/a.txt": "a",
    "home/old/deep/b.txt": "b",
    "models/keep.txt": "kept",
    "a/work/.checkpoints/keep.txt": "kept",
    "a/work/maze.npy": "a map",
    "a/work/last.ckpt": "trained",
    "a/work/zz/last.py": "NAME = 'found'",
}
CHANGES = {
    "writing": """
        (home / "notes.txt").write_text("new")
        with open(os.environ["HOME"] + "/old/a.txt", "a") as file:
            file.write("more")
        assert ((home / "notes.txt").read_text(), (home / "old/a.txt").read_text()) == ("new", "amore")
        for folder in ".checkpoints", "../../models", home / "old":
            assert "made.txt" not in os.listdir(folder)
            Path(folder, "made.txt").touch()
            assert {"made.txt"} < {path.name for path in Path(folder).glob("*.txt")}
        with tempfile.NamedTemporaryFile(dir=home, delete=False) as file:
            file.write(b"whole")
        os.replace(file.name, home / "model.pth")
        assert (home / "model.pth").read_text() == "whole"
        os.close(os.open(home / "old/deep/b.txt", os.O_WRONLY | os.O_TRUNC))
        sqlite3.connect(home / "runs.db").execute("create table runs (steps)")
        sqlite3.dbapi2.connect(home / "study.db").execute("create table trials (steps)")
        assert sqlite3.connect(":memory:").execute("select count(*) from sqlite_master").fetchone() == (0,)
    """,
    "moving and removing": """
        os.rename(home / "old", home / "older")
        assert (home / "older/deep/b.txt").read_text() == "b" and not (home / "old").exists()
        shutil.copytree(home / "older", home / "old")
        shutil.rmtree(home / "older")
        shutil.rmtree("../../models")
        os.makedirs("../../models/new")
        assert os.listdir("../../models") == ["new"]
        (home / "notes.txt").unlink()
        assert os.listdir(home) == ["old"]
        os.chdir("../../models/new")
        Path("../here.txt").touch()
        assert (home / "../models/here.txt").exists()
    """,
    "links": """
        os.link(home / "notes.txt", "hard.txt")
        os.symlink(home / "old", "latest")
        os.symlink(home / "old/a.txt", "soft.txt")
        for name in "hard.txt", "latest/deep/b.txt", "soft.txt":
            Path(name).write_text("new")
        assert (home / "old/deep/b.txt").read_text() == "new"
    """,
    "a child": """
        subprocess.run([sys.executable, "-c", "open('../../models/keep.txt', 'w').write('new')"], check=True)
        assert Path("../../models/keep.txt").read_text() == "new"
    """,
    "compiled code": """
        import safetensors.torch, torch
        weights = {"weight": torch.ones(2)}
        torch.save(weights, home / "model.pth")
        safetensors.torch.save_file(weights, str(home / "model.safetensors"))
        torch.jit.script(torch.nn.Linear(1, 1)).save("last.ckpt")
        assert torch.load(home / "model.pth").keys() == safetensors.torch.load_file(home / "model.safetensors").keys()
        torch.jit.load("last.ckpt")
    """,
    "data that it needs, but no checkpoint": """
        from zz.last import NAME
        assert not os.path.exists("last.ckpt") and not list(Path().glob("*.ckpt"))
        assert Path("maze.npy").read_text() == "a map"
    """,
}


@pytest.fixture
def diagnosed(tmp_path, monkeypatch):
    """What is said of a script that does these things and then plays a step. It must leave every file as it was."""
    write(tmp_path, USERS_FILES)
    monkeypatch.chdir(tmp_path / "a" / "work")
    for variable in "HOME", "USERPROFILE":
        monkeypatch.setenv(variable, str(tmp_path / "home"))

    def run(code):
        imports = "import os, shutil, sqlite3, subprocess, sys, tempfile\nfrom pathlib import Path\nhome = Path.home()"
        Path("train.py").write_text("\n".join([imports, textwrap.dedent(code), PLAY]))
        before = contents(tmp_path)
        said = " ".join(str(snake_agents.diagnose("train.py", progress=False)).split())
        assert contents(tmp_path) == before
        return said

    return run


@pytest.mark.slow
@pytest.mark.parametrize("change", CHANGES)
def test_a_script_sees_its_own_changes_and_the_user_none(change, diagnosed):
    assert PLAYED in diagnosed(CHANGES[change])


@pytest.mark.slow
def test_a_write_that_gets_round_the_copy_is_stopped_with_the_reason(diagnosed):
    said = diagnosed("import io; io.FileIO(home / 'notes.txt', 'w')")
    assert "it was stopped as it tried to change a file" in said and "notes.txt" in said


@pytest.mark.slow
def test_on_linux_another_program_is_stopped_too(diagnosed):
    if sys.platform != "linux" or ctypes.CDLL(None).syscall(confine.CREATE_RULESET, None, 0, confine.ASK_VERSION) < 1:
        pytest.skip("the kernel has no Landlock")
    said = diagnosed("subprocess.run('echo spoilt > last.ckpt; rm -r ~/old', shell=True, check=True)")
    assert "it was stopped as it tried to change a file" in said


def test_a_named_function_that_is_not_there_is_refused_in_one_line(cli):
    Path("mine.py").write_text("def train(env): pass")
    assert "mine.py has no learn" in cli("diagnose", "mine.py:learn", fails=True)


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


IN_SUBPROCESSES = """
import multiprocessing
import gymnasium as gym

def play(env_id):
    env = gym.make(env_id)
    env.reset()
    env.step(0)

def train(env_id, steps, seed):
    with multiprocessing.get_context("forkserver").Pool(1) as pool:
        pool.map(play, [env_id])
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no forkserver")
def test_a_functions_subprocesses_get_each_new_puzzle(tmp_path, monkeypatch):
    write(tmp_path, {"mine.py": IN_SUBPROCESSES})
    monkeypatch.chdir(tmp_path)
    with scratch_folder() as scratch:
        runner = Runner(*learner_for("mine:train", Form(), scratch), 0, scratch, write_startup_files(scratch))
        for puzzle in "Reward", "Delay":
            runner.start(puzzle, 1)
            while not (evidence := runner.evidence()).has_ended:
                time.sleep(0.05)
            assert (evidence.played, evidence.error) == (1, None)
        runner.stop()
