"""Scripts as people write them, for which a puzzle stands in."""

import base64
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import snake_agents
from snake_agents.diagnosis import diagnose as diagnosing
from snake_agents.diagnosis.learners import learner_for, split_command
from snake_env.puzzles import Form

SCRIPT = """
import pickle, sys
import gymnasium as gym, numpy as np

env = gym.make("CartPole-v1", render_mode="human")
assert env.observation_space.shape == (4,) and env._max_episode_steps >= 6 and env.unwrapped.x_threshold == 2.4
assert not {"numba", "snake_env"} & set(sys.modules)
assert env.unwrapped.state is not None and gym.spec("CartPole-v1").reward_threshold == np.inf
env = pickle.loads(pickle.dumps(env))
input("Press Enter to begin")
rng, table = np.random.default_rng(0), {}

def row(observation):
    return table.setdefault(observation.tobytes(), np.zeros(2))

for episode in range(1500):
    state, _ = env.reset(seed=42)
    done, total = False, 0
    while not done:
        action = rng.integers(2) if rng.random() < 0.2 else row(state).argmax()
        after, reward, terminated, truncated, _ = env.step(action)
        row(state)[action] += 0.1 * (reward + 0.9 * row(after).max() * (not terminated) - row(state)[action])
        state, total, done = after, total + reward, terminated or truncated
    if total > env.spec.reward_threshold:
        break
    # After each episode
"""
EVALUATION = """if episode % 20 == 0:
        other = gym.make("CartPole-v1")
        other.reset()
        for _ in range(3000):
            other.step(0)
"""
PLOT = """import matplotlib.pyplot as plt; plt.pause(100); plt.show(block=True)"""


@pytest.fixture
def diagnosed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(changes=(), text=SCRIPT):
        for old, new in dict(changes).items():
            assert old in text
            text = text.replace(old, new)
        Path("my train.py").write_text(text)
        return snake_agents.diagnose("my train.py", progress=False)

    return run


def kinds(result):
    return [finding.kind for finding in result.findings]


def test_a_sound_script_passes_as_it_is_though_it_evaluates_in_another_environment(diagnosed):
    assert diagnosed({"# After each episode": EVALUATION}).passed


@pytest.mark.slow
@pytest.mark.parametrize(
    "changes", [{"# After each episode": PLOT}, {"CartPole-v1": "MountainCar-v0", "assert env": "# ", "(2)": "(3)"}]
)
def test_a_plot_or_a_low_threshold_does_not_stop_it(changes, diagnosed):
    assert diagnosed(changes).passed


@pytest.mark.slow
@pytest.mark.parametrize(
    ("old", "new", "kind"),
    [
        (
            "done = after, total + reward, terminated or truncated",
            "done = after, total + reward, terminated",
            "no-reset",
        ),
        (" * (not terminated)", "", "past-the-end"),
        ("(not terminated)", "(not terminated and not truncated)", "time-limit"),
        ("0.9 * row", "0 * row", "short-sighted"),
        (".max()", ".mean()", "wrong-backup"),
    ],
)
def test_a_bug_gets_its_own_finding_within_1500_episodes(old, new, kind, diagnosed):
    assert kinds(diagnosed({old: new})) == [kind]


@pytest.mark.slow
def test_a_short_script_is_judged_where_it_can_be(diagnosed):
    result = diagnosed({"range(1500)": "range(50)"})
    assert (result.passed, result.findings, result.right) == (False, [], ["Reward", "Delay", "BestNext"])
    assert "in Limit, Ending, Surprise, Reset" in result.not_judged[0]
    assert "about 1,500 episodes" in result.not_judged[0]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("print('my own game')", "never made an environment"),
        ("import gymnasium; gymnasium.make('Blackjack-v1')", "Tuple observations"),
        ("import no_such_library", "No module named 'no_such_library'"),
    ],
)
def test_a_script_that_cannot_be_judged_is_told_why(text, words, diagnosed):
    result = diagnosed(text=text)
    assert not result.findings and not result.passed
    assert words in result.not_judged[0]


@pytest.mark.slow
def test_a_crash_quotes_the_users_line_under_its_real_path(diagnosed):
    (crash,) = diagnosed({"# After each episode": "np.concatenate([])"}).findings
    assert f'File "{Path.cwd() / "my train.py"}", line 26' in crash.text
    assert "np.concatenate([])" in crash.text


