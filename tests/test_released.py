"""What has been released must not change. If a test here fails, mend the code, never the stored files.

A change to rules, spaces, rewards or seeding is a new id, with a playthrough of its own.
"""

import json
import pickle
import shutil
from pathlib import Path

import gymnasium as gym
import naive
import numpy as np
import pytest
from gymnasium.envs.registration import EnvSpec
from places import RELEASED

import snake_agents
import snake_env
from snake_agents.support.formats import present_id
from snake_env.core import ENDINGS

PLAYTHROUGHS = [
    json.loads(line) for path in sorted(RELEASED.glob("playthroughs*.jsonl")) for line in path.read_text().splitlines()
]
WITHDRAWN = [stored for stored in PLAYTHROUGHS if present_id(stored["given"][0]) != stored["given"][0]]
PRESENT = [stored for stored in PLAYTHROUGHS if stored["given"][0] in gym.registry]


SPECS_OF_A3DBE86 = list(map(EnvSpec.from_json, (RELEASED / "a3dbe86/specs.jsonl").read_text().splitlines()))


def playthrough(env_id, kwargs, seed, actions):
    def plain(observation, *rest):
        *flags, info = rest
        return [
            np.round(np.float64(observation), 4).tolist(),
            *flags,
            {k: np.asarray(v).tolist() for k, v in info.items()},
        ]

    env = gym.make(env_id, **kwargs)
    log = [plain(*env.reset(seed=seed))]
    for action in actions:
        log.append(plain(*env.step(action)))
        if log[-1][2] or log[-1][3]:
            log.append(plain(*env.reset()))
    space = env.observation_space
    bounds = [float(np.min(space.low)), float(np.max(space.high))] if space.shape else int(space.n)
    return {"spaces": [str(space.dtype), bounds, int(gym.spaces.flatdim(env.action_space))], "log": log}


@pytest.mark.parametrize("stored", PRESENT, ids=lambda stored: stored["given"][0])
def test_a_stored_playthrough_plays_the_same(stored):
    assert playthrough(*stored["given"]) == stored["expected"]


@pytest.mark.parametrize("stored", WITHDRAWN, ids=lambda stored: stored["given"][0])
def test_the_game_of_a_withdrawn_id_is_played_the_same_by_its_successor(stored):
    """But for the endings, which were words."""
    env_id, kwargs, seed, actions = stored["given"]
    defaults = naive.PLAIN if env_id == "snake_env/Snake-v0" else {}
    log = playthrough(present_id(env_id), defaults | kwargs, seed, actions)["log"]
    for *_, info in log:
        info["ending"] = ENDINGS[info["ending"]]
    assert log == stored["expected"]["log"]


def test_the_stored_spec_of_the_first_tutorial_id_plays_the_game_that_it_was():
    (spec,) = [spec for spec in SPECS_OF_A3DBE86 if spec.id == "snake_env/SnakeTutorial-v0"]
    old = [stored for stored in PLAYTHROUGHS if stored["given"][0] == spec.id]
    assert [playthrough(spec, *stored["given"][1:]) for stored in old] == [stored["expected"] for stored in old] != []


def test_every_id_has_a_playthrough():
    assert {stored["given"][0] for stored in PRESENT} == {key for key in gym.registry if "snake_env/" in key}


def test_a_stored_run_opens_and_earns_its_stored_scorecard():
    stored, agent = snake_agents.Scorecard.load(RELEASED / "scorecard-v1.json"), snake_agents.load(RELEASED / "run-v1")
    card = snake_agents.evaluate(agent, agent.env, stored.episodes, stored.seed)
    for key in "endings", "win_rate", "mean_moves", "mean_food", "score", "oracle":
        assert getattr(card, key) == pytest.approx(getattr(stored, key)), key
    for name in "bfs", "cycle", "optimal":
        assert card.baselines[name] == pytest.approx(stored.baselines[name]), name
    assert card.moves_per_food == stored.moves_per_food
    assert [each["actions"] for each in card.replays] == [each["actions"] for each in stored.replays]


def test_a_stored_run_resumes(tmp_path):
    for path in (RELEASED / "run-v1").iterdir():
        (tmp_path / path.name).write_bytes(path.read_bytes())
    snake_agents.train("snake", tmp_path, resume=True)
    found = json.loads((tmp_path / "run.json").read_text())
    assert found["steps"] == found["recipe"]["steps"]


def test_a_stored_board_opens():
    assert snake_env.Board.load(RELEASED / "board-v1.json") == snake_env.Board(30, {27: 1}, {3: 22}, 0, "bounce")


