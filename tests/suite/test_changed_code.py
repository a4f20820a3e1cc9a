"""A folder of the suite never gives its results for other code."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import ModuleType

import pytest

from snake_agents import run_suite
from snake_agents.suite import tasks
from snake_agents.suite.digest import digest_of

FILES = {
    "script.py": """
import enum, functools, logging, sys, threading
from dataclasses import dataclass, field
from typing import NamedTuple
from random import choice
import numpy as np
from numpy.random import randint
import torch
import settings
from helpers import imported

RATE, NAMES, TABLE, WEIGHTS = 0.11, {"x", "y", "z"}, np.full(3, 0.12), torch.full([2], 0.13)
LOG, LOCK, OUT = logging.getLogger("mine"), threading.Lock(), sys.stderr
settings.LATE = 0.14

class Mode(enum.Enum):
    FAST = 0.15

class Pair(NamedTuple):
    first: float = 0.16

@dataclass
class Arguments:
    gamma: float = 0.17
    sizes: list = field(default_factory=lambda: [0.18])

class Net(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.scale = 0.19

    @property
    def width(self):
        return 0.21

    @staticmethod
    def make():
        return Net(), 0.22

@functools.cache
def cached():
    return 0.23

@torch.no_grad()
def decorated(depth):
    return decorated(depth - 1) if depth else 0.24

def train(env_id, steps, seed, default=0.25):
    from package.lazy import late
    used = [RATE for _ in NAMES], TABLE, WEIGHTS, LOG, LOCK, OUT, settings.LATE, settings.EARLY
    used += choice('ab'), randint(2)
    return used, Mode.FAST, Pair(), Arguments(), Net().eval(), cached(), decorated(1), imported(), late, 0.26

SEEDS = 3
""",
    "settings.py": "EARLY = 0.27\n",
    "helpers.py": "import deeper\ndef imported():\n    return deeper.VALUE, 0.28\n",
    "deeper.py": "VALUE = 0.29\n",
    "package/__init__.py": "VALUE = 0.31\n",
    "package/lazy.py": "from . import sibling\nlate = 0.32\n",
    "package/sibling.py": "VALUE = 0.33\n",
}
NUMBERS = [f"0.{number}" for number in range(11, 34) if number % 10]


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Writes the files, with one change."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "package").mkdir()

    def write(old="", new=""):
        for name, text in FILES.items():
            (tmp_path / name).write_text(text.replace(old, new))

    return write


def script_digest(use=lambda train: None):
    """That of `train` when script.py is run."""
    code = compile(Path("script.py").read_text(), "script.py", "exec")
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(sys.modules, "__main__", script := ModuleType("__main__"))
        try:
            exec(code, vars(script))
            use(script.train)
            return digest_of(script.train)
        finally:
            for name in "settings", "helpers", "deeper", "package", "package.lazy", "package.sibling":
                sys.modules.pop(name, None)


def test_every_value_that_train_can_reach_changes_its_digest(write):
    write()
    first = script_digest()
    assert first
    for number in NUMBERS:
        write(number, "0.99")
        assert script_digest() not in (first, None), number


def test_comments_the_rest_of_the_script_and_a_first_call_leave_the_digest(write):
    write()
    first = script_digest()
    assert script_digest(lambda train: train("", 0, 0)) == first
    for old, new in ("\n", "  # A comment.\n\n"), ("SEEDS = 3", "SEEDS = 5"):
        write(old, new)
        assert script_digest() == first


def test_a_module_that_was_edited_since_it_was_imported_changes_the_digest(write):
    write()
    first = script_digest()
    assert script_digest(lambda train: write("0.28", "0.99")) != first


@pytest.mark.slow
def test_the_digest_is_the_same_in_every_process(write):
    write("SEEDS = 3", "from snake_agents.suite.digest import digest_of\nprint(digest_of(train))")
    environments = [{**os.environ, "PYTHONHASHSEED": seed} for seed in "12"]
    digests = {subprocess.check_output([sys.executable, "script.py"], env=each) for each in environments}
    assert [len(each.strip()) for each in digests] == [64]


@pytest.mark.parametrize(
    "body",
    ["importlib.import_module('deeper')", "eval('RATE')", "STREAM", "sys.path.append('lib'); import tucked_away"],
)
def test_a_function_whose_code_or_values_cannot_be_known_has_no_digest(body):
    script = {"__name__": "__main__"}
    exec(f"import importlib, sys\nSTREAM = (x for x in 'ab')\ndef train(): {body}", script)
    assert digest_of(script["train"]) is None


def test_changed_code_is_refused_unless_it_is_vouched_for(tmp_path, monkeypatch):
    monkeypatch.setattr("snake_agents.suite.run.SUITES", {tasks.VERSION: [tasks.SNAKE_4X4._replace(games=2)]})

    def run(body, folder="out", **options):
        script = {"__name__": "__main__"}
        exec(f"def train(env_id, steps, seed): {body}", script)
        with ThreadPoolExecutor(1) as executor:
            return run_suite(script["train"], tmp_path / folder, [0], executor=executor, **options).runs

    first = run("return 'bfs'")
    stored = (tmp_path / "out" / "suite.json").read_bytes()
    assert run("return 'bfs'") == first
    with pytest.raises(ValueError, match=r"code or settings differ.*name='train'"):
        run("raise KeyError")
    assert (tmp_path / "out" / "suite.json").read_bytes() == stored
    assert run("raise KeyError", name="train") == first
    run("return 'bfs'", "named", name="train")
    with pytest.raises(ValueError, match="cannot be told from them"):
        run("raise KeyError", "named")