VECTORS = """
import gymnasium as gym, numpy as np

def make():
    return gym.make("Pendulum-v1")

if __name__ == "__main__":
    envs, rng, means = MAKE, np.random.default_rng(0), {}
    observations, _ = envs.reset(seed=0)
    while True:
        keys = [each.tobytes() for each in observations]
        noise = rng.normal(0, 1, (2, 1))
        observations, rewards, *_ = envs.step(np.array([[means.get(key, 0)] for key in keys]) + noise)
        for key, push, reward in zip(keys, noise[:, 0], rewards):
            means[key] = means.get(key, 0) + 0.1 * push * reward
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    "make", ['gym.make_vec("Pendulum-v1", 2)', 'gym.vector.AsyncVectorEnv([make] * 2, context="spawn")']
)
def test_continuous_actions_in_vector_environments_and_subprocesses(make, diagnosed):
    """This learner follows only the immediate reward."""
    result = diagnosed({"MAKE": make}, VECTORS)
    assert "Reward" in result.right and kinds(result) == ["short-sighted"]


OLD_GYM = """
from types import SimpleNamespace
import gymnasium

__version__, Env, spaces = "0.21.0", type("Env", (), {"unwrapped": property(lambda self: self)}), gymnasium.spaces
envs = SimpleNamespace(registration=SimpleNamespace())

spec, Wrapper = None, type("Wrapper", (Env,), {})
wrappers = SimpleNamespace(TimeLimit=type("TimeLimit", (Wrapper,), {"step": None}))

def make(id):
    env = Env()
    env.observation_space, env.action_space = spaces.Box(-9, 9, (4,)), spaces.Discrete(2)
    env.metadata, env.spec = {}, None
    env.reset, env.step = env.observation_space.sample, lambda action: (env.reset(), 0, False, {})
    return env
"""


@pytest.mark.slow
def test_an_old_gym_gets_the_step_with_four_values(diagnosed):
    Path("gym.py").write_text(OLD_GYM)
    changes = {
        "gymnasium as gym": "gym",
        "assert env": "# ",
        "env = pickle": "# ",
        "state, _ = env.reset(seed=42)": "state = env.reset()",
        "terminated, truncated, _ = env.step(action)": "done, info = env.step(action); "
        "truncated = info.get('TimeLimit.truncated', False); terminated = done and not truncated",
        "env.spec.reward_threshold": "195",
    }
    assert diagnosed(changes).passed


@pytest.mark.slow
def test_silence_is_mentioned_and_ctrl_c_keeps_the_verdicts(tmp_path):
    stalls = "if 'Ending' in __import__('os').environ['SNAKE_ENV_PUZZLE']: __import__('time').sleep(100)"
    (tmp_path / "train.py").write_text(SCRIPT.replace("# After each episode", stalls))
    shell = f"import {diagnosing.__name__} as d, snake_agents.cli as c; d.SILENCE_SECONDS = 5; exit(c.main())"
    words = [sys.executable, "-c", shell, "diagnose", "train.py"]
    with subprocess.Popen(words, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        awaited = ["Delay: right after", "Ending: the learner has made no step for a minute"]
        while awaited:
            line = next(process.stderr)
            awaited = [start for start in awaited if not line.startswith(start)]
        process.send_signal(signal.SIGINT)
        said = " ".join(process.stdout.read().split())
    assert "Ending" in said and "interrupted" in said and "It chose rightly in Reward" in said


def test_an_option_that_a_script_cannot_use_is_refused(cli):
    Path("train.py").touch()
    assert "leave out discrete" in cli("diagnose", "train.py", "--discrete", fails=True)
    assert "there is no file other.py" in cli("diagnose", "other.py", fails=True)


def test_commands_as_windows_and_powershell_pass_them(tmp_path):
    assert split_command(r'.venv\Scripts\python "C:\my code\a.py"', is_windows=True) == [
        r".venv\Scripts\python",
        r"C:\my code\a.py",
    ]
    encoded = base64.b64encode("env_id".encode("utf-16-le")).decode()
    words = [sys.executable, "--env", "-encodedCommand", encoded, "-inputFormat", "xml", "-outputFormat", "text"]
    assert learner_for(words, Form(), tmp_path)[0].filled_in("Puzzle", 1, 0) == [sys.executable, "--env", "Puzzle"]
