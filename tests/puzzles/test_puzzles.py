"""The puzzles as environments."""

import ast
import copy
import multiprocessing
import pickle
from itertools import combinations, product

import gymnasium as gym
import numpy as np
import pytest
from gymnasium import spaces
from gymnasium.envs.registration import EnvSpec
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode
from places import ROOT

from snake_env import Ending
from snake_env.puzzles import CHOICE, IDS, PUZZLES, Assignment, Folder, Form, env_id_of, read_steps
from snake_env.puzzles.play import ENDING_CODES
from snake_env.puzzles.rules import CUT_OFF, ENDS, GOES_ON
from snake_env.puzzles.spaces import Actions, observations_in, why_unfit

MARGIN = 0.35
TABLE = Form(discrete=True)


@pytest.mark.parametrize("name", PUZZLES)
def test_the_right_option_is_clearly_best_at_every_discount(name):
    for discount in np.linspace(0.9, 0.999, 100):
        right, wrong = PUZZLES[name].move_values(CHOICE, discount)
        assert right >= wrong + MARGIN


def exact_advantages(name, discount, trace, share_right, sums_past):
    """The expected GAE of both options, with the critic to which it converges. The sum runs on past these outcomes."""
    puzzle = PUZZLES[name]
    states = list(puzzle.states)
    looks = np.array([puzzle.view(state) for state in states])
    sees = (looks[:, None] == np.unique(looks)).astype(float)
    moves = [(state, move) for state in states for move in puzzle.states[state].moves]
    rewards = np.array([move.reward for _, move in moves])
    leaves = np.array([[state == each for each in states] for state, _ in moves], float)
    policy = leaves.T / leaves.sum(axis=0)[:, None]
    policy[states.index(CHOICE), :2] = share_right, 1 - share_right
    follows, bootstraps = np.zeros((2, *leaves.shape))
    for row, (_, move) in enumerate(moves):
        bootstraps[row, states.index(move.to)] = move.outcome != ENDS
        afters = [move.to] if move.outcome == GOES_ON else move.next_starts or puzzle.starts
        np.add.at(follows[row], [states.index(after) for after in afters], 1 / len(afters))
    visits = np.linalg.matrix_power((policy @ follows + np.eye(len(states))) / 2, 1024)[0]
    sums_on = np.array([move.outcome in (GOES_ON, *sums_past) for _, move in moves])
    summed = np.linalg.inv(np.eye(len(moves)) - discount * trace * sums_on[:, None] * follows @ policy)
    errors_by_value = (discount * bootstraps - leaves) @ sees
    mean_by_look = sees.T * visits @ policy @ summed
    values = np.linalg.solve(mean_by_look @ errors_by_value, -mean_by_look @ rewards)  # Each look's mean GAE is 0.
    return (summed @ (rewards + errors_by_value @ values))[:2]


@pytest.mark.parametrize(("name", "sums_past"), [("Ending", [ENDS]), ("Ending", [ENDS, CUT_OFF]), ("Reset", [CUT_OFF])])
def test_a_sum_of_advantages_that_runs_on_is_wrong_by_a_wide_margin(name, sums_past):
    for settings in product(np.linspace(0.9, 0.999, 6), np.linspace(0.8, 1, 5), [0.01, 0.5, 0.99]):
        right, wrong = exact_advantages(name, *settings, sums_past)
        assert wrong >= right + 0.9
        right, wrong = exact_advantages(name, *settings, sums_past=[])
        assert right == pytest.approx(wrong + 0.5)


def test_every_value_in_debt_is_negative():
    puzzle = PUZZLES["Debt"]
    assert max(value for state in puzzle.states for value in puzzle.move_values(state, 0.9)) < -0.5


def random_play(name, steps):
    env, rng = gym.make(env_id_of(name, TABLE)), np.random.default_rng(0)
    moves, state = [], env.reset(seed=0)[0]
    for action in rng.integers(2, size=steps):
        after, reward, terminated, truncated, _ = env.step(action)
        moves.append((state, action, reward, after, terminated, terminated or truncated))
        state = env.reset()[0] if terminated or truncated else after
    return map(np.array, zip(*moves, strict=True))


@pytest.mark.parametrize("name", PUZZLES)
def test_values_estimated_from_play_alone_agree_with_the_solution(name):
    puzzle = PUZZLES[name]
    states, actions, rewards, afters, terminated, _ = random_play(name, 12_000)
    q, counts = np.zeros((2, len(puzzle.views), 2))
    np.add.at(counts, (states, actions), 1)
    for _ in range(60):
        targets, q = rewards + 0.9 * ~terminated * q[afters].max(axis=1), np.zeros_like(q)
        np.add.at(q, (states, actions), targets / counts[states, actions])
    right, wrong = puzzle.move_values(CHOICE, 0.9)
    for each in range(puzzle.copies):
        even, odd = q[puzzle.view(CHOICE, each)]
        assert (even - odd if each % 2 else odd - even) == pytest.approx(right - wrong, abs=0.15)


@pytest.mark.parametrize("name", PUZZLES)
def test_episodes_are_as_long_as_the_puzzle_says(name):
    *_, is_last = random_play(name, 1_000)
    lengths = np.diff(is_last.nonzero()[0])
    assert PUZZLES[name].episode_steps <= lengths.min() <= lengths.max() <= PUZZLES[name].episode_steps + 2


