"""Scripts that build an environment from its class, and what any script can read of a puzzle's time limit."""

import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
from gymnasium import spaces

import snake_agents
from snake_env import puzzles
from snake_env.puzzles import Assignment, Folder, Form, env_id_of, read_steps
from snake_env.puzzles.spaces import Actions, observations_in, why_unfit

GAME = """
import copy, pickle, sys, threading, time
import gymnasium as gym, numpy as np

class Game(gym.Env):
    real_steps = 0

    def __init__(self):
        self.action_space, self.max_steps = gym.spaces.Discrete(3), 50
        self.reset()
        self.observation_space = gym.spaces.Box(0, 1, self.get_state().shape)

    def reset(self, seed=None, options=None):
        self.state, self.score, self.done = np.zeros(5, np.float32), 7, False
        return self.get_state(), {}

    def step(self, action):
        Game.real_steps += 1
        return self.get_state(), 100, False, False, {"score": self.score}

    def render(self):
        time.sleep(100)

    def get_state(self):
        return self.state.copy()

    def action_masks(self):
        return [True, False, False]

    def legal_moves(self):
        return np.array([2])

    def game_state(self):
        return "playing"

def play(env, steps):
    env.reset()
    return [env.step(step % 2) for step in range(steps)]
"""


@pytest.fixture
def played(tmp_path):
    """Runs a script as `diagnose` would, to its end. Returns the steps that it made in the puzzle, or the refusal."""
    startup, folder = tmp_path / "startup", Folder(tmp_path)
    shutil.copytree(os.path.dirname(puzzles.__file__), startup / "puzzles")
    (startup / "sitecustomize.py").write_text("import gymnasium, puzzles.stand_in; puzzles.stand_in.install(gymnasium)")

    def run(text, puzzle="Reward", stands_in=True):
        (tmp_path / "train.py").write_text(GAME + text)
        variables = os.environ | Assignment(puzzle, 0, stands_in, folder).as_variables() | {"PYTHONPATH": str(startup)}
        done = subprocess.run(
            [sys.executable, "train.py"], cwd=tmp_path, env=variables, capture_output=True, text=True, timeout=90
        )
        if folder.refusal.exists():
            return folder.refusal.read_text()
        assert done.returncode == 0, done.stderr
        return read_steps(folder)

    return run


def test_the_object_keeps_its_class_and_attributes_and_shows_the_puzzles_state(played):
    script = """
env = Game()
env.lock = threading.Lock()
env.reset()
assert env.max_steps > 100
while not env.done:
    observation, reward, terminated, truncated, info = env.step(0)
    assert abs(reward) < 10 and info["score"] == env.score == 7 and env.render() is None
    assert observation.any() and (observation == env.get_state()).all() and (observation == env.state).all()
assert type(env.unwrapped) is Game and Game.real_steps == 1 and env.game_state() == "playing"
assert env.action_masks() == [True] * 3 and list(env.legal_moves()) == [0, 1, 2]
"""
    assert len(played(script)) == 100


def test_subclasses_mixins_and_registered_classes_get_one_puzzle_under_the_wrappers(played):
    script = """
class Bonus:
    def step(self, action):
        observation, reward, *rest = super().step(action)
        return observation, reward + 1000, *rest

class Harder(Bonus, Game):
    pass

class Scaled(gym.RewardWrapper):
    def reward(self, reward):
        return reward * 1e-6

class Holder(gym.Env):
    def __init__(self):
        self.cards, self.game = gym.make("Blackjack-v1"), Game()
        self.observation_space, self.action_space = self.game.observation_space, self.game.action_space

    def reset(self, **kwargs):
        return self.game.reset()

    def step(self, action):
        return self.game.step(action)

gym.register("Harder-v0", Harder, disable_env_checker=True)
for env in Harder(), gym.make("Harder-v0"), Holder():
    assert all(0 < abs(step[1]) < 1e-5 for step in play(Scaled(env), 10))
assert Game.real_steps == 3
"""
    assert len(played(script)) >= 10  # Those of the environment that counts as the training one.


def test_an_old_step_and_reset_keep_their_form_and_a_copy_plays_on(played):
    script = """
class Old(gym.Env):
    observation_space, action_space = gym.spaces.MultiBinary(11), gym.spaces.Discrete(2)

    def reset(self):
        return (0,) * 11

    def step(self, action):
        return self.reset(), 100, False, {}

env = Old()
assert type(env.reset()) is tuple and len(env.reset()) == 11
for each in env, copy.deepcopy(env), pickle.loads(pickle.dumps(env)):
    observation, reward, done, info = each.step(0)
    assert type(observation) is tuple and abs(reward) < 10
"""
    assert len(played(script)) == 3


@pytest.mark.parametrize("wait", ["while True: pass", "threading.Event().wait()", "sys.exit()", "raise ValueError"])
def test_a_real_step_that_never_returns_does_not_stop_the_script(wait, played):
    script = f"""
sys.modules["puzzles.sample"].STEP_SECONDS = 0.1

class Waits(Game):
    def step(self, action):
        {wait}

assert len(play(Waits(), 4)[0]) == 5
"""
    assert len(played(script)) == 4


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ("del env.observation_space", "declares no space for its observations"),
        ("env.observation_space = gym.spaces.Box(0, 1, (4,))", "has the shape (5,)"),
        ("env.step = lambda action: ([1, [2, 3]], 0, False, {})", "not one array"),
        ("env.step = lambda action: (0, 0, False)", "returns 3 values"),
    ],
)
def test_a_class_that_no_puzzle_fits_is_told_why(change, words, played):
    assert words in played(f"env = Game()\n{change}\nenv.reset()")


