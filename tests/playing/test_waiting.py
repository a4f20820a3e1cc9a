"""What shortens the first waits, and what is shown during the others."""

import os
import runpy
import subprocess
import sys

import gymnasium as gym
import numpy as np
import pytest
from places import ROOT

from snake_agents import evaluate
from snake_agents.games.environment import Environment
from snake_agents.playing import baselines, shipped_baselines
from snake_env.core import stream_of
from snake_env.core.waiting import COMPILING

SHIPPED = runpy.run_path(str(ROOT / "tools" / "shipped_baselines.py"))


@pytest.mark.parametrize("env_id", SHIPPED["IDS"])
def test_the_shipped_games_are_those_that_the_baselines_play(env_id):
    spec = Environment(gym.make(f"snake_env/{env_id}")).spec
    streams = [stream_of(seed) for seed in SHIPPED["SEEDS"][::-271]]
    for name in spec.rows():
        shipped, played = (
            shipped_baselines.shipped_results(spec, name, streams),
            baselines.play_afresh(spec, name, streams),
        )
        assert shipped.finals.tolist() == played.finals.tolist(), "run `make baselines`"
        assert np.array_equal(shipped.meals, played.meals), "run `make baselines`"


@pytest.mark.parametrize(("env_id", "agent"), [("Snake-4x4-v1", "cycle"), ("Snake-v1", "bfs")])
def test_without_the_shipped_games_only_the_planners_level_is_measured_on_others(env_id, agent, tmp_path, monkeypatch):
    env = gym.make(f"snake_env/{env_id}")
    with monkeypatch.context() as patched:
        patched.setattr(baselines, "play_afresh", None)
        card = evaluate(agent, env, 12)
    monkeypatch.setattr(shipped_baselines, "FOLDER", tmp_path)
    afresh = evaluate(agent, env, 12)
    level, level_afresh = (each.baselines.pop("planner")["mean_moves"] for each in (card, afresh))
    for name, row in card.baselines.items():
        assert afresh.baselines[name] | {"score": None} == row | {"score": None}
    assert (afresh.score, afresh.replays) == (card.score, card.replays)
    assert level_afresh == pytest.approx(level, rel=0.1)


@pytest.mark.parametrize(("kwargs", "seed"), [({"wrap": True}, 0), ({"start": (1, 1)}, 0), ({}, 12345)])
def test_other_games_are_not_taken_for_the_shipped_ones(kwargs, seed):
    spec = Environment(gym.make("snake_env/Snake-4x4-v1", **kwargs)).spec
    assert shipped_baselines.shipped_results(spec, "bfs", [stream_of(SHIPPED["SEEDS"][0] + seed)]) is None


def test_the_shipped_games_are_small():
    assert sum(path.stat().st_size for path in shipped_baselines.FOLDER.iterdir()) < 2e6


def stderr_of(code, on_terminal, **variables):
    if on_terminal and not hasattr(os, "openpty"):
        pytest.skip("Windows has no pseudo-terminals")
    ours, theirs = os.openpty() if on_terminal else os.pipe()
    variables = {**os.environ, "TERM": "xterm", **variables}
    process = subprocess.Popen([sys.executable, "-c", code], stderr=theirs, env=variables)
    os.close(theirs)
    shown = b""
    with open(ours, "rb", buffering=0) as stream:
        try:
            while chunk := stream.read(4096):
                shown += chunk
        except OSError:  # This is how a terminal ends.
            pass
    assert process.wait() == 0, shown
    return shown.decode()


SLOW_CARD = """
import time, gymnasium as gym, snake_agents, snake_env
from snake_agents.support import progress
progress.SILENT_SECONDS = 0
def agent(observation):
    time.sleep(0.3)
    return 0
snake_agents.evaluate(agent, gym.make("snake_env/SnakesAndLadders-v1", max_episode_steps=2), 1, {})
"""
FIRST_STEP = """
import gymnasium as gym, snake_env
import snake_env.core.waiting
snake_env.core.waiting.SILENT_SECONDS = 0
gym.make("snake_env/SnakesAndLadders-v1").reset()
"""


@pytest.mark.slow
def test_a_slow_card_shows_bars_by_default_but_only_to_a_person():
    assert "agent" in stderr_of(SLOW_CARD.format(""), on_terminal=True)
    assert stderr_of(SLOW_CARD.format(""), on_terminal=False) == ""
    assert stderr_of(SLOW_CARD.format("progress=False"), on_terminal=True) == ""


@pytest.mark.slow
def test_compiling_is_named_once_on_a_terminal_and_never_in_a_file(tmp_path):
    assert stderr_of(FIRST_STEP, on_terminal=True, NUMBA_CACHE_DIR=str(tmp_path / "a")).strip() == COMPILING
    assert stderr_of(FIRST_STEP, on_terminal=True, NUMBA_CACHE_DIR=str(tmp_path / "a")) == ""
    assert stderr_of(FIRST_STEP, on_terminal=False, NUMBA_CACHE_DIR=str(tmp_path / "b")) == ""
