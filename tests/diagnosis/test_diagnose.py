"""`diagnose`, mostly on a table that learns in a moment."""

import importlib
import sys
from functools import partial

import numpy as np
import pytest
from places import ROOT

import snake_agents
from snake_env.puzzles import PUZZLES

SCRIPT = """
import os, sys
import gymnasium as gym, numpy as np

def train(env_id, steps, seed, bug=None):
    env, rng = gym.make(env_id), np.random.default_rng(seed)
    table = np.zeros((env.observation_space.n, 3))
    state, _ = env.reset(seed=seed)
    for step in range(min(steps, 17_000)):
        action = rng.integers(3) if rng.random() < 0.2 else table[state].argmax()
        after, reward, terminated, truncated, info = env.step(action)
        if truncated and bug == "crash":
            info["final_observation"]
        following = env.reset()[0] if terminated or truncated else after
        row = table[following if bug == "reset-leak" else after]
        ahead = row.mean() if bug == "wrong-backup" else row.max()
        ahead = max(ahead, 0) if bug == "blind-spot" else ahead
        stops = {"past-the-end": False, "time-limit": terminated or truncated, "short-sighted": True}
        target = reward + 0.99 * ahead * (not stops.get(bug, terminated))
        table[state, action] += 0.1 * (target - table[state, action]) * (bug != "no-learning")
        state = following
    return table

if __name__ == "__main__":
    train(sys.argv[1], int(sys.argv[2]), 0, *sys.argv[3:])
    os._exit(0)
"""


@pytest.fixture
def train():
    names = {"__name__": "cell"}
    exec(SCRIPT, names)
    return names["train"]


@pytest.fixture
def script(tmp_path):
    (tmp_path / "mine.py").write_text(SCRIPT)
    return tmp_path / "mine.py"


def test_a_sound_table_passes(train):
    result = snake_agents.diagnose(train, discrete=True)
    assert (result.passed, result.findings, result.notes) == (True, [], [])


@pytest.mark.slow
@pytest.mark.parametrize(
    "bug", ["no-learning", "past-the-end", "short-sighted", "wrong-backup", "blind-spot", "time-limit", "reset-leak"]
)
def test_a_bug_gets_its_own_finding_and_no_other(bug, train):
    result = snake_agents.diagnose(partial(train, bug=bug), discrete=True)
    assert [finding.kind for finding in result.findings] == [bug]
    assert not result.passed
    assert str(result).startswith(f"{bug}: ")


@pytest.mark.slow
def test_a_crash_says_at_what_and_loses_no_other_puzzle(train):
    def with_two_bugs(env_id, steps, seed):
        return train(env_id, steps, seed, "wrong-backup" if "BestNext" in env_id else "crash")

    backup, crash = snake_agents.diagnose(with_two_bugs, discrete=True).findings
    assert (backup.kind, crash.kind) == ("wrong-backup", "crash")
    assert "at its first time limit" in crash.text
    assert "KeyError: 'final_observation'" in crash.text


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "status", "said"),
    [
        (["{steps}"], 0, "Passed"),
        (["{steps}", "time-limit"], 3, "time-limit: "),
        (["0"], 1, "never played"),
        (["no number"], 1, "ValueError"),
    ],
)
def test_a_script_that_closes_nothing_is_judged_by_its_play(arguments, status, said, script, capsys):
    from snake_agents.cli import main

    assert main(["diagnose", "--discrete", "--", sys.executable, str(script), "{env_id}", *arguments]) == status
    assert said in " ".join(capsys.readouterr().out.split())


@pytest.mark.slow
def test_discrete_is_suggested_only_where_it_helps(train):
    assert "--discrete" in str(snake_agents.diagnose(train))
    assert "--discrete" not in str(snake_agents.diagnose(lambda env_id, steps, seed: 1 / 0))


def test_too_little_play_never_passes(train):
    def briefly(env_id, steps, seed):
        train(env_id, 300, seed)

    result = snake_agents.diagnose(briefly, discrete=True)
    assert (result.passed, result.findings) == (False, [])
    assert "too little to judge: 300 steps" in str(result)


def test_no_training_loads_numba(script):
    script.write_text(
        SCRIPT + "import snake_env, snake_agents\n"
        "def lightly(*given): assert 'numba' not in sys.modules; return train(*given)"
    )
    assert snake_agents.diagnose(f"{script}:lightly", discrete=True).passed


ONCE_ONLY = """
trained = []

class Agent:
    def __init__(self, table):
        self.predict, self.value = lambda state: table[state].argmax(), lambda state: 1 / 0

def once(env_id, steps, seed):
    assert not trained
    trained.append(env_id)
    return Agent(train(env_id, steps, seed))
"""


@pytest.mark.slow
def test_a_modules_state_is_new_in_each_puzzle_and_a_broken_critic_costs_only_its_check(script, cli):
    script.write_text(SCRIPT + ONCE_ONLY)
    said = " ".join(cli("diagnose", "--discrete", f"{script}:once").split())
    assert said.startswith("Passed") and "Its critic could not be asked" in said


@pytest.mark.parametrize("result", ["[0.0] * 500", "[0] * 500", "list(table.max(axis=1))", "lambda state: 0.4"])
def test_what_is_not_an_agent_is_ignored(result):
    from snake_agents.diagnosis.worker import answers_of

    table = np.ones((len(PUZZLES["Delay"].views), 3))
    assert answers_of(table, "snake_env/PuzzleDelayDiscrete-v2")["agent"] == [0, 1, 0, 1]
    with pytest.raises((TypeError, ValueError)):
        answers_of(eval(result), "snake_env/PuzzleDelayDiscrete-v2")


@pytest.mark.slow
def test_a_sound_learner_that_returns_its_returns_is_judged_by_its_play(train):
    def with_returns(env_id, steps, seed):
        train(env_id, steps, seed)
        return [0.0] * steps

    assert snake_agents.diagnose(with_returns, discrete=True).passed


@pytest.mark.parametrize(
    ("learner", "words"),
    [(3, "a learner is"), (lambda env: None, "callable as train"), ("no-such-program {env_id}", "there is no program")],
)
def test_what_is_no_learner_is_refused(learner, words):
    with pytest.raises((TypeError, ValueError), match=words):
        snake_agents.diagnose(learner)


@pytest.fixture
def bugs(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    return importlib.import_module("bugs")


def test_every_bug_of_the_benchmark_can_be_planted(bugs):
    for bug in bugs.BUGS:
        planted = bugs.source_with(bug.learner, bug.changes)
        assert planted != bugs.source_with(bug.learner, {})
        compile(planted, bug.words, "exec")


@pytest.mark.slow
@pytest.mark.parametrize("learner", ["PPO", "DQN", "DDPG"])
def test_the_one_file_learners_pass(learner, bugs):
    assert snake_agents.diagnose(partial(bugs.train_with, learner, {}), continuous=learner == "DDPG").passed
