"""Compiled code, and its cache on disk."""

import importlib
import inspect
import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import gymnasium as gym
import numba
import numpy as np
import pytest
from naive import SNAKE

from snake_agents import cli as command_line
from snake_env import solve_snake
from snake_env.ladders.batch import FIXED, RANDOM
from snake_env.snake.batch import SnakeBatch

PLAY_VIEWS = """
import sys, gymnasium as gym
for view in sys.argv[2:]:
    env = gym.make_vec("snake_env:snake_env/Snake-v1", 2, width=4, height=4, observation=view)
    env.reset(seed=0)
    if sys.argv[1] == "step":
        print(env.step([1, 2])[0].tolist())
"""
WITHOUT_COMPILER = """
import gymnasium as gym
from snake_env import Board, fewest_rolls, solve_snake
print(fewest_rolls(Board.classic()))
snake = "snake_env/Snake-v1"
for call in lambda: gym.make(snake), lambda: gym.make_vec(snake), lambda: Board.random(0), lambda: solve_snake(3, 2):
    try:
        print(call())
    except RuntimeError as error:
        print(error)
"""
ONE_KERNEL = """
from snake_env.core.compile import kernel

@kernel
def double(number):
    return 2 * number
"""


def run(code, *arguments, **variables):
    command = [sys.executable, "-c", code, *arguments]
    return subprocess.run(command, env={**os.environ, **variables}, capture_output=True, text=True)


@pytest.mark.slow
def test_views_compiled_in_different_processes_keep_their_own_code(tmp_path):
    def play(*arguments):
        process = run(PLAY_VIEWS, *arguments, NUMBA_CACHE_DIR=str(tmp_path), NUMBA_OPT="0")
        assert process.returncode == 0, process.stderr
        return process.stdout

    views, expected = ("grid", "features"), ""
    for view in views:
        env = gym.make_vec(SNAKE, 2, width=4, height=4, observation=view)
        env.reset(seed=0)
        expected += f"{env.step([1, 2])[0].tolist()}\n"
    play("reset", *views)
    with ThreadPoolExecutor() as pool:
        assert "".join(pool.map(play, ["step", "step"], views)) == expected
    assert play("step", *views) == expected


def test_no_two_different_closures_share_a_name():
    closures, waiting = (
        set(),
        [each.py_func for kernels in (*SnakeBatch.kernels_by_view.values(), FIXED, RANDOM) for each in kernels],
    )
    while waiting:
        function = waiting.pop()
        if inspect.isfunction(function) and function.__closure__:
            closures.add(function)
            waiting += [cell.cell_contents for cell in function.__closure__]
    assert {"move", "step_part", "step_on_threads", "run_worker"} <= {function.__name__ for function in closures}
    # Closures of one function over the same rules are the same code, and may share a name.
    kinds = {(each.__code__, tuple(cell.cell_contents for cell in each.__closure__)) for each in closures}
    assert len({function.__qualname__ for function in closures}) == len(kinds)


@pytest.fixture
def load_kernel(tmp_path, monkeypatch):
    """Gives a kernel as a new process would find it, with its cache in tmp_path / "cache"."""
    (tmp_path / "one_kernel").mkdir()
    (tmp_path / "one_kernel" / "__init__.py").write_text(ONE_KERNEL)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    numba.core.config.reload_config()
    yield lambda: importlib.reload(importlib.import_module("one_kernel")).double
    del sys.modules["one_kernel"]
    monkeypatch.undo()
    numba.core.config.reload_config()


def cache_files(tmp_path):
    return {path: path.read_bytes() for path in (tmp_path / "cache").rglob("*") if path.is_file()}


def test_each_signature_has_a_cache_file_to_itself(load_kernel, tmp_path):
    load_kernel()(1)
    before = cache_files(tmp_path)
    load_kernel()(1.5)
    after = cache_files(tmp_path)
    assert before.items() < after.items()
    double = load_kernel()
    assert (double(2), double(2.25), len(double.stats.cache_hits)) == (4, 4.5, 2)
    for path, other in zip(after, reversed(after.values()), strict=True):
        path.write_bytes(other)
    double = load_kernel()
    assert (double(2), double(2.25), len(double.stats.cache_hits)) == (4, 4.5, 0)


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[:-99], lambda data: data.replace(b"double", b"treble")],
    ids=["emptied", "cut short", "altered"],
)
def test_a_damaged_cache_file_costs_one_recompile(load_kernel, tmp_path, damage):
    load_kernel()(1)
    for path, data in cache_files(tmp_path).items():
        path.write_bytes(damage(data))
    for hits in 0, 1:
        double = load_kernel()
        assert (double(21), len(double.stats.cache_hits)) == (42, hits)


def test_a_cache_file_that_can_be_neither_read_nor_written_costs_a_recompile(load_kernel, tmp_path):
    load_kernel()(1)
    (path,) = cache_files(tmp_path)
    path.unlink()
    path.mkdir()  # Permissions would not stop root.
    assert load_kernel()(21) == 42


def test_a_kernel_does_not_outlive_its_source(load_kernel, tmp_path):
    load_kernel()(1)
    (tmp_path / "one_kernel" / "__init__.py").write_text(ONE_KERNEL.replace("2 *", "20 *"))
    assert load_kernel()(1) == 20


def test_with_the_compiler_off_a_call_works_or_says_why_not(tmp_path):
    process = run(WITHOUT_COMPILER, NUMBA_DISABLE_JIT="1", SNAKE_ENV_CACHE=str(tmp_path))
    rolls, *refusals, solved = process.stdout.splitlines()
    assert rolls == "7"
    assert ["unset NUMBA_DISABLE_JIT" in line for line in refusals] == [True] * 3
    is_widened = np.__version__.startswith("1.")  # NumPy 1 widens an integer that would overflow.
    assert "unset NUMBA_DISABLE_JIT" in solved or (is_widened and solved == repr(solve_snake(3, 2)))


def test_a_file_that_ends_early_is_not_called_an_interruption(capsys, monkeypatch):
    monkeypatch.setattr(command_line.solve, "invoke", lambda context: pickle.loads(b""))
    assert command_line.main(["solve", "ladders"]) == 1
    assert "ended too early" in capsys.readouterr().err