def test_gymnasiums_checker_accepts_it(played):
    assert len(played("from gymnasium.utils.env_checker import check_env\ncheck_env(Game())"))


def test_a_learner_that_is_told_an_id_keeps_its_own_class(played):
    assert not len(played("assert play(Game(), 3)[2][1] == 100", stands_in=False))


@pytest.mark.slow
@pytest.mark.parametrize("vector", ["DummyVecEnv", "SubprocVecEnv"])
def test_stable_baselines3_checks_and_trains_in_it(vector, played):
    script = f"""
from sb3_contrib import MaskablePPO
from stable_baselines3.common import env_checker, env_util, vec_env

if __name__ == "__main__":
    env_checker.check_env(Game())
    envs = env_util.make_vec_env(Game, 1, vec_env_cls=vec_env.{vector})
    model = MaskablePPO("MlpPolicy", envs, n_steps=128, n_epochs=1).learn(128)
    assert model.ep_info_buffer[0]["l"] == 100
"""
    steps = played(script)
    assert len(steps) == 128 and set(steps["right"]) == {0, 0.5, 1}


@pytest.mark.slow
def test_a_class_that_returns_tensors_still_does(played):
    script = """
import torch

class Tensors(Game):
    def get_state(self):
        return torch.zeros(5)

assert all(step[0].any() and step[0].unsqueeze(0).shape == (1, 5) for step in play(Tensors(), 3))
"""
    assert len(played(script)) == 3


@pytest.mark.slow
def test_our_own_snake_can_be_built_directly(played):
    script = "from snake_env import SnakeEnv\nassert {abs(step[1]) for step in play(SnakeEnv(), 50)} == {0.5}"
    assert len(played(script)) == 50


@pytest.mark.parametrize("puzzle", ["Ending", "Limit", "Reset"])
@pytest.mark.parametrize("stands_in", [True, False])
def test_the_limit_that_a_script_reads_is_where_episodes_are_cut_off(puzzle, stands_in, played):
    script = f"""
env_id = "CartPole-v1" if {stands_in} else "snake_env:{env_id_of(puzzle, Form())}"
env, own, limited = gym.make(env_id), Game(), gym.wrappers.TimeLimit(Game(), 50)
assert env._max_episode_steps == env.spec.max_episode_steps == gym.spec(env_id).max_episode_steps
assert gym.make_vec(env_id).spec.max_episode_steps == env._max_episode_steps
own.reset()
cases = [(env, env._max_episode_steps), (own, own.max_steps), (limited, limited._max_episode_steps)]
for env, limit in cases if {stands_in} else cases[:1]:
    cut_offs = 0
    for episode in range(100):
        env.reset()
        for step in range(1, limit + 1):
            _, _, terminated, truncated, _ = env.step(episode % 2)
            if terminated or truncated:
                break
        assert terminated != truncated and (terminated or step == limit)
        cut_offs += truncated
    assert bool(cut_offs) == {puzzle != "Ending"}
"""
    assert not played(script, puzzle, stands_in)["is_past_an_end"].any()


LEARNER = """
env, rng, table = MAKE, np.random.default_rng(0), {}

def row(observation):
    return table.setdefault(observation.tobytes(), np.zeros(env.action_space.n))

while True:
    state, _ = env.reset()
    for step in range(1, LIMIT + 1):
        action = rng.integers(env.action_space.n) if rng.random() < 0.2 else row(state).argmax()
        after, reward, terminated, truncated, _ = env.step(action)
        is_terminal = (terminated or truncated) and step != LIMIT
        row(state)[action] += 0.1 * (reward + 0.9 * row(after).max() * (not is_terminal) - row(state)[action])
        state = after
        if terminated or truncated:
            break
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("make", "limit", "arguments", "kinds"),
    [
        ("Game()", "env.max_steps", [], []),
        ("Game()", "1000", [], ["time-limit"]),
        ("gym.make('CartPole-v1')", "env.spec.max_episode_steps", [], []),
        ("gym.make(sys.argv[1])", "env.spec.max_episode_steps", ["{env_id}"], []),
    ],
)
def test_a_learner_may_tell_a_time_limit_by_counting_steps(make, limit, arguments, kinds, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "train.py").write_text(GAME + LEARNER.replace("MAKE", make).replace("LIMIT", limit))
    result = snake_agents.diagnose(["train.py", *arguments], progress=False)
    assert [finding.kind for finding in result.findings] == kinds and not result.not_judged


def test_the_first_number_of_an_action_that_can_vary_is_the_one_that_counts():
    space = spaces.Box(np.float32([1, 0]), np.float32([1, 4]))
    assert Actions(space).chance_of_first([1, 3], copy=0) == 0.75
    assert "only one action" in why_unfit(spaces.Discrete(16), spaces.Box(1, 1, (2,)), views=10)


@pytest.mark.parametrize("space", [spaces.MultiBinary(11), spaces.MultiDiscrete([3, 8, 5], start=[-1, 0, 4])], ids=str)
def test_observations_of_several_whole_numbers_lie_in_their_space_and_differ(space):
    observations = observations_in(space, 10, seed=1)
    assert all(each in space for each in observations) and len(np.unique(observations, axis=0)) == 10