@pytest.mark.parametrize(
    ("name", "games", "least"),
    [("snake-6x6", 200, 0.9), ("snake-10x10", 20, 0.9), ("snake-any", 20, 0.85), ("ladders-random", 200, 0.95)],
)
@pytest.mark.slow
def test_a_shipped_agent_loads_and_plays_well(name, games, least):
    agent = snake_agents.load(name)
    assert snake_agents.evaluate(agent, agent.env, games).score >= least
    assert sum(path.stat().st_size for path in (Path(snake_agents.__file__).parent / "shipped" / name).iterdir()) < 5e6


def test_the_public_names():
    released = {
        snake_env: "Board SnakeGame expected_rolls fewest_rolls game_length shortest_route snakes_and_ladders "
        "solve_snake Ending Position SnakeEnv SnakeVectorEnv SnakeMazeEnv SnakeMazeVectorEnv LaddersEnv "
        "LaddersVectorEnv RandomLaddersEnv RandomLaddersVectorEnv DiceLaddersEnv DiceLaddersVectorEnv",
        snake_agents: "BatchVecEnv GameLog OracleCallback Scorecard compare evaluate game_seeds load train train_seeds "
        "SuiteResults diagnose draw run_suite watch TextEnv grade questions quiz regrets",
    }
    for package, names in released.items():
        assert set(names.split()) == set(package.__all__)
        assert all(callable(getattr(package, name)) for name in package.__all__)


SECOND = RELEASED / "0.2.0"


def test_a_run_of_the_second_release_plays_as_it_did_and_resumes(tmp_path):
    stored, agent = snake_agents.Scorecard.load(SECOND / "run-card.json"), snake_agents.load(SECOND / "run")
    card = snake_agents.evaluate(agent, agent.env, stored.episodes)
    assert card.replays[0]["actions"] == stored.replays[0]["actions"]
    assert all(card.baselines[name] == stored.baselines[name] for name in ("bfs", "cycle", "planner"))
    assert list(snake_agents.compare({"then": stored, "now": card})) == ["then", "now"]
    shutil.copytree(SECOND / "run", tmp_path / "run")
    snake_agents.train("snake-maze", tmp_path / "run", resume=True)
    assert json.loads((tmp_path / "run" / "run.json").read_text())["steps"] == 16_384


def test_a_stored_turning_point_starts_the_maze_that_it_did():
    stored = snake_agents.Scorecard.load(SECOND / "maze-card.json")
    env, seeds = gym.make(stored.env_id, **stored.env_kwargs), snake_agents.game_seeds(0, stored.episodes)
    assert stored.turning_points
    for point in stored.turning_points:
        env.reset(seed=seeds[point["game"]])
        level = env.unwrapped.level
        env.reset(options=point)
        assert env.unwrapped.level == level


@pytest.mark.parametrize("release", [SECOND, RELEASED / "a3dbe86"], ids=lambda release: release.name)
def test_specs_states_and_a_board_of_a_release_open(release):
    assert pickle.loads((release / "board.pickle").read_bytes()).snakes == {27: 1, 17: 4}
    with np.load(release / "states.npz") as states:
        for spec in map(EnvSpec.from_json, (release / "specs.jsonl").read_text().splitlines()):
            env = gym.make(spec)
            env.reset(seed=5)
            observation = env.step(0)[0]
            assert np.array_equal(env.unwrapped.get_state(), states[spec.name])
            assert np.array_equal(gym.make_vec(spec, 1).set_state(states[spec.name][None])[0], observation)


THIRD = RELEASED / "0.3.0"


@pytest.mark.parametrize("name", ["map-card.json", "ties-card.json"])
def test_a_card_of_the_third_release_is_earned_again(name):
    stored = snake_agents.Scorecard.load(THIRD / name)
    card = snake_agents.evaluate(stored.agent, gym.make(stored.env_id, **stored.env_kwargs), stored.episodes)
    assert (card.food_share, card.replays) == (stored.food_share, stored.replays)


def test_a_spec_and_a_state_with_a_start_open():
    env, state = gym.make(EnvSpec.from_json((THIRD / "spec.json").read_text())), np.load(THIRD / "state.npy")
    env.reset(seed=5)
    observation = env.step(0)[0]
    assert env.unwrapped.position.body[0] == (1, 7)
    assert np.array_equal(env.unwrapped.get_state(), state)
    assert np.array_equal(env.unwrapped.set_state(state), observation)