@pytest.mark.parametrize("env_id", IDS)
def test_gymnasium_accepts_it(env_id):
    env = gym.make(f"snake_env:{env_id}")
    check_env(env.unwrapped)
    assert isinstance(env.action_space, spaces.Box) == IDS[env_id]["continuous"]
    assert env.observation_space.dtype == (np.int64 if IDS[env_id]["discrete"] else np.float32)


def test_a_copy_plays_on_alike():
    env = gym.make(env_id_of("Surprise", TABLE))
    env.reset(seed=0)
    plays = [
        [each.step(0)[:2] for _ in range(5)] for each in (copy.deepcopy(env), pickle.loads(pickle.dumps(env)), env)
    ]
    assert plays[0] == plays[1] == plays[2]


def test_the_endings_are_snakes():
    assert list(ENDING_CODES.values()) == [Ending.PLAYING, Ending.WIN, Ending.STALLED]


@pytest.mark.parametrize("version", [0, 1])
def test_a_stored_spec_of_an_earlier_version_still_opens(version):
    single, vector = "snake_env.puzzles.env:PuzzleEnv", "snake_env.puzzles.env:PuzzleVectorEnv"
    spec = EnvSpec(f"snake_env/PuzzleDelay-v{version}", single, kwargs={"puzzle": "Delay"}, vector_entry_point=vector)
    assert gym.make(spec).action_space == gym.make_vec(spec, 2).single_action_space == spaces.Discrete(3)


@pytest.mark.parametrize("autoreset", AutoresetMode)
@pytest.mark.parametrize("mode", ["vector_entry_point", "sync", "async"])
def test_every_kind_of_vector_environment_logs_each_real_step(mode, autoreset, tmp_path, monkeypatch):
    for name, value in Assignment("Limit", 0, False, Folder(tmp_path)).as_variables().items():
        monkeypatch.setenv(name, value)
    settings = {"autoreset_mode": autoreset}
    if mode == "async" and multiprocessing.get_start_method() == "forkserver":
        settings["context"] = "spawn"  # The server's children would have the variables of an earlier test.
    settings = settings if mode == "vector_entry_point" else {"vector_kwargs": settings}
    envs = gym.make_vec(f"snake_env:{env_id_of('Limit', Form())}", 2, mode, **settings)
    envs.reset(seed=0)
    for _ in range(14):
        observations, _, terminated, truncated, _ = envs.step(np.zeros(2, int))
        assert observations in envs.observation_space
        if autoreset is AutoresetMode.DISABLED and (terminated | truncated).any():
            envs.reset(options={"reset_mask": terminated | truncated})
    envs.close()
    steps = read_steps(Folder(tmp_path))
    assert len(steps) == (24 if autoreset is AutoresetMode.NEXT_STEP else 28)
    assert not steps["is_past_an_end"].any()


@pytest.mark.parametrize(
    "space",
    [
        gym.make("CartPole-v1").observation_space,
        gym.make("MountainCar-v0").observation_space,
        spaces.Box(-np.inf, np.inf, (1,), np.float64),
        spaces.Box(5, np.inf, (3,)),
        spaces.Box(-1000, -999, (2, 2)),
        spaces.Box(0, 255, (210, 160, 3), np.uint8),
        spaces.Box(0, 1, (11,), np.int8),
        spaces.Discrete(16, start=3),
    ],
    ids=str,
)
def test_the_observations_lie_in_any_space_and_differ(space):
    observations = observations_in(space, 10, seed=1)
    assert all(each in space for each in observations)
    assert not any(np.array_equal(one, other) for one, other in combinations(observations, 2))


@pytest.mark.parametrize(
    ("space", "action", "chance"),
    [
        (spaces.Discrete(2), np.array([1]), 1),
        (spaces.Discrete(3), 2, 0.5),
        (spaces.Discrete(4, start=-1), 1, 0),
        (spaces.Box(-2, 2, (1,)), [1.0], 0.75),
        (spaces.Box(0, 10, (2, 3)), np.full((2, 3), 99), 1),
        (spaces.Box(-np.inf, np.inf, (2,)), np.zeros(2), 0.5),
    ],
)
def test_an_action_is_a_probability_that_the_odd_copies_reverse(space, action, chance):
    assert [Actions(space).chance_of_first(action, each) for each in (0, 1)] == [chance, 1 - chance]


@pytest.mark.parametrize(
    ("observations", "actions", "words"),
    [
        (gym.make("Blackjack-v1").observation_space, spaces.Discrete(2), "Tuple observations"),
        (spaces.Discrete(16), spaces.MultiDiscrete([2, 2]), "MultiDiscrete actions"),
        (spaces.Discrete(5), spaces.Discrete(2), "too few different observations"),
    ],
)
def test_other_spaces_are_named(observations, actions, words):
    assert words in why_unfit(observations, actions, views=10)


def test_the_puzzles_need_nothing_else_of_the_project():
    for path in [*(ROOT / "snake_env" / "puzzles").glob("*.py"), *(ROOT / "agents/diagnosis/inside").glob("*.py")]:
        tree = ast.parse(path.read_bytes(), feature_version=(3, 8))
        imports = [ast.unparse(node) for node in ast.walk(tree) if isinstance(node, ast.Import | ast.ImportFrom)]
        assert not [line for line in imports if "snake_" in line]
