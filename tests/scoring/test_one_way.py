"""Python and the shell share one door, and the analysis takes episodes from any source."""

import json

import gymnasium as gym
import naive
import numpy as np
import pytest
from recorded import recorded
from stable_baselines3 import PPO

from snake_agents import Scorecard, evaluate
from snake_agents.games.environment import Environment
from snake_agents.games.history import records_of
from snake_agents.policies import fitting
from snake_agents.report.page import page
from snake_agents.scoring.analysis import analyse
from snake_agents.scoring.making import Source, scorecard
from snake_env.core import Recording

SMALL = "snake_env/Snake-4x4-v1"


def test_python_takes_the_names_that_the_shell_takes(cli, tmp_path):
    (tmp_path / "mine.py").write_text("def policy(observation):\n    return observation[..., 0].astype(int) * 0\n")
    np.save("table.npy", gym.make(naive.DICE).unwrapped.optimal_values()[1])
    in_shell = json.loads(cli("evaluate", "mine.py:policy", "--game", SMALL, "--episodes", 5, "--json"))
    for batched in False, True:
        assert evaluate("mine.py:policy", gym.make(SMALL), 5, batched=batched).replays == in_shell["replays"]
    assert evaluate("table.npy", gym.make(naive.DICE)).score == pytest.approx(1)


def test_a_model_from_the_shell_is_checked_for_fit_once(cli, monkeypatch):
    PPO("MlpPolicy", gym.make(SMALL)).save("model.zip")
    checks = []
    monkeypatch.setattr(fitting, "check_fits", lambda *given: checks.append(given))
    cli("evaluate", "model.zip", "--game", SMALL, "--episodes", 2)
    assert len(checks) == 1


def with_own_start_and_food(spec, recording):
    """The same episode, from a stream that would have dealt other food."""
    foods = records_of(spec, recording)["food"]
    moves = np.flatnonzero((np.diff(foods) != 0) & (foods[1:] >= 0)) + 1
    start = {"body": [[0, 0]], "food": list(divmod(int(foods[0]), spec.sample.width)), "heading": 1}
    return Recording(recording.stream + 1, recording.actions, start=start, foods=np.column_stack([moves, foods[moves]]))


@pytest.mark.parametrize(("side", "agent"), [(4, "bfs"), (4, "cycle"), (7, "bfs")])
def test_episodes_with_their_own_start_and_food_are_analysed_as_any_others(side, agent, tmp_path):
    env = naive.snake(side, side)
    spec, played = Environment(env).spec, recorded(agent, env, 8)
    brought = [with_own_start_and_food(spec, each) for each in played]
    usual, found = (analyse(spec, each, [], lambda *label: lambda done: None)[0] for each in (played, brought))
    for key in "score", "mean_food", "intervals", "causes", "regret", "turning_points":
        assert found[key] == usual[key], key
    scorecard(spec, found, Source("mine", [], 8, 0)).save(tmp_path / "card.json")
    pages = [page({"mine": [card]}) for card in (Scorecard.load(tmp_path / "card.json"), evaluate(agent, env, 8))]
    replays = [each.partition("const REPLAYS")[2].splitlines()[0] for each in pages]
    assert replays[0] == replays[1]
