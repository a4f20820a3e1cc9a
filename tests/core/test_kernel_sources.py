"""A cached kernel must not outlive anything that was compiled into it."""

import ast
import importlib
import sys
from pathlib import Path

import numba
import pytest

import snake_agents
import snake_env
from snake_env.core import memory, sources
from snake_env.snake.bare_batch import USUAL_WINDOW
from snake_env.snake.batch import SnakeBatch

FILES = {
    "__init__": "",
    "constants": "FACTOR = 2",
    "derived": "from paying.constants import (\n    FACTOR as BASE,\n)\nFACTOR = BASE",
    "offsets": "OFFSET = 0",
    "unrelated": "WORD = 0",
    "closed_over": "from snake_env.core.compile import rule\n@rule\ndef bonus():\n    return 0",
    "compiled": """
from paying import offsets
from paying.derived import FACTOR
from snake_env.core.compile import kernel

def build(bonus):
    @kernel
    def pay(number):
        return FACTOR * number + offsets.OFFSET + bonus()
    return pay
""",
}


@pytest.fixture
def package(tmp_path, monkeypatch):
    (tmp_path / "paying").mkdir()
    for name, text in FILES.items():
        (tmp_path / "paying" / f"{name}.py").write_text(text)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "paying"


def as_in_a_new_process():
    sources._hash_of.cache_clear()
    pay = importlib.import_module("paying.compiled").build(importlib.import_module("paying.closed_over").bonus)
    paid = pay(1)
    for name in [name for name in sys.modules if name.partition(".")[0] == "paying"]:
        del sys.modules[name]
    return paid, "cached" if pay.stats.cache_hits else "compiled"


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("constants", (7, "compiled")),
        ("offsets", (7, "compiled")),
        ("closed_over", (7, "compiled")),
        ("unrelated", (2, "cached")),
    ],
)
def test_a_kernel_is_compiled_again_just_when_a_file_that_it_uses_has_changed(package, name, expected):
    assert as_in_a_new_process() == (2, "compiled")
    (package / f"{name}.py").write_text(FILES[name] + " + 5")
    assert as_in_a_new_process() == expected


def test_the_kernels_of_snakes_window_depend_on_the_block_copies():
    step = SnakeBatch.kernels_by_view[USUAL_WINDOW].step_one
    assert Path(memory.__file__) in sources.sources_of(step)
    assert step.py_func.__qualname__.endswith(sources.digest_of(step))


@pytest.mark.parametrize("top", [snake_env, snake_agents], ids=lambda top: top.__name__)
def test_every_import_of_ours_is_in_a_form_that_is_followed(top):
    for path in Path(top.__path__[0]).rglob("*.py"):
        if path.parent.name in ("puzzles", "inside"):  # They are plain Python, and no kernel imports them.
            continue
        text = path.read_text(encoding="utf-8")
        found = set(sources._imported_names(text))
        for node in ast.parse(text).body:
            if isinstance(node, ast.ImportFrom):
                assert node.level == 0, path
                assert {f"{node.module}.{alias.name}" for alias in node.names} <= found, path
