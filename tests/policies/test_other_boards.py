"""A run that sees through a window plays other sizes, walls and mazes."""

import json

import gymnasium as gym
import numpy as np
import pytest
import torch

import snake_agents
from snake_agents.games.catalogue import spec_for
from snake_agents.games.training import Training
from snake_agents.policies.loading import policy_for
from snake_agents.runs.networks import action_scores
from snake_agents.runs.trained import network_of

QUICK = {"steps": 1, "games": 2, "rollout": 8, "batch": 16, "layers": [8], "check_games": 2}


@pytest.fixture(scope="module")
def maze_run(tmp_path_factory):
    kwargs = {"width": 4, "height": 4, "levels": [0, 2]}
    return snake_agents.train("snake-maze", tmp_path_factory.mktemp("runs") / "maze", env_kwargs=kwargs, **QUICK)


def card_of(cli, *args):
    return json.loads(cli("evaluate", *args, "--episodes", 2, "--baselines", "none", "--json"))


@pytest.mark.parametrize(
    ("env_id", "kwargs"),
    [
        ("snake_env/Snake-v1", {"width": 8, "height": 4, "wrap": True, "actions": "absolute"}),
        ("snake_env/Snake-v1", {"walls": ["....", "..#.", "....", "...."], "window": 5, "actions": "absolute"}),
        ("snake_env/SnakeMaze-v0", {"width": 8, "height": 8, "actions": "absolute"}),
    ],
)
def test_the_network_sees_the_new_board_through_its_own_window(env_id, kwargs):
    run, env = policy_for("snake-6x6").run, gym.make(env_id, **kwargs)
    agent, network = snake_agents.load("snake-6x6", env), network_of(run)
    as_trained = gym.make(env_id, **{**kwargs, **run.spec.own_interface})
    env.reset(seed=0)
    observation, info = as_trained.reset(seed=0)
    for _ in range(60):
        with torch.no_grad():
            scores = action_scores(network, torch.as_tensor(observation[None])).numpy()[0]
        _, _, terminated, _, _ = env.step(agent.predict(None)[0])
        observation, _, _, _, info = as_trained.step(np.where(info["action_mask"], scores, -np.inf).argmax())
        assert env.unwrapped.position == as_trained.unwrapped.position
        if terminated:
            break


def test_a_card_on_another_board_names_the_training_and_has_no_curve(cli, tmp_path):
    own = card_of(cli, "snake-6x6")
    assert own["trained_on"] is None
    assert own["learning_curve"]
    other = card_of(cli, "snake-6x6", "--size", "8x4", "--html", "report.html")
    assert (other["trained_on"], other["learning_curve"]) == ("snake 6x6", [])
    assert (other["env_kwargs"]["width"], other["step_limits"]["patience"]) == (8, 128)
    assert "snake-6x6&#34; was trained on snake 6x6." in (tmp_path / "report.html").read_text()
    assert '"snake-6x6" was trained on snake 6x6.' in str(snake_agents.Scorecard.from_dict(other))


def test_the_options_choose_the_game(maze_run, cli, tmp_path):
    (tmp_path / "map.txt").write_text("....\n....\n..##\n..##\n")
    for run in "snake-6x6", maze_run:
        assert card_of(cli, run, "--walls", "map.txt")["env_kwargs"]["walls"] == ["....", "....", "..##", "..##"]
    assert card_of(cli, "snake-6x6", "--game", "snake-maze", "--size", 4)["env_id"] == "snake_env/SnakeMaze-v0"
    assert card_of(cli, maze_run, "--game", "snake", "--size", 4)["oracle"]["name"] == "optimal"
    unseen = card_of(cli, maze_run, "--env", "levels=null")
    assert (unseen["trained_on"], unseen["learning_curve"]) == ("snake-maze 4x4, 25% wall, levels 0 to 1", [])


def test_a_new_size_leaves_the_old_walls_behind():
    spec = spec_for("snake", {"walls": ["....", "..#."], "patience": 7})
    assert Training.of(spec).rules_with({"width": 4, "height": 2}) == spec.rules
    assert Training.of(spec).rules_with({"width": 6, "height": 6}) == {
        "width": 6,
        "height": 6,
        "wrap": False,
        "food": None,
    }


def test_a_run_that_cannot_leave_the_streets_is_refused_where_walls_cut_them():
    with pytest.raises(ValueError, match="walls must be whole 2 x 2 blocks"):
        snake_agents.load("snake-any", gym.make("snake_env/Snake-6x6-v1", walls=[(0, 1)]))


def test_street_actions_are_refused_on_odd_sides(cli):
    assert "need even sides" in cli("evaluate", "snake-6x6", "--size", "5x6", fails=True)
    with pytest.raises(ValueError, match="need even sides"):
        snake_agents.load("snake-6x6", gym.make("snake_env/Snake-v1", width=5, height=6))


@pytest.mark.parametrize(
    ("game", "same", "other"),
    [("snake", {"food": [[1, 1]]}, {"walls": [[1, 1]]}), ("snake-maze", {"levels": [5, 5]}, {"wall_share": 0.1})],
)
def test_other_views_keep_to_their_own_board(game, same, other):
    trained_on = spec_for(game, {"observation": "grid"})
    Training.of(trained_on).check_fits("it", spec_for(game, same))
    with pytest.raises(ValueError, match='only a run with observation="window"'):
        Training.of(trained_on).check_fits("it", spec_for(game, other))
